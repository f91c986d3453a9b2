//! The operator's commands, run beside a local server.

use std::path::Path;

use axum::Router;
use club_office::operator::doctor;
use serde_json::{Value, json};
use shared::identity::oauth::document::Failure;

use crate::support::{Server, binary};

const CREATE: &str =
    "club create oak --name Oak --zone Europe/Paris --currency eur --admin-email Ada@oak.example --admin-name Ada";

/// What the command printed as JSON, or else its error.
async fn run(folder: &Path, arguments: &str) -> Result<Value, String> {
    let mut command = tokio::process::Command::new(binary("club-office"));
    command.args(arguments.split(' ')).arg("--json").current_dir(folder).env_remove("CLUB_OFFICE_KEY");
    if !arguments.starts_with("doctor") {
        command.args(["--data", "."]);
    }
    let output = command.output().await.unwrap();
    if output.status.success() {
        return Ok(serde_json::from_slice(&output.stdout).unwrap());
    }
    Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

#[tokio::test]
async fn a_club_is_created_used_suspended_backed_up_deleted_and_restored() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &[]).await;
    let run = async |arguments: &str| run(data.path(), arguments).await;
    let summary = async |key: &Value| server.call(key["key"].as_str().unwrap(), "club_summary", &json!({})).await;

    assert!(run(&CREATE.replace("Paris", "Pariss")).await.unwrap_err().contains("Unknown time zone"));
    assert!(run(&CREATE.replace("@oak.example", "")).await.unwrap_err().contains("not an email address"));
    assert_eq!(run("tenant list").await.unwrap(), json!([]));
    let created = run(CREATE).await.unwrap();
    assert!(run(CREATE).await.unwrap_err().contains("already exists"));
    let invitation =
        shared::platform::web::client().unwrap().get(created["invitation_url"].as_str().unwrap()).send().await.unwrap();
    assert!(invitation.text().await.unwrap().contains("ada@oak.example"));

    let key = run("key create --club oak --name Script --access write").await.unwrap();
    assert_eq!(summary(&key).await["currency"], "EUR");
    run("tenant suspend oak").await.unwrap();
    assert_eq!(run("tenant list").await.unwrap()[0]["suspended"], true);
    assert_eq!(summary(&key).await["status"], 403);
    run("tenant resume oak").await.unwrap();
    assert_eq!(run("key list --club oak").await.unwrap()[0]["id"], key["id"]);
    run(&format!("key revoke {} --club oak", key["id"].as_str().unwrap())).await.unwrap();
    assert_eq!(summary(&key).await["status"], 401);

    assert_eq!(run("tenant end-job oak").await.unwrap()["ended"], Value::Null);
    assert_eq!(run("task list").await.unwrap(), json!([]));
    assert!(run("task retry nothing").await.unwrap_err().contains("No parked task"));

    run("tenant backup oak oak.zip").await.unwrap();
    assert!(run("tenant delete oak").await.unwrap_err().contains("--yes"));
    run("tenant delete oak --yes").await.unwrap();
    assert!(run("key list --club oak").await.unwrap_err().contains("no club or organisation \"oak\""));
    run("tenant restore oak.zip").await.unwrap();
    assert_eq!(summary(&run("key create --club oak --name Again").await.unwrap()).await["name"], "Oak");

    run("tenant suspend oak").await.unwrap();
    run("tenant backup oak suspended.zip").await.unwrap();
    let mut restore = tokio::process::Command::new(binary("club-office"));
    restore.args("tenant restore suspended.zip --replace --data .".split(' ')).current_dir(data.path());
    let said = String::from_utf8(restore.output().await.unwrap().stdout).unwrap();
    assert!(said.contains("It is suspended") && said.contains("tenant resume oak"), "{said}");
}

#[tokio::test]
async fn the_doctor_passes_a_sound_server_and_an_account_is_reset_without_mail() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start(data.path(), &["--demo", "--members", "10"]).await;
    let run = async |arguments: String| run(data.path(), &arguments).await;

    let findings =
        run(format!("doctor {}/api/mcp --key {}", server.field("/url"), server.field("/keys/read"))).await.unwrap();
    assert_eq!(findings.as_array().unwrap().len(), 7);
    run(format!("doctor {}", server.field("/organisation/url"))).await.unwrap();
    assert!(
        run(format!("doctor {} --key wrong", server.field("/url")))
            .await
            .unwrap_err()
            .contains("club-office key create")
    );

    let reset = run(format!("account reset {}", server.field("/admin/email"))).await.unwrap();
    let page = shared::platform::web::client().unwrap().get(reset["reset_url"].as_str().unwrap()).send().await.unwrap();
    assert!(page.status() == 200 && page.text().await.unwrap().contains("type=\"password\""));
    assert!(run("account reset nobody@example.org".to_owned()).await.is_err());
}

#[tokio::test]
async fn the_doctor_names_a_gateway_that_renames_the_challenge() {
    let gateway = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", gateway.local_addr().unwrap());
    let answer = async || (axum::http::StatusCode::UNAUTHORIZED, [("x-amzn-remapped-www-authenticate", "Bearer")]);
    tokio::spawn(axum::serve(gateway, Router::new().fallback(answer)).into_future());

    let report = run(Path::new("."), &format!("doctor {url}")).await.unwrap_err();

    assert!(report.contains("the gateway renamed the header") && report.contains("remove any REST API"), "{report}");
    assert!(report.contains("6 of 6 checks failed"));
}

#[tokio::test]
async fn the_doctor_tries_an_apps_metadata_document() {
    let publisher = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", publisher.local_addr().unwrap());
    let document = json!({ "client_id": format!("{url}/good"), "client_name": "App", "redirect_uris": ["app://back"] });
    let routes = Router::new().route("/good", axum::routing::get(async move || document.to_string()));
    tokio::spawn(axum::serve(publisher, routes.fallback(async || axum::http::StatusCode::FORBIDDEN)).into_future());

    let report = run(Path::new("."), &format!("doctor {url} --app {url}/good --app {url}/shy")).await.unwrap_err();
    assert!(report.contains("Its host answered 403.") && report.contains("7 of 8 checks failed"), "{report}");

    let tried = doctor::documents_to_try(&crate::support::URL.parse().unwrap(), Vec::new());
    let turned_away = Failure::Unreachable("Its host answered 403.".to_owned());
    let finding = doctor::judge_document(tried[0].as_str(), Err(turned_away));
    assert!(finding.ok && finding.check.starts_with("Claude can") && finding.note.unwrap().contains("403"));
    assert_eq!(doctor::documents_to_try(&url.parse().unwrap(), Vec::new()), []);
}

#[tokio::test]
async fn rotating_the_signing_key_keeps_old_links_unless_told_not_to() {
    use shared::identity::links::PayLink;
    use shared::platform::signer::Signer;
    let world = crate::support::World::new().await;
    let instance = || Signer::new(world.services.secrets.clone(), world.app.clock.clone());
    let link = async |signer: &Signer| {
        signer.url("", &PayLink { tenant: "t".into(), payer: "p".into() }).await.unwrap()[5..].to_owned()
    };
    let warm = instance();
    let old = link(&warm).await;

    let starts = instance().rotate(false).await.unwrap();
    assert!(
        warm.verify::<PayLink>(&link(&instance()).await).await.is_ok(),
        "no instance may sign with a key that another lacks"
    );
    world.advance(world.now().duration_until(starts));
    let new = link(&instance()).await;
    assert!(warm.verify::<PayLink>(&old).await.is_ok() && warm.verify::<PayLink>(&new).await.is_ok());

    instance().rotate(true).await.unwrap();
    assert!(instance().verify::<PayLink>(&old).await.is_err() && instance().verify::<PayLink>(&new).await.is_err());
}

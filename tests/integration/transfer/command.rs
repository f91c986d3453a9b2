//! `club-office import`, as a process.

use std::path::Path;
use std::process::{Output, Stdio};
use std::time::Duration;

use club_office::target::Target;
use serde_json::{Value, json};
use shared::App;
use shared::club::roster::Member;
use shared::engine::tenant::{NewTenant, Tenant, TenantKind};
use shared::platform::store::Range;
use tempfile::TempDir;
use tokio::process::Command;

use super::long_list;
use crate::support::{Server, binary};

/// A data folder with the empty club `blades`.
async fn folder() -> (TempDir, App, String) {
    let folder = TempDir::new().unwrap();
    Server::start(folder.path(), &[]).await.process.kill().await.unwrap();
    let (app, _) =
        Target { stack: None, table_prefix: None, data: Some(folder.path().to_owned()) }.open().await.unwrap();
    let new = NewTenant { kind: TenantKind::Club, slug: "blades", name: "Blades", zone: "UTC", currency: "USD" };
    let id = Tenant::create(&app, new).await.unwrap().id;
    (folder, app, id.into())
}

fn import(folder: &Path, file: &str, flags: &str) -> Command {
    std::fs::write(folder.join("list.csv"), file).unwrap();
    let mut command = Command::new(binary("club-office"));
    command.args(["import", "members"]).arg(folder.join("list.csv")).arg("--data").arg(folder).args(flags.split(' '));
    command.kill_on_drop(true);
    command
}

#[track_caller]
fn printed(output: Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[tokio::test]
async fn it_previews_unless_told_and_names_the_flag_that_answers_a_question() {
    let (folder, app, club) = folder().await;
    let file = "Wer,Birthday\nAda Pike,03/04/2012\n,01/01/2000";
    let run = async |flags: &str| import(folder.path(), file, flags).output().await.unwrap();
    for (flags, advice) in [
        ("--club nobody", "no club with the slug nobody"),
        ("--club blades", "--column \"HEADING=Name\""),
        ("--club blades --column Wer=name", "--date-order day-first"),
    ] {
        let output = run(flags).await;
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(advice),
            "{output:?}"
        );
    }

    let flags = "--club blades --column Wer=name --date-order day-first --json";
    let rejected = json!([{ "row": 3, "reason": "The row has no name." }]);
    let created = json!({ "created": 1, "updated": 0, "unchanged": 0, "rejected": rejected });
    assert_eq!(printed(run(flags).await), created);
    assert_eq!(printed(run(&format!("{flags} --yes")).await), created);
    let before = Tenant::load(&app, &club).await.unwrap().unwrap().state.revision;
    assert_eq!(printed(run(&format!("{flags} --yes")).await)["unchanged"], 1);
    assert_eq!(Tenant::load(&app, &club).await.unwrap().unwrap().state.revision, before);
}

#[tokio::test]
async fn an_import_killed_halfway_is_finished_by_the_next_with_no_duplicates() {
    const ROWS: usize = 600;
    let (folder, app, club) = folder().await;
    let mut command = import(folder.path(), &long_list(ROWS), "--club blades --yes --json");
    let mut process = command.stdout(Stdio::null()).spawn().unwrap();
    let job = async || Tenant::load(&app, &club).await.unwrap().unwrap().value.state.job;
    while job().await.is_none_or(|job| job.chunks_saved < 2) {
        assert_eq!(process.try_wait().unwrap(), None, "the import ended before it could be killed");
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    process.kill().await.unwrap();
    assert!(job().await.is_some());

    let again = printed(command.stdout(Stdio::piped()).output().await.unwrap());
    assert_eq!(again, json!({ "created": 0, "updated": 0, "unchanged": ROWS, "rejected": [] }));
    let members = app.store.partition(&club).list::<Member>(Range::all()).await.unwrap();
    assert_eq!(members.len(), ROWS);
}

#[tokio::test]
async fn a_disk_that_fills_after_the_commit_is_told_as_it_is() {
    const ROWS: usize = 1500;
    let (folder, app, club) = folder().await;
    let mut whole = import(folder.path(), &long_list(ROWS), "--club blades --yes");
    // No file can grow past this many blocks, and the process is told so by an error rather than a signal.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 2400; exec "$@""#, "sh"]);
    let output = limited.arg(whole.as_std().get_program()).args(whole.as_std().get_args()).output().await.unwrap();

    let said = String::from_utf8_lossy(&output.stderr);
    let last = said.lines().last().unwrap_or_default();
    assert!(!output.status.success() && last.contains("is committed, but saving it has stopped"), "{said}");
    assert!(whole.output().await.unwrap().status.success());
    assert_eq!(app.store.partition(&club).list::<Member>(Range::all()).await.unwrap().len(), ROWS);
}

#[tokio::test]
async fn each_kind_of_question_names_a_flag_that_answers_it() {
    let (folder, app, club) = folder().await;
    let file =
        "Name,Urodzony?,Status,Parent\nIvo Rask,25.03.2016,Gold,Pat Rask\nUna Dell,19.07.2014,gold,Pat Rask\nX,,,";
    let members = async || app.store.partition(&club).list::<Member>(Range::all()).await.unwrap().len();
    let asked = import(folder.path(), file, "--club blades --yes --json").output().await.unwrap();
    assert_eq!((asked.status.code(), members().await), (Some(1), 0));
    let (listed, said) =
        (serde_json::from_slice::<Value>(&asked.stdout).unwrap(), String::from_utf8_lossy(&asked.stderr));
    let flags = ["--column \"#2=Birthday\"", "--answer status:gold=active", "--answer parent1:3=same"];
    for (question, flag) in flags.into_iter().enumerate() {
        assert!(said.contains(flag) && listed["questions"][question]["flags"][0] == flag, "{flag}: {said}");
    }

    let flags = format!("--club blades --yes --skip-row 4 {}", flags.join(" ").replace('"', ""));
    let output = import(folder.path(), file, &flags).output().await.unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(said.contains("Row 3 created: Una Dell | 2014-07-19, minor | Pat Rask (parent, pays)"), "{output:?}");
    assert_eq!(members().await, 3);
}

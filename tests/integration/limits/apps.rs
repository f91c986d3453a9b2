//! What an OAuth client may send and publish.

use std::time::{Duration, Instant};

use axum::Router;
use axum::routing::get;
use shared::base::config::Config;
use shared::base::secret::Digest;
use shared::identity::oauth::document;
use shared::identity::oauth::document::Failure;
use url::Url;

use crate::oauth::flow::Flow;
use crate::support::World;
use crate::support::template::TEMPLATE;

#[tokio::test]
async fn a_code_verifier_has_43_to_128_characters() {
    let flow = Flow::at_club(World::with_members(1).await).await;
    for (length, status) in [(42, 400), (43, 200), (128, 200), (129, 400)] {
        let verifier = "v".repeat(length);
        let challenge = Digest::of(verifier.as_str());
        let code = flow.code_with(&[("code_challenge", challenge.as_str())]).await;
        let reply = flow.exchange_with(&code, &[("code_verifier", verifier.as_str())]).send().await;
        assert_eq!((reply.status, reply.text().contains("43 to 128")), (status, status == 400), "{length}");
    }
}

#[tokio::test]
async fn a_metadata_document_has_16_kibibytes() {
    const MOST: usize = 16 * 1024;
    let routes =
        Router::new().route("/last", get(async || " ".repeat(MOST))).route("/past", get(async || " ".repeat(MOST + 1)));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mock = [listener.local_addr().unwrap()];
    tokio::spawn(axum::serve(listener, routes).into_future());
    let [last, past] = ["last", "past"].map(|path| Url::parse(&format!("http://{}/{path}", mock[0])).unwrap());

    assert_eq!(document::download(&last, &mock).await.unwrap().body.len(), MOST);
    assert_eq!(document::download(&past, &mock).await.unwrap_err(), Failure::Refused("It is larger than 16 KB."));
}

#[test]
fn looking_up_a_documents_host_has_three_seconds() {
    // Lookups run on the blocking threads, so one stalls while the only such thread is taken.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(1).build().unwrap();
    runtime.block_on(async {
        let url = Url::parse("https://localhost/client.json").unwrap();
        assert!(document::look_up(&url).await.is_ok());
        let (_release, held) = std::sync::mpsc::channel::<()>();
        tokio::task::spawn_blocking(move || held.recv());

        let started = Instant::now();
        let looked_up = tokio::time::timeout(Duration::from_secs(4), document::look_up(&url)).await;

        assert!(matches!(looked_up, Ok(Err(Failure::Unreachable(_)))));
        assert!(started.elapsed() >= Duration::from_secs(3));
    });
}

#[test]
fn a_refresh_can_be_repeated_for_600_seconds_at_most() {
    let with_grace = |seconds: &str| {
        Config::read(|name| match name {
            "REFRESH_GRACE_SECONDS" => Some(seconds.to_owned()),
            "TABLE_PREFIX" | "PUBLIC_URL" => Some("x".to_owned()),
            _ => None,
        })
    };
    assert_eq!(with_grace("600").unwrap().refresh_grace.as_secs(), 600);
    assert!(with_grace("601").is_err_and(|cause| cause.contains("0 to 600")));
    assert_eq!(TEMPLATE["Parameters"]["RefreshGraceSeconds"]["MaxValue"], 600);
}

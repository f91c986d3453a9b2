//! The SES, SNS and Secrets Manager clients, against a stand-in on loopback, and the local outbox.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use aws_config::SdkConfig;
use axum::Router;
use axum::http::{Method, StatusCode, Uri};
use club_office::local::emulator_config;
use club_office::local::outbox::{self, Outbox};
use serde_json::{Value, json};
use shared::platform::aws::{Connector, client_of};
use shared::platform::mail::{Mail, Mailer, Ses};
use shared::platform::secrets::{Secrets, SecretsManager};
use shared::platform::services::Handover;
use shared::platform::texts::{Sns, Texter};

use crate::support::{URL, World};

/// Each request's method and path, and its body.
type Requests = Arc<Mutex<Vec<(String, String)>>>;

/// Answers with these statuses, error types and bodies, in turn.
async fn stand_in(answers: Vec<(u16, &'static str, String)>) -> (SdkConfig, Requests) {
    let (answers, requests) = (Arc::new(Mutex::new(VecDeque::from(answers))), Requests::default());
    let seen = requests.clone();
    let router = Router::new().fallback(move |method: Method, uri: Uri, body: String| async move {
        seen.lock().unwrap().push((format!("{method} {uri}"), body));
        let (status, error, body) = answers.lock().unwrap().pop_front().unwrap();
        (StatusCode::from_u16(status).unwrap(), [("x-amzn-errortype", error)], body)
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, router).into_future());
    (emulator_config(&url, client_of(Connector::default())), requests)
}

fn newsletter() -> Mail {
    Mail {
        sender_name: "Épée\r\nClub".into(),
        to: "wei@münchen.example".into(),
        subject: "News\r\nBcc: x@example.org".into(),
        body: format!("Hello <b>Wei</b> {URL}/unsubscribe/abc"),
        unsubscribe_url: Some(format!("{URL}/unsubscribe/abc")),
        tags: vec![("tenant".into(), "ten_1".into())],
    }
}

#[tokio::test]
async fn ses_gets_one_request_for_each_mail_whatever_it_answers() {
    let answers = [
        (200, "", Handover::Accepted),
        (429, "TooManyRequestsException", Handover::Deferred),
        (400, "LimitExceededException", Handover::Deferred),
        (400, "SendingPausedException", Handover::Deferred),
        (400, "MessageRejected", Handover::Rejected("MessageRejected".into())),
        (500, "InternalFailure", Handover::Unknown),
    ];
    let (aws, requests) =
        stand_in(answers.iter().map(|(status, code, _)| (*status, *code, "{}".into())).collect()).await;
    let ses = Ses::new(&aws, "office@example.org", Some("events".into()));

    for (_, _, outcome) in &answers {
        assert_eq!(&ses.send(&newsletter()).await, outcome);
    }

    let requests = requests.lock().unwrap();
    assert_eq!((requests.len(), requests[0].0.as_str()), (answers.len(), "POST /v2/email/outbound-emails"));
    let expected = json!({
        "FromEmailAddress": "=?UTF-8?B?w4lww6llDQpDbHVi?= <office@example.org>",
        "Destination": { "ToAddresses": ["wei@xn--mnchen-3ya.example"] },
        "Content": { "Simple": {
            "Subject": { "Data": "News  Bcc: x@example.org", "Charset": "UTF-8" },
            "Body": { "Text": { "Data": newsletter().body, "Charset": "UTF-8" } },
            "Headers": [
                { "Name": "List-Unsubscribe", "Value": "<https://office.test/unsubscribe/abc>" },
                { "Name": "List-Unsubscribe-Post", "Value": "List-Unsubscribe=One-Click" },
            ],
        } },
        "EmailTags": [{ "Name": "tenant", "Value": "ten_1" }],
        "ConfigurationSetName": "events",
    });
    assert_eq!(serde_json::from_str::<Value>(&requests[0].1).unwrap(), expected);
}

#[tokio::test]
async fn ses_is_slow_until_it_has_told_the_accounts_rate() {
    let quota = json!({ "SendQuota": { "Max24HourSend": 50000.0, "MaxSendRate": 14.0, "SentLast24Hours": 0.0 } });
    let (aws, requests) =
        stand_in(vec![(429, "TooManyRequestsException", "{}".into()), (200, "", quota.to_string())]).await;
    let ses = Ses::new(&aws, "office@example.org", None);

    for rate in [1, 14, 14] {
        assert_eq!(ses.per_second().await, Some(rate));
    }
    assert_eq!(*requests.lock().unwrap(), vec![("GET /v2/email/account".to_owned(), String::new()); 2]);
}

#[tokio::test]
async fn sns_gets_one_request_for_each_text_whatever_it_answers() {
    let error =
        |status, code| (status, "", format!("<ErrorResponse><Error><Code>{code}</Code></Error></ErrorResponse>"));
    let published = "<PublishResponse><PublishResult><MessageId>1</MessageId></PublishResult></PublishResponse>";
    let answers = vec![
        (200, "", published.into()),
        error(400, "Throttling"),
        error(400, "InvalidParameter"),
        error(500, "InternalError"),
    ];
    let (aws, requests) = stand_in(answers).await;
    let sns = Sns::new(&aws);

    for outcome in
        [Handover::Accepted, Handover::Deferred, Handover::Rejected("InvalidParameter".into()), Handover::Unknown]
    {
        assert_eq!(sns.send("+12015550102", "Masks & gloves").await, outcome);
    }

    let requests = requests.lock().unwrap();
    let sent: HashMap<_, _> = url::form_urlencoded::parse(requests[0].1.as_bytes()).collect();
    assert_eq!(
        [&sent["Action"], &sent["PhoneNumber"], &sent["Message"]],
        ["Publish", "+12015550102", "Masks & gloves"]
    );
    assert_eq!(requests.len(), 4);
}

#[tokio::test]
async fn a_secret_is_stored_again_once_its_deletion_is_through() {
    let (going, gone) = ((400, "InvalidRequestException"), (400, "ResourceNotFoundException"));
    let answers = [going, gone, going, gone, (200, "")].map(|(status, code)| (status, code, "{}".into()));
    let (aws, requests) = stand_in(answers.into()).await;

    SecretsManager::new(&aws, "office/").put("payments/ten_1", "new").await.unwrap();

    let created: Value = serde_json::from_str(&requests.lock().unwrap()[4].1).unwrap();
    assert_eq!([&created["Name"], &created["SecretString"]], ["office/payments/ten_1", "new"]);
}

#[tokio::test]
async fn the_local_outbox_shows_club_messages_only_and_only_on_its_own_address() {
    let world = World::with_members(1).await;
    let outbox = Outbox::new(world.folder.path(), world.app.clock.clone());
    let reset = Mail { to: "admin@example.org".into(), body: "Reset your password".into(), ..Mail::default() };
    assert_eq!(Mailer::send(&outbox, &newsletter()).await, Handover::Accepted);
    assert_eq!(Mailer::send(&outbox, &reset).await, Handover::Accepted);
    assert_eq!(Texter::send(&outbox, "+12015550102", "No class").await, Handover::Accepted);
    let pages = outbox::routes(world.folder.path(), &world.app);

    let page = world.request("GET", "/outbox").through(&pages).send().await.text();
    let foreign = world.request("GET", "https://rebound.example/outbox").through(&pages).send().await;

    for shown in ["Hello &lt;b&gt;Wei", "<a href=\"https://office.test/unsubscribe/abc\">", "No class"] {
        assert!(page.contains(shown), "{page}");
    }
    assert!(!page.contains("password"));
    assert_eq!(foreign.status, 403);
    assert!(!foreign.text().contains("Wei"));
}

#[tokio::test]
async fn a_mail_is_kept_for_later_if_no_connection_was_made() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let aws = emulator_config(&format!("https://{}", silent.local_addr().unwrap()), client_of(Connector::default()));
    let ses = Ses::new(&aws, "office@example.org", None);

    assert_eq!(ses.send(&newsletter()).await, Handover::Deferred, "a handshake that stalls");
    drop(silent);
    assert_eq!(ses.send(&newsletter()).await, Handover::Deferred, "a refused connection");
}

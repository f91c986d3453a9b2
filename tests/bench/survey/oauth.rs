//! An app's whole sign-in, from discovery to revoking.

use serde_json::{Value, json};
use shared::base::secret::{Digest, Secret};
use tests::lambda::http_event;

use super::browser::{Browser, FORM};
use super::{REPEATS, Report, data};
use crate::measure::Timed;
use crate::stack::{Stack, json_event};

const REDIRECT: &str = "http://127.0.0.1/callback";

pub async fn run(report: &mut Report, stack: &Stack, browser: &mut Browser<'_>) {
    let (mut discovery, mut register) = (stack.function("discovery").await, stack.function("oauth-register").await);
    let (mut oauth, token_url) = (stack.function("oauth-token").await, stack.url("/api/oauth/token"));
    for _ in 0..REPEATS {
        let metadata = http_event("GET", &stack.url("/.well-known/oauth-authorization-server"), &[], "");
        let (answer, sample) = discovery.invoke(&stack.proxy, &metadata).await;
        report.note("oauth: discovery", sample);
        let app = json!({ "client_name": "Benchmark", "redirect_uris": [REDIRECT] });
        let registration = json_event(data(&answer)["registration_endpoint"].as_str().unwrap(), "", &app);
        let (answer, sample) = register.invoke(&stack.proxy, &registration).await;
        report.note("oauth: register", sample);

        let client = format!("client_id={}&redirect_uri={REDIRECT}", data(&answer)["client_id"].as_str().unwrap());
        let verifier = Secret::generate("");
        let challenge = format!("code_challenge_method=S256&code_challenge={}", Digest::of(verifier.reveal()).as_str());
        let consent =
            browser.get(&stack.url(&format!("/oauth/authorize?response_type=code&{client}&{challenge}"))).await;
        report.note("site: consent page", consent.sample);
        let allowed =
            browser.submit(&consent, "Allow", &[("club", "demo"), ("access", "read"), ("decision", "allow")]).await;
        report.note("site: consent, allow", allowed.sample);

        let callback = allowed.answer.header("location").split_once('?').expect("a code").1;
        let form = format!("grant_type=authorization_code&{client}&{callback}&code_verifier={}", verifier.reveal());
        let tokens = post_form(report, &mut oauth, stack, "code", &token_url, &form).await;
        let form =
            format!("grant_type=refresh_token&{client}&refresh_token={}", tokens["refresh_token"].as_str().unwrap());
        let tokens = post_form(report, &mut oauth, stack, "refresh", &token_url, &form).await;
        let form = format!("token={}", tokens["refresh_token"].as_str().unwrap());
        post_form(report, &mut oauth, stack, "revoke", &stack.url("/api/oauth/revoke"), &form).await;
    }
}

pub async fn post_form(
    report: &mut Report,
    function: &mut Timed,
    stack: &Stack,
    label: &str,
    url: &str,
    form: &str,
) -> Value {
    let (answer, sample) =
        function.invoke(&stack.proxy, &http_event("POST", url, &[("content-type", FORM)], form)).await;
    assert_eq!(answer.status(), 200, "{}", answer.payload);
    report.note(format!("oauth: {label}"), sample);
    serde_json::from_str(&answer.text()).unwrap_or_default()
}

use std::collections::BTreeSet;

use jiff::SignedDuration;
use serde_json::json;
use shared::base::secret::Secret;
use shared::identity::oauth;
use shared::identity::oauth::integrations;
use shared::platform::store::Table;

use super::flow::{Flow, Pair, refused, sent_back};
use crate::support::{ORGANISATION_URL, OTHER_ORGANISATION_URL, URL};

async fn token(flow: &Flow, id: &str, secret: &str) -> String {
    flow.client_credentials(id, secret, "").send().await.ok()["access_token"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn consent_grants_the_scopes_asked_as_tokens_without_a_prefix() {
    let flow = Flow::organisation().await;
    let asked = [("scope", "read:donations openid read:clubs")];
    let page = flow.open(&asked).await.text();
    assert!(["Authorize", "Deny", "read:clubs", "read:donations"].iter().all(|words| page.contains(words)), "{page}");
    assert!(!page.contains("read:memberships"));

    let reply = flow.exchange(&flow.code_with(&asked).await).send().await;
    let pair = Pair::of(&reply);
    assert_eq!(reply.json()["scope"], "read:clubs read:donations");
    assert!(Secret::parse("", &pair.access).is_some() && flow.works(&pair.access).await);
    refused(&flow.refresh_with(&pair.refresh, &[("scope", "read:memberships")]).send().await, 400, "invalid_scope");

    let denied = sent_back(&flow.decide(&asked, &[("decision", "deny")]).await);
    assert_eq!([&denied["error"], &denied["iss"]], ["access_denied", ORGANISATION_URL]);
    let everything = flow.exchange(&flow.code_with(&[("scope", "")]).await).send().await.ok();
    assert_eq!(everything["scope"].as_str().unwrap().split(' ').count(), 5);
}

#[tokio::test]
async fn an_integration_gets_its_scopes_or_fewer_and_no_refresh_token() {
    let flow = Flow::organisation().await;
    let (id, secret) = flow.integration(&["read:clubs", "read:donations"]).await;
    let reply = flow.client_credentials(&id, &secret, "").send().await.ok();
    let access = reply["access_token"].as_str().unwrap();
    let expected = json!({ "access_token": access, "token_type": "Bearer", "expires_in": 3600, "scope": "read:clubs read:donations" });
    assert_eq!(reply, expected);
    assert!(Secret::parse("", access).is_some() && flow.works(access).await);

    let narrowed = flow.client_credentials(&id, &secret, "read:clubs read:memberships").send().await;
    assert_eq!(narrowed.ok()["scope"], "read:clubs");
    refused(&flow.client_credentials(&id, &secret, "read:memberships").send().await, 400, "invalid_scope");
    for wrong in ["", "wrong"] {
        refused(&flow.client_credentials(&id, wrong, "").send().await, 401, "invalid_client");
    }
    flow.world.advance(SignedDuration::from_hours(1));
    assert!(!flow.works(access).await);
}

#[tokio::test]
async fn an_app_that_registered_itself_gets_no_token_without_consent() {
    let flow = Flow::organisation().await;
    let client = flow.register(json!({ "token_endpoint_auth_method": "client_secret_post" })).await;
    let (id, secret) = (client["client_id"].as_str().unwrap(), client["client_secret"].as_str().unwrap());
    refused(&flow.client_credentials(id, secret, "").send().await, 400, "unauthorized_client");
    refused(&flow.client_credentials(&flow.client_id, "", "").send().await, 400, "unauthorized_client");
}

#[tokio::test]
async fn revoking_keeps_the_credentials_while_rotating_and_deleting_do_not() {
    let flow = Flow::organisation().await;
    let (app, by) = (&flow.world.app, flow.operator().await);
    let ((id, secret), bystander) = (flow.integration(&["read:clubs"]).await, flow.integration(&["read:clubs"]).await);
    let spared = token(&flow, &bystander.0, &bystander.1).await;

    let tokens = [token(&flow, &id, &secret).await, token(&flow, &id, &secret).await];
    integrations::revoke_tokens(app, &by, &id).await.unwrap();
    assert!(!flow.works(&tokens[0]).await && !flow.works(&tokens[1]).await);

    let before_rotating = token(&flow, &id, &secret).await;
    let (_, rotated) = integrations::rotate_secret(app, &by, &id).await.unwrap();
    refused(&flow.client_credentials(&id, &secret, "").send().await, 401, "invalid_client");
    assert!(!flow.works(&before_rotating).await);

    let before_deleting = token(&flow, &id, rotated.reveal()).await;
    integrations::delete(app, &by, &id).await.unwrap();
    refused(&flow.client_credentials(&id, rotated.reveal(), "").send().await, 401, "invalid_client");
    assert_eq!((flow.works(&before_deleting).await, flow.works(&spared).await), (false, true));
    assert_eq!(integrations::list(app, &by).await.unwrap().len(), 1);
}

#[tokio::test]
async fn an_integration_is_only_its_own_organisations_to_manage() {
    let flow = Flow::organisation().await;
    let (app, club) = (&flow.world.app, flow.world.operator().await);
    let (id, secret) = flow.integration(&["read:clubs"]).await;
    assert!(integrations::delete(app, &club, &id).await.is_err());
    assert!(integrations::rotate_secret(app, &club, &id).await.is_err());
    assert!(integrations::create(app, &club, "Sync", BTreeSet::from(["read:clubs".to_owned()])).await.is_err());
    for scopes in [BTreeSet::new(), BTreeSet::from(["write".to_owned()])] {
        assert!(integrations::create(app, &flow.operator().await, "Sync", scopes).await.is_err());
    }
    token(&flow, &id, &secret).await;
}

#[tokio::test]
async fn no_credential_works_at_another_issuer() {
    for (mut flow, elsewhere) in [
        (Flow::club().await, ORGANISATION_URL),
        (Flow::organisation().await, URL),
        (Flow::organisation().await, OTHER_ORGANISATION_URL),
    ] {
        if elsewhere != URL {
            super::flow::add_organisation(&flow.world, elsewhere).await;
        }
        let (pair, code, home) = (flow.connect().await, flow.code().await, (flow.issuer, flow.client_id.clone()));
        let integration = if home.0 == URL { None } else { Some(flow.integration(&["read:clubs"]).await) };

        flow.issuer = elsewhere;
        assert!(!flow.works(&pair.access).await);
        refused(&flow.refresh(&pair.refresh).send().await, 401, "invalid_client");
        flow.client_id = flow.register(json!({})).await["client_id"].as_str().unwrap().to_owned();
        refused(&flow.refresh(&pair.refresh).send().await, 400, "invalid_grant");
        refused(&flow.exchange(&code).send().await, 400, "invalid_grant");
        flow.revoke(&pair.refresh).send().await.ok();
        if let Some((id, secret)) = integration {
            let (status, error) =
                if elsewhere == URL { (400, "unsupported_grant_type") } else { (401, "invalid_client") };
            refused(&flow.client_credentials(&id, &secret, "").send().await, status, error);
        }

        (flow.issuer, flow.client_id) = home;
        assert!(flow.works(&pair.access).await);
    }
}

#[tokio::test]
async fn closing_a_tenant_ends_every_token_and_leaves_nothing_under_its_key() {
    let flow = Flow::organisation().await;
    let (pair, (id, secret)) = (flow.connect().await, flow.integration(&["read:clubs"]).await);
    token(&flow, &id, &secret).await;

    oauth::end_all(&flow.world.app, &flow.tenant).await.unwrap();
    flow.assert_ended(&pair).await;
    assert_eq!(flow.access_tokens_stored().await, 0);
    let left = flow.world.stored(&[Table::Credentials]).await;
    assert!(!left.keys().any(|key| key.contains(&flow.tenant) || key.contains(&id)), "{left:?}");
}

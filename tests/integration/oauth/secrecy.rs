use serde_json::json;
use shared::platform::store::Table;

use super::flow::{Flow, Pair, VERIFIER, refused};
use crate::accounts::log::Log;
use crate::support::{Fault, World};

/// Runs every flow, with a failure and a theft, and returns each credential that went by.
async fn use_everything(flow: &mut Flow) -> Vec<String> {
    let client = flow.register(json!({ "token_endpoint_auth_method": "client_secret_post" })).await;
    flow.client_id = client["client_id"].as_str().unwrap().to_owned();
    let secret = [("client_secret", client["client_secret"].as_str().unwrap())];
    let code = flow.code().await;
    let first = Pair::of(&flow.exchange_with(&code, &secret).send().await);
    flow.world.wire.inject("TransactWriteItems", 0, 4, Fault::Fail);
    refused(&flow.refresh_with(&first.refresh, &secret).send().await, 500, "server_error");
    let second = Pair::of(&flow.refresh_with(&first.refresh, &secret).send().await);
    assert!(flow.works(&second.access).await);
    refused(&flow.exchange_with(&code, &secret).send().await, 400, "invalid_grant");
    flow.revoke(&second.refresh).send().await.ok();
    vec![secret[0].1.to_owned(), code, first.access, first.refresh, second.access, second.refresh]
}

#[tokio::test]
async fn no_credential_reaches_the_store_or_the_log() {
    let log = Log::start();
    let with_grace = || World::build(1, |config| config.refresh_grace = jiff::SignedDuration::from_secs(60));
    for mut flow in [Flow::at_club(with_grace().await).await, Flow::at_organisation(with_grace().await).await] {
        let (wire, club) = (flow.world.wire.clone(), flow.world.club.clone());
        let everything = async {
            let mut secrets = use_everything(&mut flow).await;
            if flow.tenant != club.id {
                let (id, secret) = flow.integration(&["read:clubs"]).await;
                let token = flow.client_credentials(&id, &secret, "").send().await.ok();
                secrets.extend([secret, token["access_token"].as_str().unwrap().to_owned()]);
            }
            secrets
        };
        let (mut secrets, calls) = wire.record(everything).await;
        secrets.extend([VERIFIER.to_owned(), club.admin.password, club.keys.write]);

        let log = log.text();
        assert!(log.contains("internal failure") && log.contains("ending a grant"), "{log}");
        let (stored, sent) = (format!("{:?}", flow.world.stored(&Table::ALL).await), format!("{calls:?}"));
        for secret in &secrets {
            let tail = &secret[secret.len() - 16..];
            assert!(!stored.contains(tail) && !sent.contains(tail) && !log.contains(tail), "{secret}");
        }
        let of_oauth = calls.iter().filter(|call| call.function.name().starts_with("oauth"));
        assert!(
            !format!("{:?}", of_oauth.collect::<Vec<_>>()).contains(&flow.world.app.store.table_name(Table::Private))
        );
    }
}

//! A mailing too large for one transaction.

use club_office::local::gateway::Function;
use jiff::SignedDuration;
use serde_json::json;
use shared::club::messages::{Gate, Message, Template, Told};
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline;
use shared::engine::pipeline::Plan;

use super::{addresses, delivered};
use crate::support::{Fault, World};

/// Long lines make it large, which with `message_send` would take thousands of members.
struct LongNotice;

impl Change for LongNotice {
    const ABOUT: About = About::new("test_notice", "Send a long notice", Risk::Messages, Permission::Administer);
    type Output = Told;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> shared::Result<Told> {
        let message = Message::notice(Template::parse("Notice")?, Template::with("{{lines}}", &[])?);
        let lines = club.roster().await?.members().map(|member| (&member.value, "word ".repeat(3000)));
        Gate::open(club).await?.send_each(plan, &message, lines)
    }
}

#[tokio::test]
async fn a_mailing_saved_as_a_job_is_finished_by_the_worker_and_reaches_each_address_once() {
    let world = World::new().await;
    // The commit and the first chunk pass.
    world.wire.inject("TransactWriteItems", 2, 4, Fault::Fail);
    let (site, operator) = (world.instance(Function::Site), world.operator().await);

    let committed = pipeline::apply(&site, &operator, &LongNotice).await.unwrap();

    assert_eq!(committed.finished, Some(false));
    assert_eq!(world.operator().await.tenant().state.job.as_ref().unwrap().chunks_saved, 1);
    let mut sent = addresses(&world).await;
    assert_eq!(committed.result["queued"], sent.len());
    sent.dedup();
    assert_eq!(committed.result["queued"], sent.len());
    assert_eq!(world.lookup("messages_list", json!({ "status": "sent" })).await["total"], sent.len());
    world.advance(SignedDuration::from_mins(5));
    assert!(delivered(&world).await.is_empty());
}

//! The demo club's waiver and messages.

use shared::club::members::Who;
use shared::club::messages::message_send::MessageSend;
use shared::club::messages::{Channel, Purpose};
use shared::club::roster::Status;
use shared::club::waivers::text::PublishWaiver;
use shared::club::waivers::waiver_request::WaiverRequest;
use shared::engine::action::Reader;
use shared::engine::pipeline;
use shared::engine::pipeline::Planner;
use shared::engine::principal::Principal;
use shared::{App, Result};

const WAIVER: &str = "This is a sample for the demo club, and no legal advice.

Fencing is a sport in which people can be hurt. I take part, or let the child named here take part, knowing that.

I will see that the required mask, jacket and glove are worn, and that the coaches' instructions are followed.

If I cannot be reached in an emergency, the club may call for medical help.";

/// Few, however large the club, so that the demo starts quickly.
const AUDIENCE: usize = 6;

pub(super) async fn seed(app: &App, operator: &Principal) -> Result<()> {
    let club = Reader::new(app, operator)?;
    let roster = club.roster().await?;
    let active = || roster.members().filter(|member| member.membership.status == Status::Active);
    let some = |minors: bool| {
        Who::ids(active().filter(|member| member.is_minor() == minors).take(AUDIENCE).map(|member| member.id.clone()))
    };
    let unsigned = active().filter(|member| !member.has_waiver_on(club.today())).take(AUDIENCE / 2);
    let unsigned = Who::ids(unsigned.map(|member| member.id.clone()));
    let apply = async |change: &dyn Planner| pipeline::apply_whole(app, &operator.refreshed(app).await?, change).await;
    let has_members = |who: &Who| who.member_ids.as_ref().is_some_and(|ids| !ids.is_empty());

    apply(&PublishWaiver { text: WAIVER.to_owned() }).await?;
    let messages = [
        MessageSend {
            who: some(false),
            subject: Some("Spring open night".to_owned()),
            body: "Hello {{first_name}},\n\nBring a friend to our open night. We lend them all the kit.".to_owned(),
            purpose: Some(Purpose::Marketing),
            ..MessageSend::default()
        },
        MessageSend {
            who: some(true),
            subject: Some("Mask check this week".to_owned()),
            body:
                "Hello {{first_name}},\n\nThe armourer tests masks this week. Please send one along with {{members}}."
                    .to_owned(),
            ..MessageSend::default()
        },
        MessageSend {
            who: some(false),
            channel: Some(Channel::Sms),
            body: "The front door is being painted. Please use the side entrance.".to_owned(),
            ..MessageSend::default()
        },
    ];
    for message in messages.iter().filter(|message| has_members(&message.who)) {
        apply(message).await?;
    }
    if has_members(&unsigned) {
        apply(&WaiverRequest { who: unsigned }).await?;
    }
    Ok(())
}

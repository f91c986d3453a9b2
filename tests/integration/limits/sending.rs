//! How much mail and how many texts leave.

use serde_json::{Map, json};
use shared::base::config::Config;
use shared::club::messages::MailStanding;
use shared::platform::mail::Mail;
use shared::platform::texts::{Sns, Texter};

use super::alter;
use crate::support::World;
use crate::support::template::TEMPLATE;

#[test]
fn the_usual_caps_and_the_rate_of_texts() {
    let config = Config::read(|name| ["TABLE_PREFIX", "PUBLIC_URL"].contains(&name).then(|| "x".to_owned())).unwrap();
    assert_eq!([config.daily_mail_cap, config.daily_text_cap], [10_000, 1_000]);
    assert_eq!(["DailyMailCap", "DailyTextCap"].map(|cap| &TEMPLATE["Parameters"][cap]["Default"]), [10_000, 1_000]);
    assert_eq!(Sns::new(&aws_config::SdkConfig::builder().build()).per_second(), Some(10));
}

#[tokio::test]
async fn a_text_over_the_daily_cap_waits_for_the_morning() {
    let world = World::build(30, |config| config.daily_text_cap = 1).await;
    for body in ["One", "Two"] {
        world.change("message_send", json!({ "match": { "query": "Wei Chen" }, "channel": "sms", "body": body })).await;
    }
    for (time, texts) in [("2027-03-01T15:00:00Z", 1), ("2027-03-02T12:59:00Z", 0), ("2027-03-02T13:00:00Z", 1)] {
        world.set_time(time);
        world.work().await;
        assert_eq!(world.mailbox.take().len(), texts, "{time}");
    }
}

#[tokio::test]
async fn a_club_that_sends_much_is_paused_only_past_its_share_of_bounces_or_complaints() {
    let world = World::new().await;
    let message = json!({ "match": { "all": true }, "subject": "To all", "body": "Hello" });
    world.change("message_send", message.clone()).await;
    world.work().await;
    let mut mails = world.mailbox.take();
    let pauses_after = async |kind: &str, Mail { to, tags, .. }: Mail| {
        let tags = Map::from_iter(tags.iter().map(|(name, value)| (name.clone(), json!([value]))));
        let mut detail = json!({ "eventType": kind, "mail": { "destination": [to], "tags": tags } });
        detail[kind.to_lowercase()] = json!({ "bounceType": "Permanent", "complaintFeedbackType": "abuse" });
        worker::handle(&world.worker(), json!({ "source": "aws.ses", "detail": detail })).await.unwrap();
        world.call("message_send", message.clone()).await.text().contains("email is paused")
    };

    // One more makes 5% and 0.3% of 2,000.
    for (kind, bounces, complaints) in [("Bounce", 99, 0), ("Complaint", 0, 5)] {
        alter(&world, |standing: &mut MailStanding| {
            (standing.recent_emails, standing.paused_at) = (2_000, None);
            (standing.bounces, standing.complaints) = (bounces, complaints);
        })
        .await;
        assert!(!pauses_after(kind, mails.remove(0)).await, "{kind}");
        assert!(pauses_after(kind, mails.remove(0)).await, "{kind}");
    }
}

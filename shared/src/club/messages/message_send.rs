use schemars::JsonSchema;
use serde::Deserialize;

use super::{Channel, Field, Gate, Message, Purpose, Template, Told};
use crate::base::error::At;
use crate::base::text;
use crate::club::members::Who;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub const SUBJECT_CHARACTERS: usize = 200;
pub const BODY_CHARACTERS: usize = 10_000;
/// Leaves room for names and links within the 1,600 bytes that SNS takes.
const TEXT_BYTES: usize = 800;

#[derive(Default, Deserialize, JsonSchema)]
pub struct MessageSend {
    #[serde(flatten)]
    pub who: Who,
    /// email unless given.
    pub channel: Option<Channel>,
    /// Required for email.
    pub subject: Option<String>,
    /// Plain text. Merge fields: {{name}} and {{first_name}} (the reader), {{members}} (those it is about),
    /// {{club}}, {{balance}}, {{pay_link}}.
    #[schemars(length(max = BODY_CHARACTERS))]
    pub body: String,
    /// service (the default) is about a member's own classes, dues or safety. News and offers are marketing,
    /// which adds an unsubscribe link.
    pub purpose: Option<Purpose>,
}

impl Change for MessageSend {
    const ABOUT: About = About::new("message_send", "Send a message", Risk::Messages, Permission::Message)
        .description(
            "Emails or texts members, one copy for each address. Choose the members it is about: a minor's \
             guardians get it too. With {{balance}} or {{pay_link}} it goes to each member's payer. \
             Opt-outs are held back. It cannot be undone; messages_list shows the delivery.",
        )
        .example(
            r#"{"match": {"groups": ["Youth"]}, "subject": "Bring a water bottle", "body": "Hello {{first_name}}, the hall is warm this week, so please pack water for {{members}}."}"#,
        );
    type Output = Told;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Told> {
        let message = self.message()?;
        let (members, gate) = tokio::try_join!(self.who.required(club), Gate::open(club))?;
        let told = gate.for_mailings().send(plan, &message, members.iter().map(|member| &member.value))?;
        let copies = text::count(told.queued, message.channel.noun());
        let members = text::count(members.len(), "member");
        plan.summary(format!("Send {copies} about {members}"));
        if message.shows_money() {
            plan.note("It shows a balance or a pay link, so it goes to each member's payer.");
        }
        if let Some(sample) = &told.sample {
            plan.note(format!("The first reads:\n{sample}"));
        }
        plan.no_undo("A message cannot be unsent. Send a correction instead.");
        Ok(told)
    }
}

impl MessageSend {
    fn message(&self) -> Result<Message> {
        let channel = self.channel.unwrap_or_default();
        let body = self.body.trim();
        if body.is_empty() {
            return Err(Error::invalid("The body is empty. Write the message there.").at("body"));
        }
        if body.chars().count() > BODY_CHARACTERS {
            let problem = format!("A message holds at most {BODY_CHARACTERS} characters. Shorten it.");
            return Err(Error::invalid(problem).at("body"));
        }
        let subject = match (channel, self.subject.as_deref().filter(|subject| !subject.trim().is_empty())) {
            (Channel::Email, Some(subject)) => text::line("subject", subject, SUBJECT_CHARACTERS)
                .and_then(|line| Template::parse(&line))
                .at("subject")?,
            (Channel::Email, None) => return Err(Error::invalid("An email needs a subject. Add one.").at("subject")),
            (Channel::Sms, _) if body.len() > TEXT_BYTES => {
                let problem = format!("A text holds at most {TEXT_BYTES} bytes. Shorten it, or send an email.");
                return Err(Error::invalid(problem).at("body"));
            }
            // It is not sent, but names the text in messages_list.
            (Channel::Sms, subject) => Template::parse(subject.unwrap_or_default()).at("subject")?,
        };
        if subject.has(Field::PayLink) {
            return Err(Error::invalid("A link cannot go in the subject. Put {{pay_link}} in the body.").at("subject"));
        }
        Ok(Message {
            channel,
            purpose: self.purpose.unwrap_or_default(),
            subject,
            body: Template::parse(body).at("body")?,
        })
    }
}

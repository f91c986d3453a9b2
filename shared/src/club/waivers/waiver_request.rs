use schemars::JsonSchema;
use serde::Deserialize;

use super::text::WaiverText;
use crate::base::text;
use crate::club::members::Who;
use crate::club::messages::{Gate, Message, Template, Told};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::identity::links::WAIVER_LINK_DAYS;
use crate::{Error, Result};

const SUBJECT: &str = "Please sign the {{club}} waiver";
const BODY: &str = "Hello {{first_name}},\n\n{{club}} needs a signed waiver for {{members}}. \
                    Read and sign it here:\n\n{{waiver_link}}\n\n\
                    A link works for {{days}} days. It signs in your name, so please do not pass it on.";

#[derive(Deserialize, JsonSchema)]
pub struct WaiverRequest {
    #[serde(flatten)]
    pub who: Who,
}

impl Change for WaiverRequest {
    const ABOUT: About = About::new("waiver_request", "Ask for a signed waiver", Risk::Messages, Permission::Message)
        .description(
            "Emails members a link to sign the club's waiver; for a minor, only the guardians get it. \
             To reach those who lack one, use match with no_waiver_on.",
        )
        .example(r#"{"match": {"query": "maya"}}"#);
    type Output = Told;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Told> {
        let (members, gate, waiver) =
            tokio::try_join!(self.who.required(club), Gate::open(club), WaiverText::current(club))?;
        let Some(waiver) = waiver else {
            let page = club.page_url("/dashboard/settings/waiver");
            return Err(Error::blocked("The club has no waiver text yet. An admin can add one")
                .advise(format!("at {page}."), "in Settings → Waiver."));
        };
        let body = Template::with(BODY, &[("days", &WAIVER_LINK_DAYS.to_string())])?;
        let message = Message::notice(Template::with(SUBJECT, &[])?, body);
        let told = gate.for_mailings().send(plan, &message, members.iter().map(|member| &member.value))?;
        let covered = Vec::from_iter(members.iter().filter(|member| member.has_waiver_on(club.today())));
        if !covered.is_empty() {
            let names = text::sample(covered.iter().map(|member| &member.name), 10);
            plan.note(format!("Asked again, though their waiver is still valid: {names}."));
        }
        plan.summary(format!(
            "Request version {} of the waiver for {}",
            waiver.version,
            text::count(members.len(), "member")
        ));
        plan.no_undo("A message cannot be unsent.");
        Ok(told)
    }
}

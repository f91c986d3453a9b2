//! Asking before a change. The preview's page posts the same form to the same address, with the confirm token.

use axum::response::{IntoResponse, Response};
use maud::html;
use shared::base::error::Kind;
use shared::base::secret::Digest;
use shared::engine::action::Risk;
use shared::engine::pipeline;
use shared::engine::pipeline::{Committed, Confirmed, Planner};
use shared::{Error, Result};

use super::form::{CONFIRM_FIELD, Fields};
use super::ui::{self, Tone};
use super::{Form, Page, TenantAdmin};

pub enum Step {
    Ask(Box<Page>),
    Done(Committed),
}

impl TenantAdmin {
    /// Previews the change, or makes it once the admin has confirmed. `back` is where Cancel leads.
    pub async fn confirm<T>(&self, form: &Form<T>, change: &dyn Planner, back: &str) -> Result<Step> {
        self.step(&form.fields, change, back).await
    }

    /// Like [`Self::confirm`], and afterwards goes to `back` with the notice `done`.
    pub async fn confirm_then<T>(
        &self,
        form: &Form<T>,
        change: &dyn Planner,
        back: &str,
        done: &str,
    ) -> Result<Response> {
        Ok(match self.step(&form.fields, change, back).await? {
            Step::Ask(page) => page.into_response(),
            Step::Done(_) => self.redirect(back, done),
        })
    }

    async fn step(&self, fields: &Fields, change: &dyn Planner, back: &str) -> Result<Step> {
        let arguments = Digest::of(serde_json::to_vec(&(self.visit.uri.path(), Vec::from_iter(fields.of_page())))?);
        let token = fields.get(CONFIRM_FIELD);
        if let Some(token) = token {
            match pipeline::confirm(self.app(), &self.principal, change, &arguments, token).await {
                Ok(Confirmed::Committed(committed)) => return Ok(Step::Done(committed)),
                Ok(Confirmed::Simulated(_)) => return Err(Error::internal("a change on the site was simulated")),
                Err(error) => match error.kind {
                    Kind::TokenUsed => return Err(Error::blocked("That is already done. Nothing more was changed.")),
                    Kind::TokenStale | Kind::TokenUnknown | Kind::TokenMismatch => {}
                    _ => return Err(error),
                },
            }
        }
        let previewed = pipeline::preview(self.app(), &self.principal, change, arguments).await?;
        let about = change.about();
        let controls = html! {
            @for (name, value) in fields.of_page() { (ui::hidden(name, value)) }
            (ui::hidden(CONFIRM_FIELD, &previewed.confirm_token))
            div.actions {
                @if about.risk == Risk::Deletes { (ui::button("Confirm").danger()) } @else { (ui::button("Confirm")) }
                (ui::link_button("Cancel", &self.url(back)).quiet())
            }
        };
        let body = html! {
            @if token.is_some() {
                (ui::notice(Tone::Warning, "The earlier preview was out of date, so nothing was changed. Check this one."))
            }
            section.card.narrow { (ui::preview(&previewed.preview)) (self.form(self.visit.target(), controls)) }
        };
        Ok(Step::Ask(Box::new(self.page(about.title, body).lead("Nothing changes until you confirm."))))
    }
}

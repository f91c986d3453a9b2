//! Asking before a change. The preview's page posts the same form to the same address, with the confirm token.

use axum::Extension;
use axum::response::{IntoResponse, Response};
use maud::html;
use shared::base::error::Kind;
use shared::base::secret::Digest;
use shared::engine::action::Risk;
use shared::engine::pipeline;
use shared::engine::pipeline::{Committed, Confirmed, Planner, Previewed};
use shared::{Error, Result};

use super::fields::{CONFIRM_FIELD, CSRF_FIELD, RETURN_FIELD};
use super::submission::WhileCurrent;
use super::{Form, Outcome};
use crate::shell::TenantAdmin;
use crate::shell::ui::{self, Tone};

const GO_BACK: &str = "Go back";

pub enum Step {
    Ask(Box<Response>),
    Done(Committed),
}

impl Step {
    /// The preview, or else what `done` makes of the change.
    pub fn answer(self, done: impl FnOnce(Committed) -> Response) -> Response {
        match self {
            Self::Ask(preview) => *preview,
            Self::Done(committed) => done(committed),
        }
    }
}

impl TenantAdmin {
    /// Previews the change, or makes it once the admin has confirmed.
    pub async fn confirm<T>(&self, _: &Form<T>, change: &dyn Planner) -> Result<Step> {
        let fields = &self.visit.submission()?.posted.fields;
        let arguments = Digest::of(serde_json::to_vec(&(self.visit.uri.path(), Vec::from_iter(fields.of_page())))?);
        let change = &WhileCurrent { visit: &self.visit, change };
        if let Some(token) = fields.get(CONFIRM_FIELD) {
            match pipeline::confirm(self.app(), &self.principal, change, &arguments, token).await {
                Ok(Confirmed::Committed(committed)) => return Ok(Step::Done(committed)),
                Ok(Confirmed::Simulated(_)) => return Err(Error::internal("a change on the site was simulated")),
                Err(error) if matches!(error.kind, Kind::TokenStale | Kind::TokenUnknown | Kind::TokenMismatch) => {}
                Err(error) => return Err(error),
            }
        }
        self.ask(change, pipeline::preview(self.app(), &self.principal, change, arguments).await?)
    }

    /// Like [`Self::confirm`], and afterwards goes to `next` with the notice `done`.
    pub async fn confirm_then<T>(
        &self,
        form: &Form<T>,
        change: &dyn Planner,
        next: &str,
        done: &str,
    ) -> crate::shell::Result<Response> {
        Ok(self.confirm(form, change).await?.answer(|_| self.redirect(next, done)))
    }

    fn ask(&self, change: &dyn Planner, previewed: Previewed) -> Result<Step> {
        let about = change.about();
        let submission = self.visit.submission()?;
        let fields = &submission.posted.fields;
        let carried = fields.all().filter(|(name, _)| ![CSRF_FIELD, CONFIRM_FIELD].contains(name));
        let form = html! {
            form method="post" action=(self.here()) {
                (self.visit.csrf_field())
                @for (name, value) in carried { (ui::hidden(name, value)) }
                (ui::hidden(CONFIRM_FIELD, &previewed.confirm_token))
                div.actions {
                    @if about.risk == Risk::Deletes { (ui::button("Confirm").danger()) } @else { (ui::button("Confirm")) }
                    @if submission.has_controls() {
                        (ui::button(GO_BACK).sends(RETURN_FIELD, "true").quiet())
                    } @else {
                        (ui::link_button(GO_BACK, &self.url(submission.page().unwrap_or(self.visit.home()))).quiet())
                    }
                }
            }
        };
        let body = html! {
            @if fields.get(CONFIRM_FIELD).is_some() {
                (ui::notice(Tone::Warning, "The earlier preview was out of date, so nothing was changed. Check this one."))
            }
            section.card.narrow { (ui::preview(&previewed.preview)) (form) }
        };
        let page = self.page(about.title, body).lead("Nothing changes until you confirm.");
        Ok(Step::Ask(Box::new((Extension(Outcome::Unfinished), page).into_response())))
    }
}

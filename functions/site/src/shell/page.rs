//! A whole page.

use std::sync::Arc;

use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use jiff::SignedDuration;
use maud::{DOCTYPE, Markup, PreEscaped, Render, html};
use shared::Error;

use super::forms::Redraw;
use super::navigation::Navigation;
use super::ui::{self, Tone};
use super::visit::NOTICE_COOKIE;
use super::{Visit, assets, failure};

const PRODUCT: &str = "Club Office";

#[must_use]
pub struct Page {
    title: String,
    body: Markup,
    lead: Option<Markup>,
    actions: Option<Markup>,
    back: Option<Markup>,
    notice: Option<Markup>,
    navigation: Option<Navigation>,
    /// Stands in place of our name.
    club: Option<String>,
    has_script: bool,
    is_wide: bool,
    error: Option<Error>,
    redraw: Option<Arc<Redraw>>,
    headers: HeaderMap,
}

impl Page {
    /// A narrow page without navigation. The title is its `h1`.
    pub fn public(title: impl Into<String>, body: Markup) -> Self {
        let (lead, actions, back, notice, navigation, is_wide, error, redraw, headers) = Default::default();
        let title = title.into();
        let club = None;
        let has_script = false;
        Self { title, body, lead, actions, back, notice, navigation, club, has_script, is_wide, error, redraw, headers }
    }

    /// A line under the title.
    pub fn lead(self, text: impl Render) -> Self {
        Self { lead: Some(text.render()), ..self }
    }

    /// Buttons beside the title.
    pub fn actions(self, buttons: impl Render) -> Self {
        Self { actions: Some(buttons.render()), ..self }
    }

    /// A link above the title, to the list that this page belongs to.
    pub fn back(self, text: &str, url: &str) -> Self {
        Self { back: Some(html! { a.back href=(url) { (text) } }), ..self }
    }

    /// Gives a public page room for a table or a long text.
    pub fn wide(self) -> Self {
        Self { is_wide: true, ..self }
    }

    /// For members and parents. The name is empty if a dead link does not say whose it was.
    pub(super) fn of_club(self, name: &str) -> Self {
        Self { club: Some(name.to_owned()), ..self }
    }

    /// Lets a public page run the site's script. Call it after [`Self::forms_lead_elsewhere`].
    pub fn with_script(mut self) -> Self {
        let policy = self.headers.remove(header::CONTENT_SECURITY_POLICY).unwrap_or_else(|| content_policy(""));
        let widened = HeaderValue::try_from([policy.as_bytes(), b"; script-src 'self'"].concat());
        self.headers.insert(header::CONTENT_SECURITY_POLICY, widened.unwrap_or(policy));
        Self { has_script: true, ..self }
    }

    /// Shows what went wrong, and answers with that error's status. A form's handler just returns its error.
    pub fn error(self, error: &Error) -> Self {
        Self { error: Some(error.clone()), ..self }
    }

    /// Lets this page's forms lead to another site. Browsers check each redirect that follows, and the other site
    /// may redirect again, so the policy names no host.
    pub fn forms_lead_elsewhere(mut self) -> Self {
        self.headers.insert(header::CONTENT_SECURITY_POLICY, content_policy(" https:"));
        self
    }

    /// Has the browser load the page again, to follow work in progress.
    pub fn refresh(mut self, seconds: u32) -> Self {
        self.headers.insert(header::REFRESH, seconds.into());
        self
    }

    pub(super) fn on(mut self, visit: &Visit) -> Self {
        self.redraw.clone_from(&visit.redraw);
        if let Some(notice) = visit.flash().filter(|_| visit.redraw.is_none()) {
            self.notice = Some(ui::notice(Tone::Good, notice));
            self.headers.extend(visit.set_cookie(NOTICE_COOKIE, "", SignedDuration::ZERO));
        }
        self
    }

    pub(super) fn within(mut self, navigation: Navigation) -> Self {
        let policy = content_policy("; script-src 'self'; connect-src 'self'");
        self.headers.insert(header::CONTENT_SECURITY_POLICY, policy);
        Self { navigation: Some(navigation), has_script: true, ..self }
    }

    fn content(&self) -> Markup {
        html! {
            main #content .wide[self.is_wide] {
                div.title {
                    div {
                        @if let Some(back) = &self.back { (back) }
                        h1 { (self.title) }
                        @if let Some(lead) = &self.lead { p.lead { (lead) } }
                    }
                    @if let Some(actions) = &self.actions { div.actions { (actions) } }
                }
                @if let Some(error) = &self.error { (ui::notice(Tone::Bad, error.for_people())) }
                @else if let Some(notice) = &self.notice { (notice) }
                (self.body)
            }
        }
    }
}

impl IntoResponse for Page {
    fn into_response(mut self) -> Response {
        if let Some(redraw) = &self.redraw {
            self.error = self.error.or_else(|| redraw.unexplained(&self.body));
            self.headers.remove(header::REFRESH);
        }
        let tenant = self.navigation.as_ref().map(|navigation| &navigation.tenant_name);
        let owner = tenant.or(self.club.as_ref()).map_or(PRODUCT, String::as_str);
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) @if !owner.is_empty() { " · " (owner) } }
                    link rel="stylesheet" href=(*assets::STYLES_URL);
                    link rel="icon" href=(*assets::ICON_URL);
                    @if self.has_script { script type="module" src=(*assets::SCRIPT_URL) {} }
                }
                @if let Some(navigation) = &self.navigation {
                    body.office { a.skip href="#content" { "Skip to content" } (navigation.markup) (self.content()) }
                } @else {
                    body.public {
                        @match self.club.as_deref() {
                            None => header.brand { (brand()) },
                            Some("") => {},
                            Some(club) => header.brand { (club) },
                        }
                        (self.content())
                    }
                }
            }
        };
        let mut response = (self.headers, document).into_response();
        if let Some(error) = &self.error {
            failure::mark(&mut response, error);
        }
        response
    }
}

pub(super) fn brand() -> Markup {
    html! { (PreEscaped(assets::ICON)) (PRODUCT) }
}

/// No script runs and nothing loads from elsewhere, unless one of the `further` directives allows it.
pub fn policy_with(further: &str) -> HeaderValue {
    const BASE: &str = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'";
    HeaderValue::try_from(format!("{BASE}{further}")).unwrap_or(HeaderValue::from_static(BASE))
}

pub(super) fn content_policy(further: &str) -> HeaderValue {
    policy_with(&format!("; form-action 'self'{further}"))
}

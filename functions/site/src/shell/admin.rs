//! Extractors for pages behind the sign-in.

use std::ops::Deref;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::Response;
use maud::{Markup, html};
use shared::engine::action::Reader;
use shared::engine::pipeline::{Committed, Planner};
use shared::engine::principal::Principal;
use shared::engine::tenant::{Tenant, TenantKind};
use shared::identity::accounts::session::BrowserSession;
use shared::{App, Error};

use super::visit::SESSION_COOKIE;
use super::{Failure, Page, Result, Visit, navigation, ui, with_query};

/// Any account. A visitor is sent to sign in, and comes back.
pub struct SignedIn {
    pub visit: Visit,
    pub session: BrowserSession,
}

/// An admin of the host's organisation or, on the main address, of the club that `?club=` names.
pub struct TenantAdmin {
    pub signed_in: SignedIn,
    pub principal: Principal,
    pub reader: Reader,
    /// Every club that the account runs.
    pub(super) clubs: Vec<Principal>,
}

pub struct ClubAdmin(pub TenantAdmin);

pub struct OrganisationAdmin(pub TenantAdmin);

impl SignedIn {
    pub async fn of(visit: Visit) -> Result<Self> {
        visit.refuse_other_sites()?;
        let cookie = visit.cookie(SESSION_COOKIE).unwrap_or_default();
        let find = || BrowserSession::find(&visit.site.app, &cookie, &visit.arrival.host);
        match visit.known.session.get_or_try_init(find).await?.clone() {
            Some(session) => Ok(Self { visit, session }),
            None => Err(Failure::SignIn(visit.way_back().to_owned())),
        }
    }

    pub fn app(&self) -> &App {
        &self.visit.site.app
    }

    pub fn form(&self, action: &str, fields: Markup) -> Markup {
        self.visit.form(action, fields)
    }

    /// Who is signed in, with a way out that then leads back to `next`.
    pub fn sign_out(&self, next: &str) -> Markup {
        let fields = html! { span { (self.session.account.email) } button.link { "Sign out" } };
        html! { div.whoami { (self.form(&with_query("/sign-out", &[("next", next)]), fields)) } }
    }
}

impl TenantAdmin {
    pub(super) async fn of(visit: Visit) -> Result<Self> {
        let signed_in = SignedIn::of(visit).await?;
        let visit = &signed_in.visit;
        let session = &signed_in.session;
        let (principal, clubs) = if let Some(organisation) = &visit.organisation {
            (session.principal(organisation.clone()), Vec::new())
        } else {
            let clubs = visit.known.clubs.get_or_try_init(|| session.clubs(signed_in.app())).await?.clone();
            let chosen = match visit.parameter("club") {
                Some(slug) => clubs.iter().find(|club| club.tenant().slug == slug),
                None if clubs.len() > 1 && !visit.method.is_safe() => {
                    return Err(Error::invalid("This form does not say which club it is for. Reload its page.").into());
                }
                None => clubs.first(),
            };
            (chosen.cloned(), clubs)
        };
        let principal = principal.ok_or_else(|| Failure::NotAnAdmin(signed_in.sign_out(visit.target())))?;
        if let Some(redraw) = &visit.redraw {
            redraw.revision.get_or_init(|| principal.tenant().state.revision);
        }
        Ok(Self { reader: Reader::new(signed_in.app(), &principal)?, signed_in, principal, clubs })
    }

    pub fn tenant(&self) -> &Tenant {
        self.principal.tenant()
    }

    /// A link or form action that stays in this club, whatever other tabs do.
    pub fn url(&self, path: &str) -> String {
        match self.tenant().kind {
            TenantKind::Club => with_query(path, &[("club", &self.tenant().slug)]),
            TenantKind::Organisation => path.to_owned(),
        }
    }

    /// This page, with its query.
    pub fn here(&self) -> String {
        self.url(self.visit.target())
    }

    pub fn link(&self, path: &str, text: &str) -> Markup {
        html! { a href=(self.url(path)) { (text) } }
    }

    /// A page with the tenant's navigation.
    pub fn page(&self, title: impl Into<String>, body: Markup) -> Page {
        self.visit.page(title, body).within(navigation::of(self))
    }

    pub fn form(&self, path: &str, fields: Markup) -> Markup {
        self.signed_in.form(&self.url(path), fields)
    }

    /// A row of filters, sent by GET.
    pub fn search_form(&self, path: &str, fields: Markup) -> Markup {
        let club = (self.tenant().kind == TenantKind::Club).then(|| ui::hidden("club", &self.tenant().slug));
        self.visit.search_form(path, html! { (club.unwrap_or_default()) (fields) })
    }

    /// Goes to a page, which then shows `notice` once, unless that is empty.
    pub fn redirect(&self, path: &str, notice: &str) -> Response {
        self.visit.redirect(&self.url(path), notice)
    }

    /// Makes a change at once, as this admin.
    pub async fn apply(&self, change: &dyn Planner) -> shared::Result<Committed> {
        self.visit.apply(&self.principal, change).await
    }
}

impl<S: Sync> FromRequestParts<S> for SignedIn {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Self::of(Visit::from_request_parts(parts, state).await?).await
    }
}

/// For pages that serve both kinds of tenant, each under its own first path segment.
impl<S: Sync> FromRequestParts<S> for TenantAdmin {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let visit = Visit::from_request_parts(parts, state).await?;
        let other_home = if visit.organisation.is_some() { "/dashboard" } else { "/admin" };
        if visit.uri.path().starts_with(other_home) { Err(Failure::no_such_page()) } else { Self::of(visit).await }
    }
}

impl<S: Sync> FromRequestParts<S> for ClubAdmin {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let visit = Visit::from_request_parts(parts, state).await?;
        if visit.organisation.is_some() { Err(Failure::no_such_page()) } else { TenantAdmin::of(visit).await.map(Self) }
    }
}

impl<S: Sync> FromRequestParts<S> for OrganisationAdmin {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let visit = Visit::from_request_parts(parts, state).await?;
        if visit.organisation.is_none() { Err(Failure::no_such_page()) } else { TenantAdmin::of(visit).await.map(Self) }
    }
}

impl Deref for TenantAdmin {
    type Target = SignedIn;

    fn deref(&self) -> &SignedIn {
        &self.signed_in
    }
}

impl Deref for ClubAdmin {
    type Target = TenantAdmin;

    fn deref(&self) -> &TenantAdmin {
        &self.0
    }
}

impl Deref for OrganisationAdmin {
    type Target = TenantAdmin;

    fn deref(&self) -> &TenantAdmin {
        &self.0
    }
}

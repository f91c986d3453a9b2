//! One request from a browser: where it arrived, and its cookies.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use cookie::{Cookie, SameSite};
use jiff::SignedDuration;
use maud::Markup;
use shared::Error;
use shared::base::secret::Digest;
use shared::engine::principal::Principal;
use shared::engine::tenant::Tenant;
use shared::identity::accounts::session::BrowserSession;
use shared::identity::links::{self, Grants};
use shared::platform::http::Arrival;
use shared::platform::store::Stored;
use tokio::sync::OnceCell;
use url::form_urlencoded;

use super::forms::{Redraw, Submission};
use super::{Failure, Page, Result};
use crate::Site;

pub(crate) const SESSION_COOKIE: &str = "session";
pub(super) const NOTICE_COOKIE: &str = "notice";
const NOTICE_LIFETIME: SignedDuration = SignedDuration::from_mins(1);
/// Keeps the cookie under 4 KB in any script.
const NOTICE_CHARACTERS: usize = 300;

/// The extractor for a page that needs no sign-in.
#[derive(Clone)]
pub struct Visit {
    pub site: Site,
    pub arrival: Arrival,
    /// `None` on the main address.
    pub organisation: Option<Stored<Tenant>>,
    pub uri: Uri,
    pub(super) method: Method,
    pub(super) headers: HeaderMap,
    /// The form that a POST sent.
    pub(super) submission: Option<Arc<Submission>>,
    /// Set while a page is drawn again for one of its forms.
    pub(super) redraw: Option<Arc<Redraw>>,
    pub(super) known: Arc<Known>,
}

/// Read once for a form's pickers, its check and its handler.
#[derive(Default)]
pub(super) struct Known {
    pub session: OnceCell<Option<BrowserSession>>,
    pub clubs: OnceCell<Vec<Principal>>,
}

impl<S: Sync> FromRequestParts<S> for Visit {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        Ok(parts.extensions.get().cloned().ok_or_else(|| Error::internal("a page is served outside the shell"))?)
    }
}

impl Visit {
    /// A narrow page without navigation.
    pub fn page(&self, title: impl Into<String>, body: Markup) -> Page {
        Page::public(title, body).on(self)
    }

    /// Goes to a page, which then shows `notice` once, unless that is empty.
    pub fn redirect(&self, to: &str, notice: &str) -> Response {
        let mut response = Redirect::to(to).into_response();
        if !notice.is_empty() {
            let notice: String = notice.chars().take(NOTICE_CHARACTERS).collect();
            response.headers_mut().extend(self.set_cookie(NOTICE_COOKIE, &encoded(&notice), NOTICE_LIFETIME));
        }
        response
    }

    /// What a mailed link says, and its holder. Pages for members take a [`super::Holder`].
    pub async fn open_link<L: Grants>(&self, token: &str) -> shared::Result<(L, Principal)> {
        links::open(&self.site.app, &self.site.services.signer, token).await
    }

    /// The path and query.
    pub fn target(&self) -> &str {
        self.uri.path_and_query().map_or("/", |target| target.as_str())
    }

    /// This page, or the one that this form came from.
    pub(super) fn way_back(&self) -> &str {
        self.submission.as_ref().map_or(self.target(), |submission| submission.page().unwrap_or(self.home()))
    }

    /// Where a signed-in admin starts on this host.
    pub fn home(&self) -> &'static str {
        if self.organisation.is_some() { "/admin" } else { "/dashboard" }
    }

    pub fn parameter(&self, name: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.uri.query()?.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
    }

    pub(super) fn flash(&self) -> Option<String> {
        let encoded = self.cookie(NOTICE_COOKIE)?;
        form_urlencoded::parse(encoded.as_bytes()).next().map(|(notice, _)| notice.into_owned())
    }

    pub(crate) fn cookie(&self, name: &str) -> Option<String> {
        let name = self.cookie_name(name);
        let lines = self.headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
        let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
        cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
    }

    /// A lifetime of zero removes the cookie.
    pub(crate) fn set_cookie(&self, name: &str, value: &str, lifetime: SignedDuration) -> HeaderMap {
        let cookie = (Cookie::build((self.cookie_name(name), value)).path("/").http_only(true))
            .same_site(SameSite::Lax)
            .secure(self.site.app.config.is_https())
            .max_age(cookie::time::Duration::seconds(lifetime.as_secs()));
        HeaderValue::try_from(cookie.to_string()).into_iter().map(|line| (header::SET_COOKIE, line)).collect()
    }

    /// `__Host-` keeps a sibling subdomain from setting it. Local servers share a host's cookies, so theirs name the port.
    pub(super) fn cookie_name(&self, name: &str) -> String {
        match self.arrival.host.rsplit_once(':') {
            _ if self.site.app.config.is_https() => format!("__Host-{name}"),
            Some((_, port)) => format!("{name}-{port}"),
            None => name.to_owned(),
        }
    }

    /// Only a page of this session can know it, and it does not give the session away.
    pub(super) fn csrf_token(&self) -> Option<Digest> {
        self.cookie(SESSION_COOKIE).map(|session| Digest::of(format!("form {session}")))
    }

    /// Browsers say where a form came from. A request that does not say is no browser's, so it borrows nobody's cookies.
    pub(super) fn refuse_other_sites(&self) -> Result<()> {
        let text = |name| self.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let ours = match (text("sec-fetch-site"), text("origin")) {
            (Some(site), _) => matches!(site, "same-origin" | "none"),
            (None, Some(origin)) => origin.split_once("://").is_some_and(|(_, host)| host == self.arrival.host),
            (None, None) => true,
        };
        if ours || self.method.is_safe() {
            return Ok(());
        }
        Err(Error::forbidden("This form came from another site, so nothing was changed.").into())
    }
}

pub(super) fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

/// Browsers read `//host` and `/\host` as other sites, and skip tabs and line breaks on the way.
pub fn is_own_path(target: &str) -> bool {
    let rest = target.strip_prefix('/').filter(|rest| !rest.starts_with(['/', '\\']));
    rest.is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_graphic()))
}

/// Sets parameters on a path that may have some already. An empty value removes its parameter.
pub fn with_query(target: &str, parameters: &[(&str, &str)]) -> String {
    let (target, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let kept =
        form_urlencoded::parse(query.as_bytes()).filter(|(key, _)| parameters.iter().all(|(name, _)| name != key));
    let added = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).extend_pairs(added).finish();
    if query.is_empty() { format!("{path}{fragment}") } else { format!("{path}?{query}{fragment}") }
}

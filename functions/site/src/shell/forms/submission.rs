//! A form that has been sent, and the changes that are made for it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, Uri};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::future::BoxFuture;
use serde_json::Value;
use shared::base::secret::Digest;
use shared::engine::action::{About, Reader};
use shared::engine::pipeline;
use shared::engine::pipeline::{Committed, Plan, Planner};
use shared::engine::principal::Principal;
use shared::engine::tenant::Tenant;
use shared::{Error, Result};

use super::fields::{CONFIRM_FIELD, Posted};
use super::redraw::{Cause, Redraw};
use super::ticket::Ticket;
use crate::shell::Visit;
use crate::shell::picker::Offer;

pub struct Submission {
    pub(super) posted: Posted,
    /// Only a script's request has none.
    pub(super) ticket: Option<Ticket>,
    pub(super) offers: Vec<Offer>,
    pub(super) pages: Next,
    /// The tenant's revision at which the form was found to be current.
    pub(super) checked_at: OnceLock<u64>,
    pub(super) changes_made: AtomicUsize,
}

impl Submission {
    pub fn page(&self) -> Option<&str> {
        self.ticket.as_ref()?.page.as_deref()
    }

    /// Whether it has a page, and something on it that can go out of date.
    pub(super) fn has_controls(&self) -> bool {
        self.ticket.as_ref().is_some_and(|ticket| ticket.page.is_some() && ticket.shown.is_some())
    }

    /// The same for every sending of one form with the same values, even by way of two previews.
    pub(super) fn identity(&self, visit: &Visit) -> Result<Vec<u8>> {
        let Posted { fields, file, .. } = &self.posted;
        let mut values = Vec::from_iter(fields.of_page());
        values.sort_by_key(|(name, _)| *name);
        let file = file.as_ref().map(|file| (&file.name, Digest::of(&file.bytes)));
        let nonce = self.ticket.as_ref().map(|ticket| &ticket.nonce);
        Ok(serde_json::to_vec(&(nonce, visit.target(), values, file, fields.get(CONFIRM_FIELD).is_some()))?)
    }

    /// Has the form's page drawn again.
    pub(super) async fn redraw(&self, visit: &Visit, cause: Cause) -> Result<(Arc<Redraw>, Response)> {
        let uri: Uri = (self.page().and_then(|page| page.parse().ok()))
            .ok_or_else(|| Error::invalid("This form is damaged. Reload its page."))?;
        let mut again = Visit { uri: uri.clone(), method: Method::GET, submission: None, ..visit.clone() };
        // Only until the handler runs does what was read of the tenant still hold.
        if !matches!(cause, Cause::Check) || self.checked_at.get().is_some() {
            again.known = Arc::default();
            again.organisation = Tenant::organisation_at(&visit.site.app, &visit.arrival.host).await?;
        }
        let redraw = Redraw::new(self.ticket.clone(), self.posted.fields.clone(), self.offers.clone(), cause);
        let redraw = Arc::new(redraw);
        let mut request = Request::new(Body::empty());
        (*request.uri_mut(), *request.headers_mut()) = (uri, visit.headers.clone());
        again.redraw = Some(redraw.clone());
        request.extensions_mut().insert(again);
        Ok((redraw, self.pages.clone().run(request).await))
    }
}

impl Visit {
    /// Makes the change that this form asks for, once, and only if the form is still current as it commits.
    pub async fn apply(&self, principal: &Principal, change: &dyn Planner) -> Result<Committed> {
        let app = &self.site.app;
        let submission = self.submission()?;
        if submission.ticket.is_none() {
            return pipeline::apply(app, principal, change).await;
        }
        let made = submission.changes_made.load(Ordering::Relaxed);
        let once = Digest::of([made.to_string().into_bytes(), submission.identity(self)?].concat());
        let committed = pipeline::apply_once(app, principal, &WhileCurrent { visit: self, change }, &once).await?;
        submission.changes_made.fetch_add(1, Ordering::Relaxed);
        Ok(committed)
    }

    pub(super) fn submission(&self) -> Result<&Submission> {
        self.submission.as_deref().ok_or_else(|| Error::internal("a form is read outside a POST"))
    }
}

/// A commit fails if the tenant has changed since its plan was made, so a check within the plan leaves no gap.
pub(super) struct WhileCurrent<'a> {
    pub visit: &'a Visit,
    pub change: &'a dyn Planner,
}

impl Planner for WhileCurrent<'_> {
    fn about(&self) -> About {
        self.change.about()
    }

    fn fill<'a>(&'a self, club: &'a Reader, plan: &'a mut Plan) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async move {
            let submission = self.visit.submission()?;
            let has_moved = submission.checked_at.get().is_some_and(|&at| at != club.tenant().state.revision);
            if has_moved && submission.changes_made.load(Ordering::Relaxed) == 0 {
                submission.redraw(self.visit, Cause::Check).await?.0.refusal().map_or(Ok(()), Err)?;
            }
            self.change.fill(club, plan).await
        })
    }
}

//! What happens around the handler of every form.

use std::sync::Arc;

use axum::extract::Request;
use axum::http::{Method, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use shared::Error;
use shared::base::error::Kind;
use shared::engine::receipt::{Arrived, Once};
use tracing::Instrument;

use super::Submission;
use super::answer::Answer;
use super::fields::{Fields, Posted, RETURN_FIELD, TICKET_FIELD};
use super::redraw::{Cause, Redraw};
use super::ticket::Ticket;
use crate::shell::picker::{self, Offer};
use crate::shell::{Failure, Result, Visit, failure, is_own_path};

const ALREADY_DONE: &str = "That is already done. Nothing more was changed.";

/// On a handler's response, unless the form did what it was for.
#[derive(Clone)]
pub enum Outcome {
    Refused(Error),
    /// It leads to a preview, or to the sign-in.
    Unfinished,
}

pub async fn serve(visit: Visit, request: Request, pages: Next) -> Result<Response> {
    if visit.method != Method::POST {
        return search(visit, request, pages).await;
    }
    let (mut posted, mut request) = Posted::read(request).await;
    let ticket = posted.fields.get(TICKET_FIELD).and_then(Ticket::parse);
    let mut offers = Vec::new();
    if ticket.is_some() {
        visit.refuse_other_sites()?;
        offers = picker::resolve(&visit, &mut posted.fields).await?;
    }
    let (checked_at, changes_made) = Default::default();
    let submission = Arc::new(Submission { posted, ticket, offers, pages, checked_at, changes_made });
    let visit = Visit { submission: Some(submission.clone()), ..visit };
    request.extensions_mut().insert(visit.clone());
    if submission.ticket.is_none() {
        return Ok(submission.pages.clone().run(request).await);
    }
    if let Some(fault) = submission.posted.fault.clone() {
        return refuse(&visit, fault.clone(), Failure::from(fault).into_response()).await;
    }
    if submission.posted.fields.get(RETURN_FIELD).is_some() || submission.offers.iter().any(Offer::is_open) {
        let (redraw, page) = submission.redraw(&visit, Cause::Return).await?;
        return Ok(shown(&redraw, page));
    }
    // A second tap cuts the first one's connection, and that must not stop its work halfway.
    tokio::spawn(once(visit, request).in_current_span()).await.map_err(Error::internal)?
}

/// Any other request. A row of filters may hold a picker.
async fn search(mut visit: Visit, mut request: Request, pages: Next) -> Result<Response> {
    let mut fields = Fields::parse(visit.uri.query().unwrap_or_default().as_bytes());
    let offers = picker::resolve(&visit, &mut fields).await?;
    if offers.iter().any(Offer::is_open) {
        visit.redraw = Some(Arc::new(Redraw::new(None, fields, offers, Cause::Return)));
    } else if !offers.is_empty() && is_own_path(visit.uri.path()) {
        return Ok(Redirect::to(&format!("{}?{}", visit.uri.path(), fields.encoded())).into_response());
    }
    request.extensions_mut().insert(visit);
    Ok(pages.run(request).await)
}

async fn once(visit: Visit, request: Request) -> Result<Response> {
    let once = Once::new(&visit.site.app, &visit.submission()?.identity(&visit)?)?;
    match once.arrive().await {
        Ok(Arrived::First) => {}
        Ok(Arrived::Again(answer)) => {
            let answer = answer.and_then(|answer| serde_json::from_slice::<Answer>(&answer).ok());
            return match answer.and_then(|answer| answer.again(&visit)) {
                Some(response) => Ok(response),
                None => already_done(&visit).await,
            };
        }
        Err(error) => return refuse(&visit, error.clone(), Failure::from(error).into_response()).await,
    }
    let response = handle(&visit, request).await.into_response();
    // A receipt that cannot be written is logged, and lapses. It is no reason to give an untrue answer.
    if !is_final(&response) {
        once.release().await.ok();
        return Ok(response);
    }
    let (answer, response) = Answer::of(&visit, response).await?;
    once.keep(serde_json::to_vec(&answer)?).await.ok();
    Ok(response)
}

/// A redirect to another site hands over something that works once, so a repeat needs its own.
fn is_final(response: &Response) -> bool {
    let location = response.headers().get(header::LOCATION).map(|location| location.to_str().unwrap_or_default());
    response.extensions().get::<Outcome>().is_none()
        && response.status().as_u16() < 400
        && location.is_none_or(is_own_path)
}

async fn handle(visit: &Visit, request: Request) -> Result<Response> {
    let submission = visit.submission()?;
    if submission.has_controls() {
        let (redraw, page) = submission.redraw(visit, Cause::Check).await?;
        if redraw.refusal().is_some() {
            return Ok(shown(&redraw, page));
        }
        redraw.revision.get().map(|&revision| submission.checked_at.set(revision));
    }
    let response = submission.pages.clone().run(request).await;
    match response.extensions().get().cloned() {
        Some(Outcome::Refused(error)) if error.kind == Kind::TokenUsed => already_done(visit).await,
        Some(Outcome::Refused(error)) => refuse(visit, error, response).await,
        _ => Ok(response),
    }
}

/// The form's page with the reason, or else `plainly`.
async fn refuse(visit: &Visit, error: Error, plainly: Response) -> Result<Response> {
    Ok(match visit.submission()?.redraw(visit, Cause::Refusal(error)).await {
        Ok((redraw, page)) if page.status().is_success() && redraw.is_explained() => shown(&redraw, page),
        _ => plainly,
    })
}

fn shown(redraw: &Redraw, mut page: Response) -> Response {
    match redraw.refusal().filter(|_| page.status().is_success()) {
        Some(error) if redraw.is_explained() => failure::mark(&mut page, &error),
        Some(error) => page = Failure::from(error).into_response(),
        None => {}
    }
    page.extensions_mut().get_or_insert(Outcome::Unfinished);
    page
}

/// What was done may have been to delete the very page.
async fn already_done(visit: &Visit) -> Result<Response> {
    let submission = visit.submission()?;
    let stands = submission.redraw(visit, Cause::Return).await.is_ok_and(|(_, page)| page.status().is_success());
    let home = crate::shell::with_query(visit.home(), &[("club", &visit.parameter("club").unwrap_or_default())]);
    Ok(visit.redirect(submission.page().filter(|_| stands).unwrap_or(&home), ALREADY_DONE))
}

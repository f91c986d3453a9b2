//! The answer to a form, as it is kept for the same form sent again.

use axum::body::{Body, to_bytes};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use cookie::Cookie;
use serde::{Deserialize, Serialize};
use shared::{Error, Result};

use crate::shell::visit::{NOTICE_COOKIE, SESSION_COOKIE};
use crate::shell::{Visit, visit};

const REPEATED: &str = " It was sent twice, and done once.";

#[derive(Serialize, Deserialize)]
pub struct Answer {
    status: u16,
    headers: Vec<(String, String)>,
    body: String,
    /// The session that sent the form.
    session: Option<String>,
}

impl Answer {
    /// Also gives the response back.
    pub async fn of(visit: &Visit, response: Response) -> Result<(Self, Response)> {
        let (parts, body) = response.into_parts();
        let body = to_bytes(body, usize::MAX).await.map_err(Error::internal)?;
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let answer = Self {
            status: parts.status.as_u16(),
            headers: parts.headers.iter().map(|(name, value)| (name.to_string(), text(value.as_bytes()))).collect(),
            body: text(&body),
            session: visit.cookie(SESSION_COOKIE),
        };
        Ok((answer, Response::from_parts(parts, Body::from(body))))
    }

    /// `None` for a browser that has since signed out, or in as someone else.
    pub fn again(self, visit: &Visit) -> Option<Response> {
        let session = visit.cookie(SESSION_COOKIE);
        let mut is_same_session = session == self.session;
        let mut response = Response::new(Body::from(self.body));
        *response.status_mut() = StatusCode::from_u16(self.status).ok()?;
        for (name, mut value) in self.headers {
            if let Some(mut cookie) = Cookie::parse(value.clone()).ok().filter(|_| name == header::SET_COOKIE.as_str())
            {
                if cookie.name() == visit.cookie_name(SESSION_COOKIE) {
                    is_same_session |= cookie.value() == session.as_deref().unwrap_or_default();
                } else if cookie.name() == visit.cookie_name(NOTICE_COOKIE) && !cookie.value().is_empty() {
                    cookie.set_value(format!("{}{}", cookie.value(), visit::encoded(REPEATED)));
                    value = cookie.to_string();
                }
            }
            response.headers_mut().append(HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?);
        }
        is_same_session.then_some(response)
    }
}

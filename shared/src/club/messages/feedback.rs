//! Bounces and complaints, from the events that SES publishes.

use std::collections::HashMap;

use serde::Deserialize;

use super::opt_outs::{OptOut, Stop};
use super::record::{Batch, Reason};
use super::{MailStanding, Status};
use crate::platform::retry::retry;
use crate::{App, Result};

/// SES did not send the mail, because of an earlier bounce or complaint that may have been any club's, or
/// because its own validation doubts the address.
const SUPPRESSED: [&str; 2] = ["OnAccountSuppressionList", "EmailValidationSuppressed"];

#[derive(Deserialize)]
pub struct SesEvent {
    mail: SentMail,
    bounce: Option<Bounce>,
    complaint: Option<Complaint>,
}

#[derive(Deserialize)]
struct SentMail {
    #[serde(default)]
    tags: HashMap<String, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bounce {
    bounce_type: String,
    bounce_sub_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Complaint {
    complaint_feedback_type: Option<String>,
    complaint_sub_type: Option<String>,
}

impl SesEvent {
    /// Marks the copy, stops further mail to its address, and counts it against the club, all once however
    /// often the event comes. Mail that no club sent, such as a password reset, has no tags and is passed over.
    pub async fn record(&self, app: &App) -> Result<()> {
        let (Some((tenant, batch, position)), Some((status, reason, stop))) = (self.copy(), self.meaning()) else {
            return Ok(());
        };
        let records = app.store.partition(tenant);
        let now = app.clock.now();
        retry(|| async {
            let (stored, (before, mut standing)) =
                tokio::try_join!(records.get::<Batch>(&batch), MailStanding::read(&records))?;
            let Some(stored) = stored else { return Ok(Some(())) };
            let mut batch = stored.value.clone();
            let Some(copy) = batch.copies.get_mut(position) else { return Ok(Some(())) };
            if matches!(copy.reason, Some(Reason::Bounced | Reason::Complained)) {
                return Ok(Some(()));
            }
            copy.end(status, Some(reason.clone()));
            let address = copy.address.clone();
            let mut writes = vec![records.save(Some(&stored), &batch)?];
            if let Some((address, stop)) = address.zip(stop) {
                *(if stop == Stop::Bounce { &mut standing.bounces } else { &mut standing.complaints }) += 1;
                standing.pause_if_harmful(now);
                writes.push(records.save(before.as_ref(), &standing)?);
                writes.push(records.overwrite(&OptOut { address, stop, at: now })?);
            }
            Ok(app.store.commit(&writes).await?.is_done().then_some(()))
        })
        .await
    }

    /// The tenant, the batch's id and the position in it.
    fn copy(&self) -> Option<(&str, String, usize)> {
        let tag = |name: &str| self.mail.tags.get(name)?.first().filter(|value| !value.is_empty());
        let batch = Batch::id_of(tag("message")?, tag("batch")?.parse().ok()?);
        Some((tag("tenant")?, batch, tag("copy")?.parse().ok()?))
    }

    fn meaning(&self) -> Option<(Status, Reason, Option<Stop>)> {
        match (&self.bounce, &self.complaint) {
            (Some(Bounce { bounce_sub_type: Some(cause), .. }), _)
            | (_, Some(Complaint { complaint_sub_type: Some(cause), .. }))
                if SUPPRESSED.contains(&cause.as_str()) =>
            {
                Some((Status::Failed, Reason::Refused(cause.clone()), None))
            }
            (Some(bounce), _) if bounce.bounce_type == "Permanent" => {
                Some((Status::Bounced, Reason::Bounced, Some(Stop::Bounce)))
            }
            (Some(_), _) => Some((Status::Bounced, Reason::BouncedForNow, None)),
            (_, Some(complaint)) if complaint.complaint_feedback_type.as_deref() != Some("not-spam") => {
                Some((Status::Sent, Reason::Complained, Some(Stop::Complaint)))
            }
            _ => None,
        }
    }
}

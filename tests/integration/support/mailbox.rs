//! Catches mail and texts.

use std::collections::VecDeque;
use std::sync::Mutex;

use async_trait::async_trait;
use shared::platform::mail::{Mail, Mailer};
use shared::platform::services::Handover;
use shared::platform::texts::Texter;

#[derive(Default)]
pub struct Mailbox {
    sent: Mutex<Vec<Mail>>,
    outcomes: Mutex<VecDeque<Handover>>,
    rate: Mutex<Option<u32>>,
}

impl Mailbox {
    /// What has left since the last call. A text is a mail to a phone number, with no subject.
    pub fn take(&self) -> Vec<Mail> {
        std::mem::take(&mut self.sent.lock().unwrap())
    }

    /// How the next handovers end. A message whose outcome is unknown does leave.
    pub fn answer_next(&self, outcomes: impl IntoIterator<Item = Handover>) {
        self.outcomes.lock().unwrap().extend(outcomes);
    }

    pub fn limit_rate(&self, mails_a_second: u32) {
        *self.rate.lock().unwrap() = Some(mails_a_second);
    }
}

#[async_trait]
impl Mailer for Mailbox {
    async fn send(&self, mail: &Mail) -> Handover {
        let outcome = self.outcomes.lock().unwrap().pop_front().unwrap_or(Handover::Accepted);
        if matches!(outcome, Handover::Accepted | Handover::Unknown) {
            self.sent.lock().unwrap().push(mail.clone());
        }
        outcome
    }

    async fn per_second(&self) -> Option<u32> {
        *self.rate.lock().unwrap()
    }
}

#[async_trait]
impl Texter for Mailbox {
    async fn send(&self, phone: &str, body: &str) -> Handover {
        Mailer::send(self, &Mail { to: phone.to_owned(), body: body.to_owned(), ..Mail::default() }).await
    }
}

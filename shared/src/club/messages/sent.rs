//! Messages as an admin reads them: one for all its copies.

use std::collections::HashMap;

use super::messages_list::{Delivery, MessagesList};
use super::record::Batch;
use crate::Result;
use crate::engine::action::{Paged, Reader};
use crate::platform::store::Record;

pub struct Sent {
    /// Its first copy, which stands for them all.
    pub first: Delivery,
    pub subject: String,
    pub body: String,
    pub copies: usize,
}

impl MessagesList {
    /// A page of the messages in its window, or the one that it names. It reads one batch of each.
    pub async fn whole_messages(&self, club: &Reader) -> Result<(Paged, Vec<Sent>)> {
        let (roster, (_, mailings)) = tokio::try_join!(club.roster(), self.mailings(club))?;
        let (page, mailings) = self.page.of(mailings);
        let ids = Vec::from_iter(mailings.iter().map(|mailing| Batch::id_of(&mailing.id, 0)));
        let batches = club.get_many::<Batch>(&ids).await?;
        let batches: HashMap<_, _> = batches.iter().map(|batch| (batch.id(), batch)).collect();
        let sent = mailings.iter().zip(&ids).filter_map(|(mailing, id)| {
            let copy = batches.get(id)?.copies.first()?;
            Some(Sent {
                first: Delivery::of(mailing, copy, club, roster),
                subject: copy.recall(&mailing.message.subject, club, roster),
                body: copy.recall(&mailing.message.body, club, roster),
                copies: mailing.batches.iter().sum(),
            })
        });
        Ok((page, sent.collect()))
    }
}

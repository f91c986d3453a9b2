//! Refunding a gift, and deleting one that was entered by mistake. Like [`super::changes`], these are for the site only.

use jiff::civil::Date;

use super::{
    AsImported, Batch, Club, Contact, DeletedDonation, Donation, DonationState, Marks, Refund, find, find_if_given,
};
use crate::base::id::DonationId;
use crate::base::{currency, text};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub struct RecordRefund {
    pub donation: DonationId,
    pub amount_cents: i64,
    pub date: Date,
}

impl Change for RecordRefund {
    const ABOUT: About = About::new("donation_refund", "Record a refund", Risk::ChangesData, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let (mut batch, before) =
            tokio::try_join!(Batch::start(organisation), find::<Donation>(organisation, &self.donation))?;
        let mut gift = before.gift.clone();
        if !(organisation.zone().to_datetime(gift.created_at).date()..=organisation.today()).contains(&self.date) {
            return Err(Error::invalid("A refund's date lies between the gift's and today.").at("refunded_on"));
        }
        let noon = organisation.zone().to_timestamp(self.date.at(12, 0, 0, 0))?;
        let refunded_at = Some(noon.min(organisation.now()).max(gift.created_at));
        gift.refund(Refund { refunded_at, amount_cents: self.amount_cents, external_id: None })?;
        plan.summary(format!("Record a refund of {}", currency::format(self.amount_cents, &gift.currency)));
        plan.relies_on(&before.id);
        batch.save_donation(plan, Some(&before), None, gift)?;
        batch.finish(plan).await?;
        Ok(Donation::path(&before.id))
    }
}

pub struct RemoveRefund {
    pub donation: DonationId,
    /// Its place among the gift's refunds, and its amount, in case that list has changed.
    pub place: usize,
    pub amount_cents: i64,
}

impl Change for RemoveRefund {
    const ABOUT: About =
        About::new("donation_refund_remove", "Remove a refund", Risk::ChangesData, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let (mut batch, before) =
            tokio::try_join!(Batch::start(organisation), find::<Donation>(organisation, &self.donation))?;
        let mut gift = before.gift.clone();
        if gift.refunds.get(self.place).is_none_or(|refund| refund.amount_cents != self.amount_cents) {
            return Err(Error::blocked("That refund is no longer on record."));
        }
        gift.refunds.remove(self.place);
        if gift.state == DonationState::Refunded {
            gift.state = DonationState::Succeeded;
        }
        plan.summary(format!("Remove a refund of {}", currency::format(self.amount_cents, &gift.currency)));
        plan.relies_on(&before.id);
        batch.save_donation(plan, Some(&before), None, gift)?;
        batch.finish(plan).await?;
        Ok(Donation::path(&before.id))
    }
}

pub struct DeleteDonation {
    pub id: DonationId,
}

impl Change for DeleteDonation {
    const ABOUT: About = About::new("donation_delete", "Delete a donation", Risk::Deletes, Permission::Administer);
    type Output = ();

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<()> {
        let (mut batch, donation) =
            tokio::try_join!(Batch::start(organisation), find::<Donation>(organisation, &self.id))?;
        let gift = &donation.gift;
        let (donor, club) = tokio::try_join!(
            find_if_given::<Contact>(organisation, gift.contact.as_deref()),
            find_if_given::<Club>(organisation, gift.club.as_deref()),
        )?;
        let amount = currency::format(gift.amount_cents, &gift.currency);
        let date = organisation.local(gift.created_at);
        plan.summary(format!("Delete a donation of {amount}"));
        plan.note(format!("Given {date} by {}", donor.as_ref().map_or("an anonymous donor", |donor| donor.label())));
        if !gift.refunds.is_empty() {
            plan.note(format!("Also deletes its {}", text::count(gift.refunds.len(), "refund")));
        }
        plan.note("It leaves every list and total, and importing its file again will not bring it back");
        let marks =
            Marks::of(donor.as_ref().map(|donor| &donor.details), club.as_ref().map(|club| &*club.details.name));
        let imported = donation.imported.clone().unwrap_or_else(|| AsImported::of(gift, marks));
        plan.save(None, &DeletedDonation { id: donation.id.clone(), imported })?;
        batch.delete_donation(plan, &donation)?;
        batch.finish(plan).await
    }
}

//! A donation's refunds, and deleting it.

use axum::extract::Path;
use axum::response::Response;
use jiff::civil::Date;
use maud::{Markup, html};
use serde::Deserialize;
use shared::base::currency;
use shared::base::id::DonationId;
use shared::supporter::corrections::{DeleteDonation, RecordRefund, RemoveRefund};
use shared::supporter::{Donation, find};

use super::parts;
use crate::shell::{Form, NoFields, OrganisationAdmin, Result, ui};

#[derive(Deserialize)]
pub struct NewRefund {
    #[serde(default)]
    refund: String,
    refunded_on: Option<Date>,
}

#[derive(Deserialize)]
pub struct OneRefund {
    place: usize,
    cents: i64,
}

pub fn refunds(admin: &OrganisationAdmin, Donation { id, gift, .. }: &Donation) -> Markup {
    let path = format!("{}/refunds", Donation::path(id));
    let rows = gift.refunds.iter().enumerate().map(|(place, refund)| {
        let remove = html! {
            (ui::hidden("place", &place.to_string()))
            (ui::hidden("cents", &refund.amount_cents.to_string()))
            (ui::button("Remove").quiet().small())
        };
        let date = refund.refunded_at.map(|time| ui::date(admin.reader.zone().to_datetime(time).date()));
        [
            date.unwrap_or_else(|| html! { span.muted { "Not known" } }),
            html! { (currency::format(refund.amount_cents, &gift.currency)) },
            admin.form(&format!("{path}/remove"), remove),
        ]
    });
    let kept = currency::format(gift.kept_cents(), &gift.currency);
    let fields = html! {
        div.row {
            (ui::field("Amount refunded", "refund").kind("decimal").required().hint(format!("Up to {kept}. This moves no money.")))
            (ui::field("Refunded on", "refunded_on").kind("date").hint("Today, if you leave it empty."))
        }
        div.actions { (ui::button("Record the refund").quiet()) }
    };
    let body = html! {
        (ui::table(&["Date", "Amount", ""], rows).numeric(&[1]).empty("No refunds on record."))
        @if gift.kept_cents() > 0 { (admin.form(&path, fields)) }
    };
    ui::card("Refunds", body)
}

pub fn delete_button(admin: &OrganisationAdmin, id: &str) -> Markup {
    admin.form(&format!("{}/delete", Donation::path(id)), html! { (ui::button("Delete").quiet().danger()) })
}

pub async fn refund(admin: OrganisationAdmin, Path(id): Path<DonationId>, form: Form<NewRefund>) -> Result<Response> {
    let donation = find::<Donation>(&admin.reader, &id).await?;
    let amount_cents = parts::minor_units("refund", &form.refund, &donation.gift.currency)?;
    let date = form.refunded_on.unwrap_or(admin.reader.today());
    Ok(parts::saved(&admin, &RecordRefund { donation: id, amount_cents, date }).await?)
}

pub async fn remove_refund(
    admin: OrganisationAdmin,
    Path(id): Path<DonationId>,
    form: Form<OneRefund>,
) -> Result<Response> {
    Ok(parts::saved(&admin, &RemoveRefund { donation: id, place: form.place, amount_cents: form.cents }).await?)
}

pub async fn delete(admin: OrganisationAdmin, Path(id): Path<DonationId>, form: Form<NoFields>) -> Result<Response> {
    admin.confirm_then(&form, &DeleteDonation { id }, "/admin/donations", "Deleted.").await
}

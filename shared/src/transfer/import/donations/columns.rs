//! The headings of lists of donations. Any other column, such as a card's, is dropped.

use crate::transfer::import::column::Verdict;
use crate::transfer::import::mapping::Field::*;
use crate::transfer::import::mapping::Part::{Email, FirstName, LastName, Name, Phone};
use crate::transfer::import::mapping::{Meaning, OWN_EXPORT, SPREADSHEET, Source, Vocabulary};

pub(super) const STRIPE: Source =
    Source::new("stripe", "Stripe", &["id createddateutc", "id createdutc", "id amountrefunded customeremail"]);
pub(super) const PAYPAL: Source = Source::new("paypal", "PayPal", &["gross transactionid"]).with_idioms(&[
    ("type", Kind),
    ("balanceimpact", Direction),
    ("gross", Amount),
]);
pub(super) const JUST_GIVING: Source = Source::new("justgiving", "JustGiving", &["donationref donoruserid"]);
const DONORBOX: Source = Source::new("donorbox", "Donorbox", &["donatedat"]);

pub(in crate::transfer::import) static VOCABULARY: Vocabulary = Vocabulary {
    meanings: MEANINGS,
    sources: &[OWN_EXPORT, STRIPE, PAYPAL, JUST_GIVING, DONORBOX, SPREADSHEET],
    by_pattern: |key| {
        let currency = key.strip_prefix("amount")?.to_uppercase();
        iso_currency::Currency::from_code(&currency).map(|_| (Amount, usize::MAX))
    },
    leftover: |_| Ignore,
    judge: |_, _| Verdict::Stands,
    needs: &[&[Date], &[Amount]],
    shown: &["Donor"],
};

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    Meaning(Ignore, "Ignore", "fee net"),
    Meaning(Date, "Date", "donationdate donatedat createddateutc createdutc dateutc giftdate date createdat created \
        datedonated received datereceived datum"),
    Meaning(Time, "Time", "time"),
    Meaning(Zone, "Time zone", "timezone"),
    Meaning(Amount, "Amount", "donationamount giftamount amount gross donation gift sum total value betrag"),
    Meaning(Refunded, "Amount refunded", "amountrefunded refundedamount"),
    Meaning(Currency, "Currency", "currency currencycode donationcurrency"),
    Meaning(Status, "Status", "status paymentstatus donationstatus"),
    Meaning(Person(Name), "Donor name", "donorname donor name fullname customername supporter"),
    Meaning(Person(FirstName), "Donor first name", "donorfirstname firstname"),
    Meaning(Person(LastName), "Donor last name", "donorlastname lastname surname"),
    Meaning(Person(Email), "Donor email", "donoremail customeremail fromemailaddress email emailaddress"),
    Meaning(Person(Phone), "Donor phone", "donorphone customerphone phone contactphonenumber"),
    Meaning(DonorId, "Donor ID", "donoruserid donorid contactid"),
    Meaning(Club, "Club", "club clubname campaign eventname"),
    Meaning(SourceId, "ID in the source", "id donationref donationid transactionid receiptid receiptnumber"),
    Meaning(ChargeId, "Stripe charge ID", "stripechargeid"),
    Meaning(Kind, "Type (PayPal)", ""),
    Meaning(Direction, "Balance impact (PayPal)", ""),
    Meaning(RefersTo, "Refund of (PayPal)", "referencetxnid"),
    Meaning(OwnId, "Club Office ID", "clubofficeid"),
    Meaning(Reference, "Source reference (our export)", "clubofficesourcereference"),
];

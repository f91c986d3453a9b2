//! The columns of lists of donations, in English, German, French and Spanish. Any other, such as a card's, is dropped.

use super::words;
use crate::base::text;
use crate::transfer::import::column::{Column, Verdict};
use crate::transfer::import::mapping::Field::{self, *};
use crate::transfer::import::mapping::Part::{Email, FirstName, LastName, Name, Phone, SecondSurname};
use crate::transfer::import::mapping::{Mapping, Meaning, OWN_EXPORT, SPREADSHEET, Source, Vocabulary, yes_or_no};

pub(super) const STRIPE: Source =
    Source::new("stripe", "Stripe", &["id createddateutc", "id createdutc", "id amountrefunded customeremail"]);
pub(super) const PAYPAL: Source = Source::new(
    "paypal",
    "PayPal",
    &[
        "gross transactionid",
        "brutto transaktionscode",
        "brut numerodetransaction",
        "avantcommission numerodetransaction",
        "bruto iddetransaccion",
        "bruto iddelatransaccion",
    ],
)
.with_idioms(&[("type", Kind), ("typ", Kind), ("tipo", Kind), ("gross", Amount)]);
pub(super) const JUST_GIVING: Source = Source::new("justgiving", "JustGiving", &["donationref donoruserid"]);
const DONORBOX: Source = Source::new("donorbox", "Donorbox", &["donatedat"]);

pub(in crate::transfer::import) static VOCABULARY: Vocabulary = Vocabulary {
    meanings: MEANINGS,
    sources: &[OWN_EXPORT, STRIPE, PAYPAL, JUST_GIVING, DONORBOX, SPREADSHEET],
    by_pattern: |key| {
        let unit = ["amount", "betrag", "montant", "importe"].iter().find_map(|word| key.strip_prefix(word))?;
        let code =
            unit.get(unit.len().checked_sub(3)?..).filter(|_| ["", "in", "en"].contains(&&unit[..unit.len() - 3]))?;
        iso_currency::Currency::from_code(&code.to_uppercase()).map(|_| (Amount, usize::MAX))
    },
    leftover: |_| Ignore,
    judge,
    needs: &[&[Date], &[Amount]],
    shown: &["Donor", "Date", "Amount", "State", "Club"],
};

/// The column without which a provider's file cannot tell a gift from its other rows.
pub(super) fn guard(source: &Source) -> Option<Field> {
    [(&STRIPE, Status), (&PAYPAL, Kind)].into_iter().find(|(guarded, _)| *guarded == source).map(|(_, field)| field)
}

#[rustfmt::skip]
const MEANINGS: &[Meaning] = &[
    Meaning(Ignore, "Ignore", "fee net gebuhr netto frais commission comision tarifa neto toemailaddress \
        empfangeremailadresse cardname convertedcurrency convertedamount convertedamountrefunded"),
    Meaning(Date, "Date", "donationdate donatedat createddateutc createdutc dateutc giftdate date createdat created \
        datedonated received datereceived paymentdate transactiondate spendendatum datum zahlungsdatum buchungsdatum \
        buchungstag datedudon datedepaiement fechadedonacion fechadeladonacion fecha fechadepago"),
    Meaning(Time, "Time", "time donationtime uhrzeit heure hora"),
    Meaning(Zone, "Time zone", "timezone zeitzone fuseauhoraire zonahoraria"),
    Meaning(Amount, "Amount", "donationamount giftamount donationtotal amount gross donation gift sum total value \
        spendenbetrag betrag brutto spende summe montantdudon montant brut avantcommission don somme importe monto \
        bruto cantidad donativo donacion"),
    Meaning(Refunded, "Amount refunded", "amountrefunded refundedamount refundamount refunded refund erstattet \
        erstattung erstatteterbetrag montantrembourse rembourse remboursement importereembolsado reembolsado reembolso"),
    Meaning(RefundDate, "Date refunded", "refundeddateutc refundeddate refunddate daterefunded refundedat erstattetam \
        datederemboursement fechadereembolso"),
    Meaning(Currency, "Currency", "currency currencycode donationcurrency donationcurrencies wahrung waehrung devise \
        monnaie moneda divisa"),
    Meaning(Status, "Status", "status paymentstatus donationstatus zahlungsstatus statut etat estado"),
    Meaning(Mode, "Test or live", "mode livemode testmode istest paymentmode modus modo"),
    Meaning(Captured, "Captured (Stripe)", "captured"),
    Meaning(Dispute, "Dispute status (Stripe)", "disputestatus"),
    Meaning(Person(Name), "Donor name", "donorname donor name fullname customername supporter spender spenderin \
        donateur nom nomcomplet donante nombre nombrecompleto"),
    Meaning(Person(FirstName), "Donor first name", "donorfirstname firstname vorname prenom"),
    Meaning(Person(LastName), "Donor last name", "donorlastname lastname surname nachname familienname nomdefamille \
        apellidos apellido primerapellido"),
    Meaning(Person(SecondSurname), "Donor second surname", "segundoapellido"),
    Meaning(Person(Email), "Donor email", "donoremail customeremail fromemailaddress email emailaddress \
        absenderemailadresse emailadresse mail adresseemaildelexpediteur adresseemail courriel \
        correoelectronicodelremitente correoelectronico correo"),
    Meaning(Person(Phone), "Donor phone", "donorphone customerphone phone contactphonenumber telefon telephone telefono"),
    Meaning(DonorId, "Donor ID", "donoruserid donorid contactid spendernummer"),
    Meaning(Club, "Club", "club clubname campaign appeal eventname kampagne spendenaktion campagne campana"),
    Meaning(SourceId, "ID in the source", "id donationref donationid transactionid receiptid receiptnumber \
        transaktionscode belegnummer numerodetransaction numeroderecu iddetransaccion iddelatransaccion numeroderecibo"),
    Meaning(ChargeId, "Stripe charge ID", "stripechargeid"),
    Meaning(Kind, "Type of transaction", "transactiontype"),
    Meaning(Direction, "Balance impact (PayPal)", "balanceimpact auswirkungaufguthaben impactsurlesolde \
        repercusionesenelsaldo"),
    Meaning(RefersTo, "Refund of (PayPal)", "referencetxnid zugehorigertransaktionscode \
        numerodelatransactiondereference iddereferenciadetrans"),
    Meaning(OwnId, "Club Office ID", "clubofficeid"),
    Meaning(Reference, "Source reference (our export)", "clubofficesourcereference"),
];

const DESCRIPTIONS: &str = "description beschreibung descripcion";

fn judge(column: &Column, mapping: &Mapping) -> Verdict {
    let all = |is_such: fn(&str) -> bool| column.cells.iter().all(|cell| is_such(cell));
    let lacks = |field| !mapping.has(field);
    let by_hint =
        |hints, field, what| if column.hints_at(hints) { Verdict::Is(field) } else { Verdict::MayBe(field, what) };
    if column.field == Mode && !all(|cell| words::is_test(cell).or(yes_or_no(cell)).is_some()) {
        // It says how the gift was paid.
        return Verdict::Is(Ignore);
    }
    if column.is_known {
        return Verdict::Stands;
    }
    let names_kinds = || {
        column.hints_at("type typ tipo kind")
            && column.cells.iter().any(|cell| words::kind(cell, false).is_some_and(|kind| kind != words::Kind::Gift))
    };
    if lacks(Kind) && (*mapping.source == PAYPAL && column.hints_at(DESCRIPTIONS) || names_kinds()) {
        Verdict::Is(Kind)
    } else if lacks(Mode) && all(|cell| words::is_test(cell).is_some()) {
        by_hint("mode env", Mode, "the words test or live")
    } else if lacks(Currency) && column.mostly(words::is_currency) {
        by_hint("currenc wahrung devise moneda divisa", Currency, "currencies")
    } else if lacks(Status) && column.mostly(|cell| words::state(cell).is_some()) {
        by_hint("status state statut estado", Status, "states of payment")
    } else if lacks(Refunded) && column.hints_at("refund erstatt rembours reembols") {
        Verdict::MayBe(Refunded, "what may be refunds")
    } else if lacks(Person(Email)) && column.mostly(|cell| text::email(cell).is_ok()) {
        Verdict::MayBe(Person(Email), "email addresses")
    } else if *mapping.source == SPREADSHEET
        && [Name, FirstName, LastName].map(Person).into_iter().all(lacks)
        && column.mostly(is_like_a_name)
    {
        Verdict::MayBe(Person(Name), "what may be names")
    } else if lacks(Status) && *mapping.source == SPREADSHEET {
        let note = column.find(words::doubts_payment);
        note.map_or(Verdict::Stands, |note| Verdict::MayHold(Status, "states of payment", note.to_owned()))
    } else {
        Verdict::Stands
    }
}

fn is_like_a_name(cell: &str) -> bool {
    let is_word = |word: &str| word.starts_with(char::is_uppercase) && !word.contains(|c: char| c.is_ascii_digit());
    (2..=4).contains(&cell.split_whitespace().count()) && cell.split_whitespace().all(is_word)
}

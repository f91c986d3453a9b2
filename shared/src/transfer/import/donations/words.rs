//! What the words in a list of donations mean, in English, German, French and Spanish.

use iso_currency::Currency;

use crate::base::text;
use crate::formats::sheet;
use crate::supporter::DonationState::{self, Failed, Pending, Refunded, Succeeded};
use crate::transfer::import::vocabulary::has_any_word;

const STATES: [(DonationState, &str); 4] = [
    (
        Succeeded,
        "succeeded successful success paid completed complete accepted received cleared settled renewal publish \
         partiallyrefunded partialrefund abgeschlossen bezahlt erhalten erfolgreich teilweisezuruckgezahlt termine \
         effectue paye recu reussi partiellementrembourse completado completada pagado pagada recibido recibida \
         reembolsadoparcialmente",
    ),
    (
        Pending,
        "pending processing uncaptured pledged unclaimed held onhold preapproval preapproved unpaid ausstehend offen \
         zugesagt enattente encours promis pendiente enproceso prometido",
    ),
    (
        Failed,
        "failed denied declined canceled cancelled blocked incomplete expired requirespaymentmethod abandoned revoked \
         voided fehlgeschlagen abgelehnt storniert abgebrochen echoue echec refuse annule abandonne fallido fallida \
         rechazado rechazada denegado cancelado cancelada",
    ),
    (
        Refunded,
        "refunded reversed chargedback chargeback erstattet zuruckgezahlt zuruckgebucht rembourse reembolsado \
         reembolsada devuelto",
    ),
];

/// How words start, or how German ones end.
const MOVEMENTS: &str = "withdrawal payout conversion umrechnung abbuchung auszahlung retrait retirada";
/// In a provider's own file these move the organisation's money. Elsewhere they may say how a gift was paid.
const PROVIDERS_MOVEMENTS: &str = "hold release transfer deposit authorization authorisation fee einbehaltung freigabe \
    bankgutschrift autorisierung gebuhr virement suspension deblocage approvisionnement autorisation frais retencion \
    liberacion autorizacion comision";
const REFUNDS: &str = "refund reversal chargeback ruckzahlung erstattung ruckbuchung remboursement retrofacturation \
    reembolso devolucion contracargo";
const GIFTS: &str = "donation gift payment charge spende zahlung don paiement donativo donacion pago";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Gift,
    Refund,
    /// The organisation's own money, moved or changed into another currency.
    Movement,
}

pub(super) fn state(cell: &str) -> Option<DonationState> {
    let key = sheet::key(cell);
    STATES.iter().find(|(_, words)| words.split_whitespace().any(|word| word == key)).map(|(state, _)| *state)
}

/// Whether a note suggests that the money never came, or went back: `cheque bounced`, `not yet received`.
pub(super) fn doubts_payment(note: &str) -> bool {
    const DOUBTS: &str = "bounced returned refund pledge promised outstanding awaiting owed owes void dishonoured \
        dishonored geplatzt rucklastschrift impaye impagado";
    const NEGATIONS: &str = "not never no nicht non pas";
    let folded = text::fold(note);
    let says = |is_such: fn(DonationState) -> bool| folded.split(' ').filter_map(state).any(is_such);
    has_any_word(&folded, DOUBTS)
        || says(|state| state != Succeeded)
        || has_any_word(&folded, NEGATIONS) && says(|state| state == Succeeded)
}

/// Whether a label may be that of a sum of other rows: `November total`.
pub(super) fn names_a_sum(label: &str) -> bool {
    const WORDS: &str =
        "total totals subtotal subtotals sum summe zwischensumme gesamtsumme gesamt totaux totales suma";
    has_any_word(&text::fold(label), WORDS)
}

pub(super) fn kind(cell: &str, is_providers: bool) -> Option<Kind> {
    let folded = text::fold(cell);
    let holds = |stems: &str| {
        let fits = |word: &str, stem: &str| word.starts_with(stem) || stem.len() > 6 && word.ends_with(stem);
        folded.split(' ').any(|word| stems.split_whitespace().any(|stem| fits(word, stem)))
    };
    if holds(MOVEMENTS) || is_providers && holds(PROVIDERS_MOVEMENTS) {
        Some(Kind::Movement)
    } else if holds(REFUNDS) {
        Some(Kind::Refund)
    } else {
        holds(GIFTS).then_some(Kind::Gift)
    }
}

/// Whether PayPal says that the row brought no money in.
pub(super) fn is_no_credit(cell: &str) -> bool {
    ["debit", "memo", "soll", "debito", "cargo"].contains(&sheet::key(cell).as_str())
}

pub(super) fn is_test(cell: &str) -> Option<bool> {
    match sheet::key(cell).as_str() {
        "test" | "testmode" | "sandbox" | "prueba" => Some(true),
        "live" | "livemode" | "production" => Some(false),
        _ => None,
    }
}

pub(super) fn currency_code(cell: &str) -> Option<&'static str> {
    match sheet::key(cell).as_str() {
        "euro" | "euros" => Some("EUR"),
        "sterling" | "poundsterling" => Some("GBP"),
        "usdollar" | "usdollars" => Some("USD"),
        _ => Currency::from_code(&cell.trim_end_matches('.').to_uppercase()).map(|currency| currency.code()),
    }
}

pub(super) fn is_currency(cell: &str) -> bool {
    currency_code(cell).is_some() || ["$", "£", "€", "¥", "₹"].contains(&cell)
}

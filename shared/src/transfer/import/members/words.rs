//! The words in a member list's cells, in English, German, French and Spanish.

use crate::base::text;
use crate::club::roster::Status;
use crate::formats::sheet;

const STATUSES: [(Status, &str); 7] = [
    (
        Status::Active,
        "active current member paid pendingrenewal pendinglevelchange aktiv aktivmitglied aktivesmitglied mitglied \
         ehrenmitglied actif membre membreactif adherent adherente activo activa alta socio socia",
    ),
    (Status::Trial, "trial new pending pendingnew prospect probe probetraining schnupper interessent essai prueba"),
    (Status::Paused, "paused frozen suspended onhold hold ruhend pausiert suspendu enpause suspendido pausado"),
    (Status::Lapsed, "lapsed expired overdue abgelaufen expire echu caducado vencido"),
    (
        Status::Cancelled,
        "cancelled canceled terminated resigned gekundigt ausgetreten resilie demissionnaire cancelado baja",
    ),
    (Status::Inactive, "inactive archived former left alumni inaktiv ehemalig inactif ancien inactivo inactiva"),
    (Status::Contact, "contact parent guardian nonmember kontakt nichtmitglied nonmembre contacto nosocio"),
];

fn is_one_of(cell: &str, words: &str) -> bool {
    let key = text::name_key(cell);
    words.split_whitespace().any(|word| word == key)
}

pub(super) fn status(cell: &str) -> Option<Status> {
    STATUSES.iter().find(|(_, words)| is_one_of(cell, words)).map(|(status, _)| *status)
}

/// Whether a mailing list's own word says that the person is on it.
pub(super) fn subscription(cell: &str) -> Option<bool> {
    const OFF: &str =
        "unsubscribed nonsubscribed notsubscribed optedout optout cleaned abgemeldet desabonne desinscrit";
    const ON: &str = "subscribed optedin optin abonniert abonne suscrito";
    is_one_of(cell, ON).then_some(true).or_else(|| is_one_of(cell, OFF).then_some(false))
}

/// A year on its own, which a spreadsheet may have taken for a quantity.
pub(super) fn year(cell: &str) -> Option<i16> {
    cell.trim_end_matches(".0").parse().ok().filter(|year| (1900..2200).contains(year))
}

pub(super) fn age(cell: &str) -> Option<i16> {
    let number = cell.split([' ', '.', ',']).next()?;
    number.parse().ok().filter(|age| (0..110).contains(age) && !sheet::looks_like_date(cell))
}

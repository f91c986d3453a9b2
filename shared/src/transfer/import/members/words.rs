//! The words in a member list's cells, in English, German, French and Spanish.

use super::entry::MemberRow;
use crate::base::text;
use crate::club::roster::Status;
use crate::formats::sheet::quoted;
use crate::transfer::import::Question;
use crate::transfer::import::mapping::yes_or_no;
use crate::transfer::import::report::Tally;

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

/// `11`, `11.5`, `11 years`.
pub(super) fn age(cell: &str) -> Option<i16> {
    let mut words = cell.split([' ', '.', ',']);
    words.next()?.parse().ok().filter(|age| (0..110).contains(age) && words.count() <= 1)
}

/// Whether a cell points to the one above it.
pub(super) fn is_ditto(cell: &str) -> bool {
    const WORDS: &str = "same sameasabove asabove seeabove above ditto dito idem wieoben sieheoben dto memequecidessus \
        voircidessus commecidessus igual igualquearriba lomismo";
    ["\"", "\"\"", "''", "”", "„", "〃", "^", "s.o.", "s. o.", "-\"-"].contains(&cell)
        || !cell.is_empty() && cell.len() < 30 && is_one_of(cell, WORDS)
}

/// Whether a parent's name says that the member answers for themselves.
pub(super) fn means_no_parent(name: &str) -> bool {
    is_one_of(name, "self myself adult selbst volljahrig majeur majeure adulte adulto mayordeedad")
}

/// Whether a parent's name is only what a child calls them.
pub(super) fn is_kinship(name: &str) -> bool {
    const WORDS: &str = "mum mom mummy mommy mother dad daddy father parent parents guardian mumanddad momanddad mumdad \
        momdad mama papa mutter vater eltern maman mere pere madre padre padres";
    is_one_of(name, WORDS)
}

/// Whether a group's or a plan's name suggests children: `Youth foil`, `U12`.
pub(super) fn is_for_children(label: &str) -> bool {
    const WORDS: &str = "youth junior juniors child children kid kids minor cadet cadets jugend kind kinder schuler \
        enfant enfants jeunes mineur nino ninos infantil juvenil menor";
    let is_age_class =
        |word: &str| word.strip_prefix(['u', 'y']).and_then(|age| age.parse::<u8>().ok()).is_some_and(|age| age <= 18);
    label.len() < 40 && text::fold(label).split(' ').any(|word| is_age_class(word) || is_one_of(word, WORDS))
}

/// Whether a heading is that of a pupil's year at school.
pub(super) fn is_school_year(heading: &str) -> bool {
    is_one_of(heading, "schoolyear yeargroup schoolgrade schoolclass gradelevel schulklasse schuljahr klassenstufe")
}

/// A word that is no known status is asked about.
pub(super) fn ask_status(cell: &str, tally: &mut Tally) -> Option<Status> {
    if cell.is_empty() {
        return None;
    }
    status(cell).or_else(|| {
        let mut question = Question::word("status", cell, format!("Which status is {}?", quoted(cell)));
        for status in Status::ALL {
            question = question.choice(status.name(), text::capitalised(status.name()));
        }
        status(&tally.ask(question.choice("blank", "None: read it as a blank cell"))?)
    })
}

/// Asks where the row's own status says that they are still a member.
pub(super) fn ask_status_of_leaver(entry: &MemberRow, tally: &mut Tally) -> Status {
    let Some(given @ (Status::Active | Status::Trial | Status::Paused)) = entry.status else {
        return entry.status.unwrap_or(Status::Cancelled);
    };
    let text = format!("The row says that {} has left, but their status is {}.", entry.contact.name, given.name());
    let question =
        Question::row(entry.row, "left", text).choice("left", "They have left").choice("stays", "The status is right");
    if tally.ask(question).as_deref() == Some("left") { Status::Cancelled } else { given }
}

pub(super) fn ask_yes_or_no(cell: &str, matter: &str, label: &str, tally: &mut Tally) -> Option<bool> {
    if cell.is_empty() {
        return None;
    }
    yes_or_no(cell).or_else(|| {
        let question = Question::word(matter, cell, format!("{label}: does {} mean yes or no?", quoted(cell)));
        yes_or_no(&tally.ask(question.choice("yes", "Yes").choice("no", "No"))?)
    })
}

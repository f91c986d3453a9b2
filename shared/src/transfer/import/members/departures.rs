//! Rows and parents whom the club has erased or merged. An import adds neither again.

use super::Run;
use super::entry::{Contact, MemberRow};
use crate::club::members::birthday::Birthday;
use crate::transfer::departed::{Clue, Gone};
use crate::transfer::import::Question;

const LEAVE_OUT: &str = "leave-out";

pub(super) enum Fate {
    Stranger,
    /// Into this person.
    Merged(usize),
    LeftOut,
}

fn clues_of(contact: &Contact) -> impl Iterator<Item = Clue<'_>> {
    contact.email.as_deref().map(Clue::Email).into_iter().chain(contact.phone.as_deref().map(Clue::Phone))
}

impl Run<'_> {
    /// For a row that matches nobody on the roster.
    pub(super) fn is_departed(&mut self, entry: &MemberRow) -> bool {
        let mut clues = Vec::from_iter(clues_of(&entry.contact));
        clues.extend(entry.birthday.map(|born| match born {
            Birthday::Day(day) => Clue::Birthday(day),
            Birthday::Year(year) => Clue::BirthYear(year),
        }));
        clues.extend(entry.address.as_deref().map(Clue::Address));
        clues.extend(entry.fencing_id.as_deref().map(Clue::FederationNumber));
        clues.extend(entry.ids.iter().map(|(source, id)| Clue::Id { source, id }));
        let gone = self.departed.find(&entry.contact.name, clues);
        gone.is_some_and(|gone| self.leaves_out(entry.row, "departed", &entry.contact.name, &gone))
    }

    /// For a parent who matches nobody on the roster.
    pub(super) fn fate_of_parent(&mut self, row: usize, matter: &str, parent: &Contact) -> Fate {
        let name = parent.name_or_email();
        let Some(gone) = self.departed.find(name, clues_of(parent)) else { return Fate::Stranger };
        let stays = gone.merged_into.as_deref().and_then(|id| self.people.with_member_id(id));
        match stays.filter(|_| !gone.by_name_alone) {
            Some(at) => Fate::Merged(at),
            None if self.leaves_out(row, &format!("departed-{matter}"), name, &gone) => Fate::LeftOut,
            None => Fate::Stranger,
        }
    }

    /// Says so in the row. Where only the name fits, the admin can answer that it is someone else.
    fn leaves_out(&mut self, row: usize, matter: &str, name: &str, gone: &Gone) -> bool {
        let fate = match &gone.merged_into {
            Some(into) => format!("was merged into {}", self.roster.name_of(into)),
            None => "was erased".to_owned(),
        };
        if gone.by_name_alone {
            let question = Question::row(row, matter, format!("Someone called {name} {fate}. Is this that person?"))
                .choice(LEAVE_OUT, "The same person: leave them out")
                .choice("new", "Someone else: add them")
                .assuming(LEAVE_OUT);
            if self.tally.ask(question).is_some_and(|answer| answer != LEAVE_OUT) {
                return false;
            }
        }
        self.tally.doubt(row, format!("{name} {fate}, and is not added again."));
        true
    }
}

//! What a row changes in a person.

use super::entry::{Contact, MemberRow};
use super::people::{Person, unpadded};
use crate::club::members::details::Details;
use crate::club::roster::{Member, Waiver};
use crate::transfer::import::mapping::OWN_EXPORT;

impl Person {
    /// A blank cell wipes nothing.
    pub fn update(&mut self, entry: &MemberRow) {
        let Self { member, details, .. } = self;
        overwrite(&mut member.email, &entry.contact.email);
        overwrite(&mut member.usa_fencing_id, &entry.fencing_id);
        overwrite(&mut member.membership.plan, &entry.plan);
        overwrite(&mut details.phone, &entry.contact.phone);
        overwrite(&mut details.address, &entry.address);
        member.membership.status = entry.status.unwrap_or(member.membership.status);
        member.joined = entry.joined.unwrap_or(member.joined);
        details.birthday = entry.birthday.or(details.birthday);
        if entry.waiver > member.waiver.map(|waiver| waiver.signed_on) {
            member.waiver = entry.waiver.map(Waiver::signed_on);
        }
        for (name, value) in &entry.custom {
            let own = details
                .custom
                .iter()
                .find(|(own, _)| *own == name)
                .or_else(|| details.custom.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)));
            match own {
                Some((_, old)) if same_words(old, value) => {}
                own => drop(details.custom.insert(own.map_or(name, |(own, _)| own).clone(), value.clone())),
            }
        }
        for (&source, id) in
            entry.ids.iter().filter(|(source, id)| (**source, id.as_str()) != (OWN_EXPORT.id, member.id.as_str()))
        {
            let own = details.source_ids.entry(source.to_owned()).or_default();
            if own.len() < id.len() || unpadded(own) != unpadded(id) {
                own.clone_from(id);
            }
        }
    }

    /// What a parent's own row says outranks what their child's does.
    pub fn update_as_parent(&mut self, parent: &Contact) {
        if self.row.is_none() || self.member.email.is_none() {
            overwrite(&mut self.member.email, &parent.email);
        }
        if self.row.is_none() || self.details.phone.is_none() {
            overwrite(&mut self.details.phone, &parent.phone);
        }
    }

    pub fn changes_from(&self, old: &Member, old_details: Option<&Details>) -> Vec<&'static str> {
        let (new, details, nothing) = (&self.member, &self.details, Details::default());
        let old_details = old_details.unwrap_or(&nothing);
        let fields = [
            ("name", new.name != old.name),
            ("email", new.email != old.email),
            ("membership", new.membership != old.membership),
            ("date joined", new.joined != old.joined),
            ("USA Fencing id", new.usa_fencing_id != old.usa_fencing_id),
            ("waiver", new.waiver != old.waiver),
            ("groups", new.groups != old.groups),
            ("family", new.family != old.family),
            ("phone", details.phone != old_details.phone),
            ("birthday", details.birthday != old_details.birthday),
            ("address", details.address != old_details.address),
            ("private fields", details.custom != old_details.custom),
            ("id", details.source_ids != old_details.source_ids),
        ];
        fields.into_iter().filter(|(_, differs)| *differs).map(|(field, _)| field).collect()
    }
}

fn overwrite(own: &mut Option<String>, given: &Option<String>) {
    if given.as_ref().is_some_and(|given| !own.as_ref().is_some_and(|own| same_words(own, given))) {
        own.clone_from(given);
    }
}

/// A trip through a spreadsheet may alter spaces, line ends and apostrophes, and a Mac may split accents from
/// their letters.
pub(super) fn same_words(one: &str, other: &str) -> bool {
    let has_loose_accents = [one, other].iter().any(|text| text.contains(|c| ('\u{300}'..='\u{36f}').contains(&c)));
    let plain = |text: &str| {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace('’', "'");
        let accents = text.chars().filter(|character| !character.is_ascii()).count();
        (if has_loose_accents { deunicode::deunicode(&text) } else { text }, accents)
    };
    one == other || plain(one) == plain(other)
}

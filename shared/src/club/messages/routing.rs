//! Who gets a message about a member. The same rules run for the preview, and again as each copy leaves.

use super::opt_outs::{Address, OptOuts};
use super::record::Reason;
use super::{Channel, Field, MailStanding, Message, Purpose};
use crate::club::roster::{Member, Roster};
use crate::engine::action::Reader;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Guardian,
    /// A guardian who is not marked to get the child's mail, and so gets it only if no other does.
    Standby,
    Minor,
    Adult,
}

/// One person's part in a message about one member.
pub(super) struct Route<'a> {
    pub about: &'a Member,
    pub person: &'a Member,
    pub role: Role,
    pub address: Option<Address>,
    pub held: Option<Reason>,
}

pub(super) struct Router<'a> {
    club: &'a Reader,
    roster: &'a Roster,
    message: &'a Message,
    /// A balance and a pay link are the payer's own.
    for_payers: bool,
    /// A signing link is for the adult concerned or a minor's guardians, and nobody else.
    for_signers: bool,
}

impl<'a> Router<'a> {
    pub fn new(club: &'a Reader, roster: &'a Roster, message: &'a Message) -> Self {
        Self { club, roster, message, for_payers: message.shows_money(), for_signers: message.has(Field::WaiverLink) }
    }

    /// Everyone who might get it. Guardians come first.
    pub fn readers(&self, about: &'a Member) -> Vec<Route<'a>> {
        let find = |id: &str| self.roster.member(id).map(|entry| &entry.value);
        let addressee = if self.for_payers { find(about.payer()).unwrap_or(about) } else { about };
        let is_minor = addressee.is_minor();
        let mut guardians = Vec::new();
        let mut relatives = Vec::new();
        for link in &addressee.family {
            let Some(person) = find(&link.person) else { continue };
            if is_minor && link.relationship.is_guardian() {
                guardians.push((person, if link.gets_mail { Role::Guardian } else { Role::Standby }));
            } else if link.gets_mail && !self.for_signers && !person.is_minor() {
                relatives.push((person, Role::Adult));
            }
        }
        let role = if is_minor { Role::Minor } else { Role::Adult };
        let own = (!self.for_signers || guardians.is_empty()).then_some((addressee, role));
        let route = |(person, role)| {
            let address = Address::of(&self.club.tenant().id, person, self.message.channel);
            Route { about, person, role, address, held: None }
        };
        guardians.into_iter().chain(own).chain(relatives).map(route).collect()
    }

    /// The readers, each with whatever holds their copy back. Never empty.
    pub fn routes(&self, about: &'a Member, opt_outs: &OptOuts, standing: &MailStanding) -> Vec<Route<'a>> {
        let mut routes = self.readers(about);
        for route in &mut routes {
            route.held = route.address.as_ref().and_then(|address| opt_outs.against(address, self.message.purpose));
        }
        settle_standbys(&mut routes, self.message.purpose);
        let unguarded = lack_of_guardian(&routes);
        let halted = self.halt(standing);
        for route in routes.iter_mut().filter(|route| route.held.is_none()) {
            route.held = (unguarded.clone().filter(|_| route.role != Role::Guardian))
                .or(route.address.is_none().then_some(Reason::NoAddress))
                .or(halted.clone());
        }
        // A missing address is worth reporting only when the whole family has none.
        if routes.iter().any(|route| route.address.is_some()) {
            routes.retain(|route| route.address.is_some());
        } else {
            routes.truncate(1);
        }
        routes
    }

    /// What stops every copy alike.
    pub fn halt(&self, standing: &MailStanding) -> Option<Reason> {
        let config = self.club.config();
        match self.message.channel {
            Channel::Email if config.mail_from.is_none() => Some(Reason::NoSender),
            Channel::Email => standing.paused_at.map(|_| Reason::Paused),
            Channel::Sms => (!config.sends_texts).then_some(Reason::NoSender),
        }
    }
}

impl Route<'_> {
    fn is_open(&self) -> bool {
        self.address.is_some() && self.held.is_none()
    }
}

/// Drops the guardians on standby, or calls them up. News and offers are not worth overruling the family's wish for.
fn settle_standbys(routes: &mut Vec<Route<'_>>, purpose: Purpose) {
    let covers = |route: &Route<'_>| route.role == Role::Guardian && (route.is_open() || purpose == Purpose::Marketing);
    if !routes.iter().any(covers) {
        routes.iter_mut().filter(|route| route.role == Role::Standby).for_each(|route| route.role = Role::Guardian);
        return;
    }
    let addresses =
        |role| Vec::from_iter(routes.iter().filter(|it| it.role == role).filter_map(|it| it.address.clone()));
    let (wanted, unwanted) = (addresses(Role::Guardian), addresses(Role::Standby));
    routes.retain(|route| match (route.role, &route.address) {
        (Role::Standby, _) => false,
        // A child's record often holds a parent's address.
        (Role::Minor, Some(address)) => wanted.contains(address) || !unwanted.contains(address),
        _ => true,
    });
}

fn lack_of_guardian(routes: &[Route<'_>]) -> Option<Reason> {
    let mut guardians = routes.iter().filter(|route| route.role == Role::Guardian).peekable();
    if guardians.peek().is_none() {
        return routes.iter().any(|route| route.role == Role::Minor).then_some(Reason::NoGuardian);
    }
    (!guardians.any(Route::is_open)).then_some(Reason::GuardianUnreachable)
}

//! The words of one copy. They come from the families that it is routed for, and from no other.

use std::collections::{BTreeMap, HashSet};

use super::opt_outs::UnsubscribeLink;
use super::record::MessageCopy;
use super::routing::{Role, Route};
use super::{Channel, Field, Message, Purpose, Template};
use crate::Result;
use crate::base::currency;
use crate::base::id::MemberId;
use crate::club::money::Balance;
use crate::club::roster::{Member, Roster};
use crate::engine::action::Reader;
use crate::identity::links::{PayLink, WaiverLink};
use crate::platform::signer::Signer;

const PAY_LINK: &str = "[pay link]";
const SIGNING_LINK: &str = "[signing link]";
/// How many other waivers a signing link leads on to. Each makes it longer.
const MOST_OTHERS: usize = 8;

pub(super) struct Letter<'a> {
    pub club: &'a Reader,
    pub roster: &'a Roster,
    pub message: &'a Message,
    /// All to one address.
    pub routes: &'a [Route<'a>],
    pub lines: &'a BTreeMap<MemberId, String>,
}

/// Links grant something, so they are made only as a copy leaves.
pub(super) struct Links {
    pay: String,
    waiver: String,
    pub unsubscribe: Option<String>,
}

impl<'a> Letter<'a> {
    pub fn about(&self) -> Vec<&'a Member> {
        distinct(self.routes.iter().map(|route| route.about))
    }

    /// Where a child shares an address with an adult, the adult.
    pub fn readers(&self) -> Vec<&'a Member> {
        let has_adult = self.routes.iter().any(|route| route.role != Role::Minor);
        distinct(self.routes.iter().filter(|route| !has_adult || route.role != Role::Minor).map(|route| route.person))
    }

    /// The copy as it is stored.
    pub fn copy(&self) -> MessageCopy {
        let ids = |members: Vec<&Member>| Vec::from_iter(members.into_iter().map(|member| member.id.clone()));
        let about = ids(self.about());
        MessageCopy {
            address: self.routes.first().and_then(|route| route.address.clone()),
            to: ids(self.readers()),
            lines: about.iter().filter_map(|id| Some((id.clone(), self.lines.get(id)?.clone()))).collect(),
            about,
            balance_cents: self.message.has(Field::Balance).then(|| self.due_cents()),
            ..MessageCopy::default()
        }
    }

    /// Whether it is about anyone but its one reader.
    pub fn is_about_others(&self) -> bool {
        let about = self.about();
        let readers = self.readers();
        about.len() > 1 || readers.len() > 1 || about != readers
    }

    /// Whether the caller may see everyone whom it names or whose balance it gives.
    pub fn is_seen(&self) -> bool {
        [self.about(), self.readers(), self.payers()].concat().iter().all(|member| self.club.sees(&member.id))
    }

    fn payers(&self) -> Vec<&'a Member> {
        let payer = |member: &'a Member| self.roster.member(member.payer()).map_or(member, |entry| &entry.value);
        distinct(self.about().into_iter().map(payer))
    }

    fn due_cents(&self) -> i64 {
        let due = self.payers().into_iter().filter_map(Balance::of).map(|balance| balance.due_cents);
        due.fold(0, i64::saturating_add)
    }

    pub fn balance(&self) -> String {
        currency::format(self.due_cents(), &self.club.tenant().currency)
    }

    pub fn placeholders(&self) -> Links {
        let unsubscribe = (self.message.purpose == Purpose::Marketing).then(|| "[unsubscribe link]".to_owned());
        Links { pay: PAY_LINK.to_owned(), waiver: SIGNING_LINK.to_owned(), unsubscribe }
    }

    pub async fn links(&self, signer: &Signer) -> Result<Links> {
        let origin = &self.club.config().url;
        let tenant = || self.club.tenant().id.clone();
        let mut pay = Vec::new();
        let mut waivers = Vec::new();
        let mut unsubscribe = None;
        if self.message.has(Field::PayLink) {
            let payers = self.payers();
            for payer in &payers {
                let url = signer.url(origin, &PayLink { tenant: tenant(), payer: payer.id.clone() }).await?;
                pay.push(if payers.len() > 1 { format!("{}: {url}", payer.name) } else { url });
            }
        }
        if self.message.has(Field::WaiverLink) {
            let mut seen = HashSet::new();
            let routes = Vec::from_iter(self.routes.iter().filter(|route| seen.insert(&route.about.id)));
            for route in &routes {
                let others =
                    routes.iter().filter(|it| it.person.id == route.person.id && it.about.id != route.about.id);
                let link = WaiverLink {
                    tenant: tenant(),
                    member: route.about.id.clone(),
                    signer: route.person.id.clone(),
                    others: others.take(MOST_OTHERS).map(|other| other.about.id.clone()).collect(),
                    made: self.club.now().as_second(),
                };
                waivers.push(format!("{}: {}", route.about.name, signer.url(origin, &link).await?));
            }
        }
        if self.message.purpose == Purpose::Marketing
            && let Some(address) = self.copy().address
        {
            unsubscribe = Some(signer.url(origin, &UnsubscribeLink { tenant: tenant(), address }).await?);
        }
        Ok(Links { pay: pay.join("\n"), waiver: waivers.join("\n\n"), unsubscribe })
    }

    pub fn subject(&self, links: &Links) -> String {
        self.message.subject.fill(|field| self.value(field, links))
    }

    pub fn body(&self, links: &Links) -> String {
        let mut body = self.message.body.fill(|field| self.value(field, links));
        let gap = match self.message.channel {
            Channel::Email => "\n\n",
            Channel::Sms => {
                if !self.message.body.has(Field::Club) {
                    body.insert_str(0, &format!("{}: ", self.club.tenant().name));
                }
                "\n"
            }
        };
        let names_them = [Field::Members, Field::WaiverLink].into_iter().any(|field| self.message.has(field));
        if self.is_about_others() && !names_them {
            body.push_str(&format!("{gap}This is about {}.", names(&self.about())));
        }
        if let Some(url) = &links.unsubscribe {
            body.push_str(&format!("{gap}Unsubscribe: {url}"));
        }
        body
    }

    fn value(&self, field: Field, links: &Links) -> String {
        match field {
            Field::Name => names(&self.readers()),
            Field::FirstName => first_names(self.readers().iter().map(|reader| reader.name.as_str())),
            Field::Members => names(&self.about()),
            Field::Club => self.club.tenant().name.clone(),
            Field::Balance => self.balance(),
            Field::PayLink => links.pay.clone(),
            Field::WaiverLink => links.waiver.clone(),
            Field::Lines => {
                let lines = self.about().into_iter().filter_map(|member| self.lines.get(&member.id));
                Vec::from_iter(lines.map(String::as_str)).join("\n")
            }
        }
    }
}

impl MessageCopy {
    /// The words as this copy had them, with today's names and without its links.
    pub fn recall(&self, template: &Template, club: &Reader, roster: &Roster) -> String {
        let readers = || self.to.iter().map(|id| roster.name_of(id));
        template.fill(|field| match field {
            Field::Name => listed(readers()),
            Field::FirstName => first_names(readers()),
            Field::Members => listed(self.about.iter().map(|id| roster.name_of(id))),
            Field::Club => club.tenant().name.clone(),
            Field::Balance => match self.balance_cents {
                Some(cents) => currency::format(cents, &club.tenant().currency),
                None => "[balance]".to_owned(),
            },
            Field::PayLink => PAY_LINK.to_owned(),
            Field::WaiverLink => SIGNING_LINK.to_owned(),
            Field::Lines => Vec::from_iter(self.about.iter().filter_map(|id| self.lines.get(id)).cloned()).join("\n"),
        })
    }
}

fn first_names<'a>(names: impl Iterator<Item = &'a str>) -> String {
    // What stands in for someone who was erased is in brackets, and stays whole.
    listed(names.filter_map(|name| if name.starts_with('(') { Some(name) } else { name.split(' ').next() }))
}

pub(super) fn names(members: &[&Member]) -> String {
    listed(members.iter().map(|member| member.name.as_str()))
}

/// "A", "A and B", "A, B and C".
fn listed<'a>(items: impl Iterator<Item = &'a str>) -> String {
    match Vec::from_iter(items).as_slice() {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        few => few.concat(),
    }
}

fn distinct<'a>(members: impl Iterator<Item = &'a Member>) -> Vec<&'a Member> {
    let mut seen = HashSet::new();
    members.filter(|member| seen.insert(&member.id)).collect()
}

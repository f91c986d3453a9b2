//! Choosing one person or several. The handler gets their ids.
//!
//! A picker is a search box over a list of choices. Without JavaScript, a form that is sent with something in that
//! box comes back with the matches listed, unless it is one person's whole name. With it, they are listed as you type.

use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::Error;
use shared::base::text;
use shared::club::roster::{Member, Roster};

use super::forms::{Fields, RETURN_FIELD};
use super::people::{self, Found, Person};
use super::{Query, Result, TenantAdmin, Visit, ui};

pub(super) const SEARCH_PATH: &str = "/people";
/// What the name of a search box starts with.
const FIND_ONE: &str = "_find:";
const FIND_SEVERAL: &str = "_find-several:";
const MOST_PICKERS: usize = 4;

#[must_use]
pub struct Picker {
    label: String,
    name: String,
    source: String,
    takes_several: bool,
    chosen: Vec<Person>,
    nobody: Option<String>,
    hint: String,
    argument: &'static str,
}

impl TenantAdmin {
    /// For one of a club's members, or of an organisation's contacts.
    pub fn picker(&self, label: &str, name: &str) -> Picker {
        Picker {
            label: label.to_owned(),
            name: name.to_owned(),
            source: self.url(SEARCH_PATH),
            takes_several: false,
            chosen: Vec::new(),
            nobody: None,
            hint: "Type part of a name, or an email address.".to_owned(),
            argument: "",
        }
    }

    /// For a row of filters, as `member`.
    pub fn member_filter(&self, chosen: Option<Person>) -> Picker {
        let nobody = chosen.is_some().then(|| "Anyone".to_owned());
        Picker { nobody, ..self.picker("Member", "member").chosen(chosen).hint("") }
    }

    /// [`Self::member_filter`], for the member whom the page's address names.
    pub async fn filter_by(&self, given: Option<&str>) -> shared::Result<Picker> {
        let roster = self.reader.roster().await?;
        let member = given.map(|given| roster.find_member(given)).transpose()?;
        Ok(self.member_filter(member.map(|member| Person::member(member, roster))))
    }
}

impl Picker {
    /// Read it as a `#[serde(default)] Vec<String>`, and give that to [`picked`].
    pub fn several(self) -> Self {
        Self { takes_several: true, ..self }
    }

    pub fn chosen(self, people: impl IntoIterator<Item = Person>) -> Self {
        Self { chosen: people.into_iter().collect(), ..self }
    }

    /// Offers, in these words, to choose no one.
    pub fn or_nobody(self, text: &str) -> Self {
        Self { nobody: Some(text.to_owned()), ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// As [`ui::Field::argument`].
    pub fn argument(self, argument: &'static str) -> Self {
        Self { argument, ..self }
    }
}

impl Render for Picker {
    fn render(&self) -> Markup {
        let search_field = format!("{}{}", if self.takes_several { FIND_SEVERAL } else { FIND_ONE }, self.name);
        html! {
            fieldset.picker data-source=(self.source) {
                legend { (self.label) }
                label.field {
                    span.unseen { (self.label) }
                    input type="search" name=(search_field) data-picks=(self.name) data-suggested
                        data-argument={ (self.name) " " (self.argument) };
                    @if !self.hint.is_empty() { span.hint { (self.hint) } }
                }
                @if self.takes_several {
                    button.button.quiet.small name=(RETURN_FIELD) value="true" formnovalidate { "Find" }
                }
                div.people {
                    (choices(&self.name, self.takes_several, &self.chosen, true))
                    (maud::PreEscaped(place_for_more(&self.name)))
                }
                @if let Some(text) = &self.nobody { (ui::radio(text, &self.name, "", self.chosen.is_empty())) }
            }
        }
    }
}

fn place_for_more(name: &str) -> String {
    html! { span hidden data-more=(name) {} }.into_string()
}

fn choices<'a>(name: &str, several: bool, people: impl IntoIterator<Item = &'a Person>, chosen: bool) -> Markup {
    let choice = if several { ui::checkbox } else { ui::radio };
    html! { @for person in people { (choice(&person.name, name, &person.id, chosen).hint(&person.details)) } }
}

/// Whom a picker lists when its form comes back.
#[derive(Clone)]
pub(super) struct Offer {
    pub search_field: String,
    name: String,
    takes_several: bool,
    people: Vec<Person>,
    /// Set while a search awaits a choice.
    question: Option<String>,
}

impl Offer {
    fn empty(search_field: &str) -> Option<Self> {
        let several = search_field.strip_prefix(FIND_SEVERAL);
        Some(Self {
            search_field: search_field.to_owned(),
            name: several.or(search_field.strip_prefix(FIND_ONE))?.to_owned(),
            takes_several: several.is_some(),
            people: Vec::new(),
            question: None,
        })
    }

    pub fn is_open(&self) -> bool {
        self.question.is_some()
    }

    pub fn question(&self) -> Option<Error> {
        self.question.clone().map(|question| Error::invalid(question).at(&self.name))
    }

    /// The form, with those who are not yet drawn in it.
    pub fn added_to(&self, form: &str, is_drawn: impl Fn(&str, &str) -> bool) -> String {
        let added = self.people.iter().filter(|person| !is_drawn(&self.name, &person.id));
        form.replacen(&place_for_more(&self.name), &choices(&self.name, self.takes_several, added, false).0, 1)
    }
}

/// Turns each search that leaves no doubt into a choice.
pub(super) async fn resolve(visit: &Visit, fields: &mut Fields) -> Result<Vec<Offer>> {
    let searches = fields.all().filter_map(|(field, typed)| Some((Offer::empty(field)?, typed.trim().to_owned())));
    let searches: Vec<_> = searches.take(MOST_PICKERS).collect();
    if searches.is_empty() {
        return Ok(Vec::new());
    }
    let admin = TenantAdmin::of(visit.clone()).await?;
    let mut offers = Vec::new();
    for (mut offer, typed) in searches {
        let mut found = people::search(&admin.reader, &typed).await?;
        if found.is_certain && !offer.takes_several {
            found.people.truncate(1);
        } else if !typed.is_empty() {
            offer.question = Some(outcome(&found, &typed));
        }
        match found.people.first().filter(|_| found.is_certain || found.total == 1) {
            Some(person) if offer.takes_several => fields.add(&offer.name, &person.id),
            Some(person) => fields.set(&offer.name, &person.id),
            None => {}
        }
        if found.total > 0 {
            fields.set(&offer.search_field, "");
        }
        let is_found = |id: &&str| found.people.iter().any(|person| person.id == *id);
        let mut earlier: Vec<_> = fields.values(&offer.name).filter(|id| !id.is_empty() && !is_found(id)).collect();
        earlier.sort_unstable();
        earlier.dedup();
        offer.people = [people::with_ids(&admin.reader, &earlier).await?, found.people].concat();
        offers.push(offer);
    }
    Ok(offers)
}

/// The members that a picker of several sent as `name`. There is at least one.
pub fn picked<'a>(roster: &'a Roster, name: &str, given: &[String]) -> shared::Result<Vec<&'a Member>> {
    if given.is_empty() {
        return Err(Error::invalid("Type part of a name, and choose someone.").at(name));
    }
    given.iter().map(|given| Ok(&roster.find_member(given).map_err(|error| error.at(name))?.value)).collect()
}

fn outcome(found: &Found, typed: &str) -> String {
    let typed: String = typed.chars().take(80).collect();
    match found.total {
        0 => format!("Nobody fits “{typed}”. Try a part of the name."),
        1 => format!("One person fits “{typed}”. If that is who you mean, go on."),
        total if total > found.people.len() => {
            format!("{total} people fit “{typed}”. Choose from these {}, or type more.", found.people.len())
        }
        total => format!("{} fit “{typed}”. Choose from the list.", text::count(total, "person")),
    }
}

#[derive(Deserialize)]
pub(super) struct Search {
    /// The name of the search box.
    field: String,
    #[serde(default)]
    typed: String,
}

/// What the script lists under a search box.
pub(super) async fn matches(admin: TenantAdmin, Query(Search { field, typed }): Query<Search>) -> Result<Markup> {
    let offer = Offer::empty(&field).ok_or_else(super::Failure::no_such_page)?;
    let found = people::search(&admin.reader, &typed).await?;
    Ok(html! {
        (choices(&offer.name, offer.takes_several, &found.people, false))
        @if !typed.trim().is_empty() { p.hint role="status" { (outcome(&found, &typed)) } }
    })
}

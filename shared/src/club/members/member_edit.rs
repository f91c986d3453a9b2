//! The site's member form: what `member_save` sets, and the groups and private fields too. No key can call it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::birthday::Birthday;
use super::details::{Details, save_member};
use super::member_save::MemberSave;
use crate::base::error::At;
use crate::base::id::{GroupId, MemberId};
use crate::base::text;
use crate::club::roster::{Member, Roster, Status};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

const MAX_CUSTOM_FIELDS: usize = 250;
const MAX_TEXT_LENGTH: usize = 5000;
const EARLIEST_YEAR: i16 = 1900;

/// Every field, as the form holds it. A blank one is removed.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MemberForm {
    pub name: String,
    pub email: String,
    pub status: Status,
    pub usa_fencing_id: String,
    pub waiver: Option<Date>,
    /// Ids of groups that are kept by hand.
    pub groups: BTreeSet<GroupId>,
    pub phone: String,
    pub birthday: Option<Date>,
    /// For someone whose birthday is not known.
    pub birth_year: Option<i16>,
    pub address: String,
    pub custom_names: Vec<String>,
    pub custom_values: Vec<String>,
}

impl MemberForm {
    pub fn of(member: &Member, details: &Details, roster: &Roster) -> Self {
        let by_hand = |id: &&GroupId| roster.group(id).is_some_and(|group| group.birth_years.is_none());
        Self {
            name: member.name.clone(),
            email: member.email.clone().unwrap_or_default(),
            status: member.membership.status,
            usa_fencing_id: member.usa_fencing_id.clone().unwrap_or_default(),
            waiver: member.waiver.map(|waiver| waiver.signed_on),
            groups: member.groups.iter().filter(by_hand).cloned().collect(),
            phone: details.phone.clone().unwrap_or_default(),
            birthday: details.birthday.and_then(Birthday::day),
            birth_year: details.birthday.filter(|born| born.day().is_none()).map(Birthday::year),
            address: details.address.clone().unwrap_or_default(),
            custom_names: details.custom.keys().cloned().collect(),
            custom_values: details.custom.values().cloned().collect(),
        }
    }

    fn applied_to(&self, details: Details, today: Date) -> Result<Details> {
        if self.birthday.is_some_and(|born| born > today || born.year() < EARLIEST_YEAR) {
            return Err(
                Error::invalid(format!("The birthday must lie between {EARLIEST_YEAR} and today.")).at("birthday")
            );
        }
        if self.birth_year.is_some_and(|year| !(EARLIEST_YEAR..=today.year()).contains(&year)) {
            let advice = format!("The year of birth must lie between {EARLIEST_YEAR} and {}.", today.year());
            return Err(Error::invalid(advice).at("birth_year"));
        }
        let birthday = self.birthday.map(Birthday::Day).or(self.birth_year.map(Birthday::Year));
        // An import or a merge may have stored more than the form takes, and that must not block an edit.
        let stored = details.custom.values().chain(&details.address).map(|text| text.chars().count());
        let most = stored.fold(MAX_TEXT_LENGTH, usize::max);
        let mut custom = BTreeMap::new();
        for index in 0..self.custom_names.len().max(self.custom_values.len()) {
            let [name, value] =
                [&self.custom_names, &self.custom_values].map(|texts| texts.get(index).map_or("", |text| text.trim()));
            if name.is_empty() && value.is_empty() {
                continue;
            }
            let name = text::line("custom field's name", name, 200).at("custom_names")?;
            let Some(value) = free_text("custom field", value, most).at("custom_values")? else {
                let advice = format!("“{name}” has no value. Give it one, or clear its name too to remove it.");
                return Err(Error::invalid(advice));
            };
            if custom.insert(name, value).is_some() || custom.len() > MAX_CUSTOM_FIELDS.max(details.custom.len()) {
                let advice = format!("Give each custom field a name of its own. There can be {MAX_CUSTOM_FIELDS}.");
                return Err(Error::invalid(advice).at("custom_names"));
            }
        }
        let phone = free_text("phone number", &self.phone, most).at("phone")?;
        let address = free_text("address", &self.address, most).at("address")?;
        Ok(Details { phone, birthday, address, custom, ..details })
    }
}

/// Text that may have several lines. Browsers send their ends as CR LF.
fn free_text(what: &str, typed: &str, most: usize) -> Result<Option<String>> {
    let text = typed.trim().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "");
    if text.chars().count() > most {
        return Err(Error::invalid(format!("The {what} is too long. Keep it to {most} characters.")));
    }
    Ok(Some(text).filter(|text| !text.is_empty()))
}

pub struct MemberEdit {
    /// `None` adds a member.
    pub member: Option<String>,
    pub form: MemberForm,
}

impl Change for MemberEdit {
    const ABOUT: About = About::new("member_edit", "Add or edit a member", Risk::MoneyOrMinors, Permission::Roster);
    type Output = MemberId;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<MemberId> {
        let form = &self.form;
        let id = self.member.as_deref();
        let (roster, details_before) = tokio::try_join!(club.roster(), club.get::<Details>(id.unwrap_or_default()))?;
        let before = id.map(|id| roster.find_member(id)).transpose()?;
        let old_details = details_before.as_deref().cloned().unwrap_or_default();
        let shown = before.map(|member| MemberForm::of(member, &old_details, roster)).unwrap_or_default();
        let save = MemberSave {
            member: self.member.clone(),
            name: Some(form.name.clone()),
            email: Some(form.email.clone()),
            status: Some(form.status),
            usa_fencing_id: Some(form.usa_fencing_id.clone()),
            waiver: form.waiver.filter(|_| form.waiver != shown.waiver),
            clear: Vec::new(),
        };
        let id = save.plan(club, plan).await?.member.id;
        let mut member = plan.planned(&id)?.or_else(|| before.map(|before| before.value.clone())).unwrap_or_default();
        member.waiver = member.waiver.filter(|_| form.waiver.is_some());
        for id in form.groups.symmetric_difference(&shown.groups) {
            let group =
                roster.group(id).ok_or_else(|| Error::blocked("One of those groups has been deleted.").at("groups"))?;
            plan.relies_on(id);
            if !member.groups.remove(id) {
                plan.detail(format!("Group: {}", group.name));
                member.groups.insert(id.clone());
            }
        }
        let details = form.applied_to(old_details, club.today())?;
        if before.is_some() {
            plan.summary(format!("Update {}", member.mention()));
        }
        Ok(save_member(club, roster, plan, (before, member), (details_before.as_ref(), details))?.id)
    }
}

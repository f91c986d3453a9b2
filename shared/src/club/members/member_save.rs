use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MemberView;
use crate::base::dates::check_year;
use crate::base::error::At;
use crate::base::text;
use crate::base::words::Part;
use crate::club::roster::{Member, Roster, Status, Waiver, naming};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result, words};

pub const MAX_NAME_LENGTH: usize = 120;
const MEMBERS_PAGE: &str = "/dashboard/members";
/// Names this alike, by edit distance, are probably one person's.
const LOOK_ALIKE: f64 = 0.85;

#[derive(Default, Deserialize, JsonSchema)]
#[schemars(extend("x-site-only" = { "phone": MEMBERS_PAGE, "birthday": MEMBERS_PAGE, "address": MEMBERS_PAGE }))]
pub struct MemberSave {
    /// The id or whole name of the member to edit. Leave out to add a new member.
    pub member: Option<String>,
    pub name: Option<String>,
    pub email: Option<String>,
    /// Use contact for someone who does not fence, such as a parent.
    pub status: Option<Status>,
    pub usa_fencing_id: Option<String>,
    /// The date on which a waiver was signed on paper.
    pub waiver: Option<Date>,
    /// Fields to empty.
    #[serde(default)]
    pub clear: Vec<Clearable>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clearable {
    Email,
    UsaFencingId,
}

#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    pub member: MemberView,
    pub created: bool,
}

impl Change for MemberSave {
    const ABOUT: About = About::new("member_save", "Add or edit a member", Risk::MoneyOrMinors, Permission::Roster)
        .description(
            "Adds a member, or edits the fields given and leaves the rest. The preview warns of look-alikes. \
             It cannot make an admin, change a sign-in, or set a phone number, birthday or address.",
        )
        .example(r#"{"name": "Imogen Achterberg", "email": "imogen@example.org", "status": "trial"}"#);
    type Output = Saved;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Saved> {
        let roster = club.roster().await?;
        let before = self.member.as_deref().map(|given| roster.find_member(given)).transpose().at("member")?;
        let old = match (before, &self.name) {
            (Some(before), _) => before.value.clone(),
            (None, Some(_)) => Member { id: plan.new_id(), joined: club.today(), ..Member::default() },
            (None, None) => {
                return Err(Error::invalid(Part::either(
                    "Give name to add a member, or member to edit one.",
                    "A new member needs a name.",
                ))
                .at("name"));
            }
        };
        let new = self.applied_to(old.clone(), club.today())?;
        if new.membership.status != old.membership.status && old.membership.plan.is_some() {
            plan.note("This does not change their plan or its billing. For that, change or cancel their membership.");
        }
        if before.is_some() && old.membership.status.is_current() && new.membership.status.has_left() {
            for leave in club.subjects().filter_map(|subject| subject.leave) {
                leave(club, plan, &new.id).await?;
            }
        }
        if new.usa_fencing_id != old.usa_fencing_id {
            refuse_shared_number(&new, roster.members().map(|other| &other.value)).at("usa_fencing_id")?;
        }
        if new.name != old.name {
            warn_of_look_alikes(&new, roster, plan);
        }
        plan.summary(match before {
            None => format!("Add {} as a member", new.mention()),
            Some(_) if new == old => format!("Leave {} unchanged", old.mention()),
            Some(_) => format!("Update {}", old.mention()),
        });
        for ((label, was), (_, now)) in fields(&old).into_iter().zip(fields(&new)) {
            match (before, now) {
                (None, Some(now)) => plan.detail(format!("{label}: {now}")),
                (Some(_), now) if now != was => {
                    plan.detail(format!(
                        "{label}: {} → {}",
                        was.as_deref().unwrap_or("none"),
                        now.as_deref().unwrap_or("none")
                    ));
                }
                _ => {}
            }
        }
        plan.touch(&new.id);
        plan.save(before, &new)?;
        Ok(Saved { member: MemberView::of(&new, club, roster), created: before.is_none() })
    }
}

impl MemberSave {
    fn applied_to(&self, mut member: Member, today: Date) -> Result<Member> {
        if let Some(name) = &self.name {
            member.name = text::line("name", name, MAX_NAME_LENGTH).at("name")?;
        }
        if let Some(email) = text::edited(self.email.as_deref(), self.clear.contains(&Clearable::Email), "email")? {
            member.email = (!email.trim().is_empty()).then(|| text::email(email)).transpose().at("email")?;
        }
        let clears_number = self.clear.contains(&Clearable::UsaFencingId);
        if let Some(number) = text::edited(self.usa_fencing_id.as_deref(), clears_number, "usa_fencing_id")? {
            member.usa_fencing_id = text::optional_line("USA Fencing id", number, 30).at("usa_fencing_id")?;
        }
        if let Some(date) = self.waiver {
            if date > today {
                return Err(Error::invalid(Part::either(
                    "waiver is the date it was signed, which cannot be in the future.",
                    "A waiver cannot have been signed in the future.",
                ))
                .at("waiver"));
            }
            check_year(date).at("waiver")?;
            member.waiver = Some(Waiver::signed_on(date));
        }
        member.membership.status = self.status.unwrap_or(member.membership.status);
        Ok(member)
    }
}

fn fields(member: &Member) -> [(&'static str, Option<String>); 5] {
    [
        ("Name", Some(member.name.clone())),
        ("Email", member.email.clone()),
        ("Status", Some(member.membership.status.name().to_owned())),
        ("USA Fencing id", member.usa_fencing_id.clone()),
        ("Waiver signed", member.waiver.map(|waiver| waiver.signed_on.to_string())),
    ]
}

/// Results and imports find people by this number.
pub(super) fn refuse_shared_number<'a>(member: &Member, mut others: impl Iterator<Item = &'a Member>) -> Result<()> {
    let holder = others.find(|other| other.usa_fencing_id.is_some() && other.usa_fencing_id == member.usa_fencing_id);
    holder.map_or(Ok(()), |holder| {
        let who = Part::either(format!("Member {}", holder.id), &holder.name);
        Err(Error::blocked(words![who, " already has that USA Fencing id. Check the number, or edit that member."]))
    })
}

fn warn_of_look_alikes(member: &Member, roster: &Roster, plan: &mut Plan) {
    let name = text::fold(&member.name);
    let resembles = |other: &str| {
        // The first letter and the length rule out most of a large roster cheaply.
        let close = other.as_bytes().first() == name.as_bytes().first() && other.len().abs_diff(name.len()) <= 2;
        let reordered =
            other.len() == name.len() && name.split(' ').all(|word| other.split(' ').any(|theirs| theirs == word));
        reordered || (close && strsim::normalized_levenshtein(other, &name) >= LOOK_ALIKE)
    };
    let alike = roster.members().filter(|other| other.id != member.id && resembles(&other.folded_name));
    let alike: Vec<&Member> = alike.map(|other| &other.value).collect();
    if !alike.is_empty() {
        plan.note(format!(
            "Warning: this looks like someone already on the roster: {}",
            naming::candidates(&alike).for_people()
        ));
    }
}

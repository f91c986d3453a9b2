//! Someone new at the door: they are added on trial and checked in, in one change.

use jiff::civil::Date;

use super::checkins_record::Occasion;
use super::{CheckinRegister, Choice};
use crate::base::id::MemberId;
use crate::club::members::member_edit::{MemberEdit, MemberForm};
use crate::club::roster::{Member, Status};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub struct WalkIn {
    pub session: String,
    pub name: String,
    pub email: String,
    pub birthday: Option<Date>,
}

impl Change for WalkIn {
    const ABOUT: About = About::new("walk_in", "Add a walk-in", Risk::MoneyOrMinors, Permission::Roster);
    type Output = MemberId;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<MemberId> {
        let choice = Choice::one(club, &self.session).await?;
        let occasion = Occasion::of_session(club, plan, &choice)?;
        occasion.check(club, "session")?;
        let form = MemberForm {
            name: self.name.clone(),
            email: self.email.clone(),
            birthday: self.birthday,
            status: Status::Trial,
            ..MemberForm::default()
        };
        let addition = MemberEdit { member: None, form };
        let (id, registers) = tokio::try_join!(addition.plan(club, plan), CheckinRegister::on(club, occasion.date))?;
        let mut member: Member = plan.planned(&id)?.ok_or_else(|| Error::internal("a new member was not planned"))?;
        CheckinRegister::credit(&mut member, occasion.at);
        plan.save(None, &member)?;
        occasion.enter(club, plan, &registers, &[&id])?;
        plan.summary(format!("Add {} on trial, and check them in {}", member.mention(), occasion.label));
        plan.note("They have not signed the waiver.");
        Ok(id)
    }
}

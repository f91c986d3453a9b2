//! Putting cancelled sessions back on. Unlike an undo, it tells those who were told of the cancellation.

use super::choice::Reference;
use super::notices::News;
use super::{Choice, Scope, Session, Setting, choice, clashes};
use crate::base::dates;
use crate::club::messages::Gate;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::{Error, Result};

pub struct ClassRestore {
    pub session: String,
    pub scope: Scope,
    pub notify: bool,
    /// Added to the email.
    pub reason: Option<String>,
}

impl Change for ClassRestore {
    const ABOUT: About = About::new("class_restore", "Restore a class", Risk::Messages, Permission::Schedule);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let choice = Choice::find(club, Reference::parse(&self.session), self.scope.until());
        let (choice, roster, gate) = tokio::try_join!(choice, club.roster(), Gate::open(club))?;
        let cancelled = choice.cancelled();
        if cancelled.is_empty() {
            return Err(Error::blocked(format!("{} is not cancelled.", choice.session().label())));
        }
        let mut class = choice.class().value.clone();
        for session in &cancelled {
            class.set(session.slot, Setting { cancelled: false, ..session.setting.clone() });
            plan.relies_on(&session.id());
            plan.detail(dates::moment(session.setting.start));
        }
        plan.relies_on(&class.id);
        class.save_over(choice.class(), plan)?;

        let restored: Vec<Session> = cancelled.iter().map(|session| class.session(session.slot)).collect();
        let label = choice::label(&restored);
        plan.summary(format!("Restore {label}"));
        plan.note("Bookings and places on the waitlist come back.");
        clashes::warn(club, roster, plan, &restored, &choice.classes_with(&class))?;
        let news = News {
            subject: &format!("Back on: {}", restored[0].label()),
            text: &format!("{label} will take place after all. Bookings and places on the waitlist stand."),
            reason: self.reason.as_deref(),
            notify: self.notify,
        };
        news.tell(club, roster, &gate, plan, &choice.timetable, &restored).map(drop)
    }
}

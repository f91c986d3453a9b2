//! The demo club's classes, bookings and check-ins: a season that is half over.

use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::{Date, Time, time};
use shared::base::dates::monday_of;
use shared::club::classes::{BookingSheet, CheckinRegister, Class, Day, Seats, Setting};
use shared::club::roster::{Listed, Member};
use shared::engine::action::{About, Change, Permission, Reader, Risk, Window};
use shared::engine::pipeline;
use shared::engine::pipeline::Plan;
use shared::engine::principal::Principal;
use shared::{App, Result};

const WEEKS_EACH_WAY: i64 = 14;
const DAYS_BOOKED_AHEAD: i64 = 13;
/// A larger club runs the whole week again in further halls.
const MEMBERS_PER_HALL: usize = 100;
/// Beyond this many, members have no classes, which keeps a very large demo quick to make.
const MAX_REGULARS: usize = 1000;
const COACHES_PER_HALL: usize = 2;
/// It has fewer seats than regulars.
const FULL_CLASS: &str = "Youth foil";

struct Course {
    name: &'static str,
    day: Day,
    start: Time,
    minutes: u16,
}

const YOUTH: &[Course] = &[
    Course { name: FULL_CLASS, day: Day::Tue, start: time(17, 0, 0, 0), minutes: 60 },
    Course { name: "Youth épée", day: Day::Thu, start: time(17, 0, 0, 0), minutes: 60 },
    Course { name: "Youth sabre", day: Day::Sat, start: time(10, 0, 0, 0), minutes: 90 },
];

const ADULTS: &[Course] = &[
    Course { name: "Adult épée", day: Day::Mon, start: time(19, 0, 0, 0), minutes: 90 },
    Course { name: "Adult foil", day: Day::Wed, start: time(19, 0, 0, 0), minutes: 90 },
    Course { name: "Competition training", day: Day::Thu, start: time(18, 30, 0, 0), minutes: 120 },
    Course { name: "Open fencing", day: Day::Fri, start: time(18, 30, 0, 0), minutes: 120 },
    Course { name: "Footwork and conditioning", day: Day::Sun, start: time(11, 0, 0, 0), minutes: 60 },
];

pub(super) async fn seed(app: &App, operator: &Principal) -> Result<()> {
    pipeline::apply_whole(app, operator, &Season).await.map(drop)
}

struct Season;

impl Change for Season {
    const ABOUT: About =
        About::new("demo_classes", "Add the demo's classes", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        plan.no_undo("The demo's own data has no undo.");
        let current: Vec<&Listed> =
            club.roster().await?.members().filter(|it| it.membership.status.is_current()).collect();
        let regulars: Vec<&Listed> =
            current.iter().copied().step_by(current.len().div_ceil(MAX_REGULARS).max(1)).collect();
        let halls = regulars.len().div_ceil(MEMBERS_PER_HALL).max(1);
        let mut random = fastrand::Rng::with_seed(11);
        for hall in 0..halls {
            let people = regulars.iter().copied().skip(hall).step_by(halls);
            let (youth, adults): (Vec<&Listed>, Vec<&Listed>) = people.partition(|member| member.is_minor());
            let (coaches, adults) = adults.split_at(COACHES_PER_HALL.min(adults.len()));
            let mut coaches = coaches.iter().cycle();
            for (courses, people) in [(YOUTH, &youth[..]), (ADULTS, adults)] {
                let mut fencers: Vec<Fencer> =
                    people.iter().map(|it| Fencer::new(it, club.today(), &mut random)).collect();
                for (index, course) in courses.iter().enumerate() {
                    // Everyone takes two of the courses for their age.
                    let takes = |position: usize| (position + index) % courses.len() < 2;
                    let mut takers: Vec<_> =
                        (0..).zip(&mut fencers).filter(|(at, _)| takes(*at)).map(|it| it.1).collect();
                    let class = course.class(club, plan, hall, coaches.next().copied(), takers.len());
                    attend(club, plan, &class, &mut takers, &mut random)?;
                    book(club, plan, &class, &takers)?;
                    plan.save(None, &class)?;
                }
                fencers.iter().try_for_each(|fencer| plan.save(Some(fencer.stored), &fencer.member))?;
            }
        }
        Ok(())
    }
}

struct Fencer<'a> {
    stored: &'a Listed,
    member: Member,
    /// Some drift away during the season.
    comes_until: Date,
}

impl<'a> Fencer<'a> {
    fn new(stored: &'a Listed, today: Date, random: &mut fastrand::Rng) -> Self {
        let comes_until = if random.u8(..7) == 0 { today - random.i32(32..80).days() } else { Date::MAX };
        Self { stored, member: stored.value.clone(), comes_until }
    }
}

impl Course {
    fn class(&self, club: &Reader, plan: &mut Plan, hall: usize, coach: Option<&Listed>, takers: usize) -> Class {
        let monday = monday_of(club.today());
        let season = WEEKS_EACH_WAY.weeks();
        let numbered = |name: &str| if hall == 0 { name.to_owned() } else { format!("{name} {}", hall + 1) };
        let capacity = if self.name == FULL_CLASS { (takers * 2 / 3).max(1) } else { (takers + 4).next_multiple_of(4) };
        Class {
            id: plan.new_id(),
            name: numbered(self.name),
            usual: Setting {
                start: (monday - season).to_datetime(self.start),
                minutes: self.minutes,
                coach: coach.map(|coach| coach.id.clone()),
                room: Some(numbered("Salle")),
                cancelled: false,
            },
            days: BTreeSet::from([self.day]),
            until: monday + season,
            skip: BTreeSet::new(),
            capacity: Some(capacity),
            ends: monday + season,
            exceptions: BTreeMap::new(),
        }
    }
}

fn attend(
    club: &Reader,
    plan: &mut Plan,
    class: &Class,
    takers: &mut [&mut Fencer],
    random: &mut fastrand::Rng,
) -> Result<()> {
    for session in class.sessions(Window { from: class.usual.start.date(), to: club.today().yesterday()? }) {
        let (date, (start, _)) = (session.date(), session.instants(club)?);
        let mut register = CheckinRegister { date, session: Some(session.id()), part: 0, arrivals: BTreeMap::new() };
        let comes = |it: &&mut &mut Fencer| (it.member.joined..=it.comes_until).contains(&date) && random.u8(..4) > 0;
        for fencer in takers.iter_mut().filter(comes).take(class.capacity.unwrap_or(usize::MAX)) {
            register.arrivals.insert(fencer.member.id.clone(), start.as_second());
            CheckinRegister::credit(&mut fencer.member, start);
        }
        if !register.arrivals.is_empty() {
            plan.save(None, &register)?;
        }
    }
    Ok(())
}

fn book(club: &Reader, plan: &mut Plan, class: &Class, takers: &[&mut Fencer]) -> Result<()> {
    let coming = takers.iter().filter(|fencer| fencer.comes_until > club.today());
    let mut seats = Seats { capacity: class.capacity, ..Seats::default() };
    seats.add(&coming.map(|fencer| &fencer.member.id).collect::<Vec<_>>());
    let mut sessions =
        class.sessions(Window { from: monday_of(club.today()), to: club.today() + DAYS_BOOKED_AHEAD.days() });
    sessions.try_for_each(|session| plan.save(None, &BookingSheet { session: session.id(), seats: seats.clone() }))
}

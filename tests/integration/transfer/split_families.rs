//! Known families are split into rows with details left out at random, and imported by an admin who answers
//! only what is asked, truthfully.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use shared::club::members::details::Details;
use shared::club::roster::Member;
use shared::engine::tenant::TenantKind::Club;
use shared::transfer::import::{Options, Question, Topic};

use super::Office;
use crate::support::World;

const HEADER: &str = "Name,Birthday,Email,Address,Family,Parent name,Parent email,Parent phone\n";
const THIS_YEAR: i16 = 2027;

struct Family {
    parent: &'static str,
    surname: &'static str,
    born: i16,
    /// Given names, which no two people share, and years of birth.
    children: &'static [(&'static str, i16)],
}

/// Three parents share one name and two another; two families share a surname; one child is grown up.
const FAMILIES: [Family; 7] = [
    Family {
        parent: "Pat Rask",
        surname: "Rask",
        born: 1980,
        children: &[("Ivo", 2014), ("Una", 2016), ("Max", 2004)],
    },
    Family { parent: "Pat Rask", surname: "Dell", born: 1985, children: &[("Eli", 2015), ("Kit", 2018)] },
    Family { parent: "Pat Rask", surname: "Orme", born: 1975, children: &[("Ada", 2010)] },
    Family { parent: "Ann Vik", surname: "Vik", born: 1982, children: &[("Bo", 2012), ("Cy", 2013)] },
    Family { parent: "Ann Vik", surname: "Lund", born: 1990, children: &[("Di", 2019)] },
    Family { parent: "Sam Vik", surname: "Vik", born: 1979, children: &[("Ed", 2011), ("Flo", 2017)] },
    Family { parent: "Oda Roth", surname: "Roth", born: 1970, children: &[("Gus", 1999), ("Hal", 2018)] },
];

struct Line {
    family: usize,
    /// `None` for the parent's own row.
    child_born: Option<i16>,
    cells: [String; 8],
}

fn is_minor(born: i16) -> bool {
    born >= THIS_YEAR - 18
}

fn lines(random: &mut Rng) -> Vec<Line> {
    let (by_parents, by_key) = [(true, false), (false, true), (true, true)][random.usize(..3)];
    let mut lines = Vec::new();
    for (at, family) in FAMILIES.iter().enumerate() {
        let (email, phone, address) =
            (format!("f{at}@example.org"), format!("212 555 010{at}"), format!("{at} Elm Row"));
        let key = if by_key { format!("F{at}") } else { String::new() };
        let own_row = (!by_parents || random.bool()).then(|| (family.parent.to_owned(), family.born, None));
        let children =
            family.children.iter().map(|(name, born)| (format!("{name} {}", family.surname), *born, Some(*born)));
        for (name, born, child_born) in own_row.into_iter().chain(children) {
            let birthday = if random.bool() { format!("{born}-03-25") } else { born.to_string() };
            let has_parent = by_parents && child_born.is_some_and(is_minor);
            let parent = [family.parent, &email, &phone].map(|cell| if has_parent { cell } else { "" });
            let cells = [&name, &birthday, &email, &address, &key, parent[0], parent[1], parent[2]];
            let mut cells = cells.map(str::to_owned);
            cells[1..].iter_mut().filter(|_| random.u8(..5) < 2).for_each(String::clear);
            // A row that says nothing at all of age or family is an adult's, to any reader.
            let has_sign = !cells[1].is_empty() || cells[5..].iter().any(|cell| !cell.is_empty());
            if child_born.is_some_and(is_minor) && !has_sign && (!by_key || random.bool()) {
                cells[1] = birthday;
            } else if child_born.is_some_and(is_minor) && !has_sign {
                cells[4].clone_from(&key);
            }
            lines.push(Line { family: at, child_born, cells });
        }
    }
    random.shuffle(&mut lines);
    lines
}

/// The row that a question's candidate comes from, and whether it is that row's parent.
fn origin(described: &str) -> (usize, bool) {
    let (before, after) = described.rsplit_once("row ").unwrap();
    (after.split([',', ')']).next().unwrap().parse().unwrap(), before.ends_with("parent in "))
}

fn truthful_answer(question: &Question, lines: &[Line]) -> String {
    let Topic::Row { row, matter } = &question.topic else { panic!("{question:?}") };
    let line = &lines[row - 2];
    match (matter.as_str(), line.child_born) {
        ("family", None) => "guardian".to_owned(),
        ("family", Some(born)) => if is_minor(born) { "child" } else { "adult" }.to_owned(),
        ("born", born) => born.filter(|born| is_minor(*born)).map_or("adult".to_owned(), |born| born.to_string()),
        ("same", _) => "new".to_owned(),
        ("parent1", _) => {
            let is_theirs = |described: &str| {
                let (row, is_its_parent) = origin(described);
                lines[row - 2].family == line.family && (is_its_parent || lines[row - 2].child_born.is_none())
            };
            let mut offered = question.choices.iter().filter(|choice| choice.value != "new");
            let right =
                offered.find(|choice| is_theirs(if choice.value == "same" { &question.text } else { &choice.label }));
            right.map_or("new".to_owned(), |choice| choice.value.clone())
        }
        _ => panic!("{question:?}"),
    }
}

/// The families of a guardian's wards, and each whose details the guardian's record holds.
fn families_in(guardian: &Member, details: Option<&Details>, wards: &BTreeSet<usize>) -> BTreeSet<usize> {
    let texts = [
        guardian.email.as_ref(),
        details.and_then(|own| own.phone.as_ref()),
        details.and_then(|own| own.address.as_ref()),
    ];
    let marks = |at: usize| [format!("f{at}@example.org"), format!("212 555 010{at}"), format!("{at} Elm Row")];
    let born = details.and_then(|own| own.birthday).map(|born| born.year());
    let is_theirs =
        |at: &usize| marks(*at).iter().any(|mark| texts.contains(&Some(mark))) || born == Some(FAMILIES[*at].born);
    (0..FAMILIES.len()).filter(is_theirs).chain(wards.iter().copied()).collect()
}

#[tokio::test]
async fn no_child_gets_a_wrong_guardian_or_becomes_an_adult_unasked() {
    let world = World::with_members(1).await;
    let (mut asked, mut guarded) = (0, 0);
    for seed in 0..60 {
        let (club, lines) = (Office::empty(&world, Club).await, lines(&mut Rng::with_seed(seed)));
        let file = lines.iter().fold(HEADER.to_owned(), |file, line| file + &line.cells.join(",") + "\n");
        let mut options = Options::default();
        for round in 0.. {
            let (operator, import) = club.prepare(file.as_bytes(), options.clone()).await.unwrap();
            let report = import.preview(&world.app, &operator).await.unwrap().0;
            assert!(round < 10, "seed {seed}: the questions do not end\n{file}");
            if report.open == 0 {
                break;
            }
            for question in report.open_questions() {
                options.answer(&format!("{}={}", question.topic.key(), truthful_answer(question, &lines))).unwrap();
                asked += 1;
            }
        }
        club.import_with(&file, options).await;

        let (members, details) = (club.all::<Member>().await, club.all::<Details>().await);
        let mut wards = BTreeMap::<_, BTreeSet<usize>>::new();
        for line in lines.iter().filter(|line| line.child_born.is_some_and(is_minor)) {
            let child = members.iter().find(|member| member.name == line.cells[0]).unwrap();
            assert!(child.is_minor(), "seed {seed}: {} is an adult\n{file}", child.name);
            for link in child.guardians() {
                wards.entry(&link.person).or_default().insert(line.family);
            }
            guarded += usize::from(child.guardians().next().is_some());
        }
        for (id, wards) in wards {
            let guardian = members.iter().find(|member| member.id == *id).unwrap();
            let families = families_in(guardian, details.iter().find(|own| own.member == *id), &wards);
            let is_parent = guardian.name.contains('@') || guardian.name == FAMILIES[*wards.first().unwrap()].parent;
            assert!(families.len() == 1 && is_parent, "seed {seed}: {guardian:?} is of {families:?}\n{file}");
        }
    }
    assert!(asked > 60 && guarded > 400, "{asked} questions, {guarded} children with a guardian");
}

//! The demo club's files and results.

use jiff::ToSpan;
use shared::club::files::admin::Upload;
use shared::club::files::file_save::FileSave;
use shared::club::results::results_record::{ResultRow, ResultsRecord};
use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline;
use shared::engine::pipeline::Plan;
use shared::engine::principal::Principal;
use shared::{App, Result};

const SHARED: [(&str, &str); 2] = [
    (
        "club-rules.md",
        "# Club rules\n\n1. Mask down before you raise a weapon.\n2. Salute, and shake hands.\n3. Put reels away.\n",
    ),
    (
        "winter-cup-y14-foil.csv",
        "Place,Name,Club(s),Division,Country\n1,ROSEN Dalia,Palisades Blades,New Jersey,USA\n\
         2,CHEN Maya,Hudson Fencing Club,Hudson-Berkshire,USA\n3T,PATEL Maya,Hudson Fencing Club,Hudson-Berkshire,USA\n\
         3T,WHITLOCK June,Sound Fencers,Connecticut,USA\n",
    ),
];
/// Each with how many weeks ago it was.
const TOURNAMENTS: [(&str, i32); 3] = [("Hudson Autumn Open", 18), ("Empire Regional Circuit", 10), ("River Cup", 3)];
const FIELD: usize = 32;

pub(super) async fn seed(app: &App, operator: &Principal) -> Result<()> {
    pipeline::apply_whole(app, operator, &Seed).await.map(drop)
}

struct Seed;

impl Change for Seed {
    const ABOUT: About =
        About::new("demo_files", "Add the demo files and results", Risk::ChangesData, Permission::Administer);
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        for (name, content) in SHARED {
            FileSave { name: name.to_owned(), content: content.to_owned(), encoding: None, member: None }
                .plan(club, plan)
                .await?;
        }
        let minutes = b"The board agreed to renew the hall's lease for two years.\n".to_vec();
        Upload { name: "board-minutes.txt".to_owned(), bytes: minutes, member: None }.plan(club, plan).await?;

        let roster = club.roster().await?;
        let mut random = fastrand::Rng::with_seed(7);
        for (tournament, weeks_ago) in TOURNAMENTS {
            for weapon in ["Foil", "Épée", "Sabre"] {
                let group = &roster.find_group(weapon)?.id;
                let fencers = roster.members().filter(|member| member.groups.contains(group));
                let mut places: Vec<u32> = (1..).take(FIELD).collect();
                random.shuffle(&mut places);
                let rows: Vec<_> = (random.choose_multiple(fencers, 6).into_iter().zip(places))
                    .map(|(member, place)| ResultRow {
                        member_id: Some(member.id.to_string()),
                        place,
                        ..ResultRow::default()
                    })
                    .collect();
                let record = ResultsRecord {
                    tournament: Some(tournament.to_owned()),
                    event: Some(format!("Open Mixed {weapon}")),
                    date: Some(club.today().checked_sub(weeks_ago.weeks())?),
                    rows: Some(rows),
                    // A very small club may have no one for a weapon, and no rows are taken only with this.
                    replace: Some(true),
                    ..ResultsRecord::default()
                };
                record.plan(club, plan).await?;
            }
        }
        plan.summary(Self::ABOUT.title);
        plan.no_undo("The demo's own data has no undo.");
        Ok(())
    }
}

//! Reading the activity log, which the pipeline writes, and undoing its entries.

pub mod activity_list;
pub mod activity_undo;
pub mod changes;
mod obstacles;
mod reversal;

use crate::Result;
use crate::engine::action::{Action, Reader};
use crate::engine::pipeline::activity::{Activity, Audience};
use crate::engine::shape::Shape;
use crate::engine::subject::Subject;
use crate::formats::table::ExportTable;

pub const SUBJECT: Subject = Subject {
    tenants: Subject::OF_CLUBS,
    records: || {
        vec![
            Shape::of::<Activity>()
                .called("activity log")
                .people(&["people.*", "actor.admin.member", "agreement.by.member"])
                .texts(&["summary"]),
            Shape::of::<Audience>().people(&["people.*"]),
        ]
    },
    actions: || vec![Action::lookup::<activity_list::ActivityList>(), Action::change::<activity_undo::ActivityUndo>()],
    filter: None,
    tasks: Vec::new,
    tables: Some(|club| Box::pin(tables(club))),
    leave: None,
    merge: None,
    erase: None,
    after_undo: None,
};

async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let roster = club.roster().await?;
    Ok(vec![Activity::table(club, |id| roster.name_of(id).to_owned()).await?])
}

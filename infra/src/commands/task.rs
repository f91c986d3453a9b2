//! `club-office task`.

use anyhow::Result;
use serde_json::{Value, json};
use shared::engine::queue::Parked;

use super::Common;
use crate::operator::tenants;

#[derive(clap::Subcommand)]
pub enum TaskCommand {
    /// List the tasks that were parked because they kept killing the worker.
    List(Common),
    /// Put a parked task back in the queue.
    Retry {
        id: String,
        #[command(flatten)]
        common: Common,
    },
}

impl TaskCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::List(common) => list(&common).await,
            Self::Retry { id, common } => {
                let task = Parked::retry(&common.target.open().await?.0, &id).await?;
                common.output.print(&json!({ "id": id, "queued": true }), &format!("{} is queued again.", task.kind))
            }
        }
    }
}

async fn list(common: &Common) -> Result<()> {
    let (app, _) = common.target.open().await?;
    let (parked, tenants) = tokio::try_join!(Parked::all(&app.store), tenants::all(&app))?;
    let (mut rows, mut lines) = (Vec::new(), Vec::new());
    for task in parked {
        let slug = tenants.iter().find(|tenant| tenant.id == task.tenant).map_or(&*task.tenant, |tenant| &tenant.slug);
        rows.push(
            json!({ "id": task.id, "tenant": slug, "kind": task.kind, "attempts": task.failures, "since": task.due }),
        );
        lines.push(format!("{:12} {slug:24} {:20} {} attempts, until {}", task.id, task.kind, task.failures, task.due));
    }
    let said = if lines.is_empty() { "No task is parked.".to_owned() } else { lines.join("\n") };
    common.output.print(&Value::Array(rows), &said)
}

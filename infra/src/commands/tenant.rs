//! `club-office tenant`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use shared::base::text;
use shared::engine::pipeline::{self, Ended};
use shared::engine::tenant::Tenant;
use shared::transfer::restore::Repeated;

use super::Common;
use super::create::Invitee;
use crate::operator::backup::{self, Contents};
use crate::operator::tenants;

#[derive(clap::Args)]
pub struct One {
    slug: String,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Subcommand)]
pub enum TenantCommand {
    /// List every club and organisation.
    List(Common),
    /// Print a link that makes someone an admin. No mail is sent.
    Invite {
        #[command(flatten)]
        tenant: One,
        #[command(flatten)]
        admin: Invitee,
    },
    /// Refuse its keys, apps and admins, and hold its queued work. Nothing is deleted.
    Suspend(One),
    /// End a suspension.
    Resume(One),
    /// End a large change that cannot be finished: save all of it that can be read, and say what that was.
    EndJob(One),
    /// Delete all its data, files and credentials, for good.
    Delete {
        #[command(flatten)]
        tenant: One,
        #[arg(long)]
        yes: bool,
    },
    /// Write its records and files to an archive, without any credential.
    Backup {
        #[command(flatten)]
        tenant: One,
        file: PathBuf,
    },
    /// Bring a tenant back from an archive.
    Restore {
        file: PathBuf,
        /// If it exists, delete its present data and credentials first.
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        common: Common,
    },
}

impl TenantCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::List(common) => list(&common).await,
            Self::Invite { tenant: One { slug, common }, admin } => {
                let (app, _) = common.target.open().await?;
                admin.invite(&app, &tenants::find(&app, &slug).await?.value, &common).await
            }
            Self::Suspend(tenant) => set_suspended(tenant, true).await,
            Self::Resume(tenant) => set_suspended(tenant, false).await,
            Self::EndJob(tenant) => end_job(tenant).await,
            Self::Delete { tenant: One { slug, common }, yes } => {
                let (app, services) = common.target.open().await?;
                let tenant = tenants::find(&app, &slug).await?;
                ensure!(yes, "this deletes all of {} for good. Back it up, then add --yes.", tenant.name);
                tenants::delete(&app, &services, &tenant).await?;
                common.output.print(&json!({ "slug": slug, "deleted": true }), &format!("Deleted {}.", tenant.name))
            }
            Self::Backup { tenant: One { slug, common }, file } => {
                let contents = backup::back_up(&common.target.open().await?.0, &slug, &file).await?;
                let said =
                    format!("Wrote {} to {}. It holds private fields: keep it safe.", sizes(&contents), file.display());
                common.output.print(&json!(contents), &said)
            }
            Self::Restore { file, replace, common } => {
                let (app, services) = common.target.open().await?;
                let contents = backup::restore(&app, &services, &file, replace).await?;
                common.output.print(&json!(contents), &restored(&contents))
            }
        }
    }
}

async fn list(common: &Common) -> Result<()> {
    let (app, _) = common.target.open().await?;
    let (mut rows, mut lines) = (Vec::new(), Vec::new());
    for tenant in &tenants::all(&app).await? {
        let Tenant { id, kind, slug, name, suspended, created_at, admins, .. } = tenant;
        rows.push(json!({ "slug": slug, "id": id, "kind": kind, "name": name, "suspended": suspended, "admins": admins.len(), "created_at": created_at }));
        lines.push(format!(
            "{slug:24} {:13} {:10} {name}",
            format!("{kind:?}").to_lowercase(),
            if *suspended { "suspended" } else { "active" }
        ));
    }
    common.output.print(
        &Value::Array(rows),
        &if lines.is_empty() { "There are no tenants yet.".to_owned() } else { lines.join("\n") },
    )
}

async fn set_suspended(One { slug, common }: One, suspended: bool) -> Result<()> {
    let (app, _) = common.target.open().await?;
    let tenant = tenants::find(&app, &slug).await?;
    tenants::set_suspended(&app, &tenant, suspended).await?;
    let state = if suspended { "suspended" } else { "active" };
    common.output.print(&json!({ "slug": slug, "suspended": suspended }), &format!("{} is {state}.", tenant.name))
}

async fn end_job(One { slug, common }: One) -> Result<()> {
    let (app, _) = common.target.open().await?;
    let tenant = tenants::find(&app, &slug).await?;
    let ended = pipeline::end_job(&app, &tenant.id).await?;
    let said = match &ended {
        None => format!("{} is saving no large change.", tenant.name),
        Some(Ended { summary, parts_lost: 0, .. }) => format!("\"{summary}\" is now saved whole."),
        Some(Ended { activity, summary, parts, parts_lost, kinds }) => format!(
            "Ended \"{summary}\" ({activity}): {} of its {parts} parts are saved, and {parts_lost} could not be read. \
             Its activity entry says so. Have the club check its roster{}, or restore a backup.",
            parts - parts_lost,
            kinds.iter().map(|kind| format!(", its {kind} records")).collect::<String>(),
        ),
    };
    common.output.print(&json!({ "slug": slug, "ended": ended }), &said)
}

fn restored(contents: &Contents) -> String {
    let admins = contents.admins.iter().map(|admin| {
        let advice = match (admin.can_sign_in, contents.suspended) {
            (true, false) => "can sign in",
            (true, true) => "has an account, and must wait until it is resumed",
            (false, _) => "has no account here; use `club-office tenant invite`",
        };
        format!("\n  {}: {advice}", admin.email.as_deref().unwrap_or("(unknown)"))
    });
    let suspension = contents.suspended.then(|| {
        format!(
            " It is suspended, as it was in the backup. To open it, run `club-office tenant resume {}`.",
            contents.slug
        )
    });
    format!(
        "Restored {}.{}{} Keys and apps must be connected again. Review its admins:{}",
        sizes(contents),
        suspension.unwrap_or_default(),
        contents.repeated.as_ref().map(repeats).unwrap_or_default(),
        admins.collect::<String>()
    )
}

fn repeats(Repeated { erased, merged, to_do }: &Repeated) -> String {
    let erasures = text::count(*erased, "erasure");
    let merges = text::count(*merged, "merge");
    let done = (erased + merged > 0).then(|| format!("Repeated {erasures} and {merges} made since the backup."));
    done.iter().chain(to_do).map(|sentence| format!(" {sentence}")).collect()
}

fn sizes(Contents { slug, records, files, unfinished, .. }: &Contents) -> String {
    let unfinished = unfinished.as_ref().map(|progress| format!("; a large change is unfinished: {progress}"));
    format!(
        "{slug} ({}, {}{})",
        text::count(*records, "record"),
        text::count(*files, "file"),
        unfinished.unwrap_or_default()
    )
}

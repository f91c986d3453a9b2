//! One tenant as a ZIP archive: `tenant.json`, `records.jsonl`, and its files under `files/`.
//!
//! It holds the tenant's own partition of the data and private tables, and so no key, grant, session, account,
//! payment secret or queued work: a restore revives no credential and sends nothing.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Read, Write as _};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use shared::App;
use shared::base::id::AccountId;
use shared::club::money::stripe::Connection;
use shared::club::staff::invitations::Invitation;
use shared::engine::pipeline;
use shared::engine::tenant::{State, Tenant};
use shared::identity::accounts;
use shared::platform::files::Area;
use shared::platform::services::Services;
use shared::platform::store::{
    Expect, FIRST_FORMAT, FORMAT_VERSION, Item, Key, Operation, Range, Stored, Table, Write,
};
use shared::transfer::restore::{self, Deletion, Repeated};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{progress, tenants};

const MANIFEST: &str = "tenant.json";
const RECORDS: &str = "records.jsonl";
const FILES: &str = "files/";
const TABLES: [Table; 2] = [Table::Data, Table::Private];
const ATTEMPTS: usize = 5;

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    tenant: Tenant,
    /// By account id.
    admin_emails: BTreeMap<AccountId, String>,
}

#[derive(Serialize, Deserialize)]
struct Line {
    table: Table,
    key: String,
    version: u64,
    /// Absent in a backup of format 1.
    format: Option<u32>,
    expires: Option<i64>,
    record: Box<RawValue>,
}

#[derive(Serialize)]
pub struct Contents {
    pub slug: String,
    pub records: usize,
    pub files: usize,
    /// If so, nobody can sign in or connect until it is resumed.
    pub suspended: bool,
    pub admins: Vec<AdminToReview>,
    /// How far a large change had come that could not be finished first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<String>,
    /// The erasures and merges that a restore made again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeated: Option<Repeated>,
}

#[derive(Serialize)]
pub struct AdminToReview {
    pub email: Option<String>,
    /// False if this deployment lacks the account, so that they need an invitation.
    pub can_sign_in: bool,
}

pub async fn back_up(app: &App, slug: &str, path: &Path) -> Result<Contents> {
    ensure!(!path.exists(), "{} exists. Choose another name, or remove it.", path.display());
    let (tenant, items) = read_consistently(app, slug).await?;
    let admin_emails = shared::club::staff::admins::addresses(app, &tenant).await?;
    let manifest = Manifest { format: FORMAT_VERSION, tenant, admin_emails };

    // Only its owner can read it, and it gets its name only when it is whole.
    let scratch = tempfile::NamedTempFile::new_in(std::path::absolute(path)?.with_file_name(""));
    let scratch = scratch.with_context(|| format!("cannot write {}", path.display()))?;
    let mut archive = ZipWriter::new(BufWriter::new(scratch.as_file()));
    let options = SimpleFileOptions::default().large_file(true);
    archive.start_file(MANIFEST, options)?;
    serde_json::to_writer_pretty(&mut archive, &manifest)?;
    archive.start_file(RECORDS, options)?;
    let records = items.len();
    for Item { key, version, format, document, expires, .. } in items {
        let record = RawValue::from_string(document.unwrap_or_default().to_string())?;
        writeln!(
            archive,
            "{}",
            serde_json::to_string(&Line {
                table: key.table,
                key: key.sort,
                version,
                format: Some(format),
                expires,
                record
            })?
        )?;
    }
    let mut paths = Vec::new();
    for area in Area::ALL {
        paths.extend(app.files.list(&area.path(&manifest.tenant.id, "")).await?);
    }
    for path in progress("Copying files", paths.len()).wrap_iter(paths.iter()) {
        if let Some(bytes) = app.files.get(path).await? {
            archive.start_file(format!("{FILES}{path}"), options)?;
            archive.write_all(&bytes)?;
        }
    }
    archive.finish()?.flush()?;
    scratch.as_file().sync_all()?;
    scratch.persist_noclobber(path)?;
    manifest.contents(app, records, paths.len()).await
}

/// Reads again if the tenant changed meanwhile, so that the archive shows one moment.
async fn read_consistently(app: &App, slug: &str) -> Result<(Tenant, Vec<Item>)> {
    for _ in 0..ATTEMPTS {
        // A large change that cannot be finished goes into the archive as it stands, with what is staged of it.
        let is_stuck = pipeline::finish_job(app, &tenants::find(app, slug).await?.id, &|_| {}).await.is_err();
        let head = tenants::find(app, slug).await?;
        let mut items = Vec::new();
        for table in progress("Reading tables", TABLES.len()).wrap_iter(TABLES.into_iter()) {
            items.extend(app.store.range(table, &head.id, &Range::all()).await?);
        }
        if (is_stuck || head.state.job.is_none())
            && Stored::version(&tenants::find(app, slug).await?) == Stored::version(&head)
        {
            items.retain(|item| is_backed_up(&item.key));
            return Ok((head.value, items));
        }
    }
    bail!("{slug} kept changing while it was read. Try again, or suspend it first.")
}

/// The head goes in the manifest. An invitation that is withdrawn later must not come back, and without its secret
/// the Stripe connection would only offer payments that fail.
fn is_backed_up(key: &Key) -> bool {
    key.id_as::<Tenant>().or(key.id_as::<Invitation>()).or(key.id_as::<Connection>()).is_none()
}

/// With `replace`, the tenant's present data and credentials are deleted, once the archive has proved whole.
pub async fn restore(app: &App, services: &Services, path: &Path, replace: bool) -> Result<Contents> {
    let unusable = || format!("{} is not a whole Club Office backup; nothing was changed", path.display());
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let mut archive = ZipArchive::new(file).with_context(unusable)?;
    let (mut manifest, mut writes, files) = read(&mut archive).with_context(unusable)?;
    let tenant = &mut manifest.tenant;

    let mut revision = State::starting_at(app.clock.now()).revision.max(tenant.state.revision + 1);
    if let Some(present) = Tenant::by_slug(app, &tenant.slug).await? {
        ensure!(present.id == tenant.id, "another tenant has the slug {}. Delete it first.", tenant.slug);
        ensure!(replace, "{} exists. Add --replace to delete its present data and keys, and restore it.", tenant.slug);
        // Past the suspension that deletion makes, so that no warm function takes its roster for a newer one.
        revision = revision.max(present.state.revision + 2);
        tenants::delete_but_accounts_of(&tenant.admins, Deletion::BeforeRestore, app, services, &present).await?;
    }
    let erased = restore::erased_ids(app, &tenant.id).await?;
    tenant.admins.retain(|admin| admin.member.as_ref().is_none_or(|member| !erased.contains(member)));
    tenant.state.revision = revision;
    writes.iter_mut().filter(|write| write.key.in_roster()).for_each(|write| write.revision = Some(revision));
    super::write_all(&app.store, "Restoring records", &writes).await?;
    for path in progress("Restoring files", files.len()).wrap_iter(files.iter()) {
        let mut bytes = Vec::new();
        archive.by_name(&format!("{FILES}{path}"))?.read_to_end(&mut bytes)?;
        app.files.put(path, bytes).await?;
    }
    for admin in &tenant.admins {
        accounts::link(app, &admin.account, &tenant.id).await?;
    }
    tenant.open(app).await?;
    let unsettled = "the records are back, but some who were erased since may be too. Restore again with --replace";
    let repeated = Some(restore::settle(app, &tenant.id).await.context(unsettled)?);
    Ok(Contents { repeated, ..manifest.contents(app, writes.len(), files.len()).await? })
}

/// Reads every entry to its end, which checks its checksum.
fn read(archive: &mut ZipArchive<File>) -> Result<(Manifest, Vec<Write>, Vec<String>)> {
    let manifest: Manifest = serde_json::from_reader(BufReader::new(archive.by_name(MANIFEST)?))?;
    ensure!(
        manifest.format <= FORMAT_VERSION,
        "it has format {}, and this release reads up to {FORMAT_VERSION}",
        manifest.format
    );
    let mut writes = Vec::new();
    for line in BufReader::new(archive.by_name(RECORDS)?).lines() {
        let Line { table, key, version, format, expires, record } = serde_json::from_str(&line?)?;
        ensure!(TABLES.contains(&table), "it holds a record of the {} table", table.name());
        let key = Key { table, partition: manifest.tenant.id.to_string(), sort: key };
        let put = Operation::Put { document: record.get().to_owned(), expires, format: format.unwrap_or(FIRST_FORMAT) };
        writes.push(Write { version, ..Write::new(key, Expect::Anything, put) });
    }
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index)?;
        let name = entry.enclosed_name().context("an entry's name leaves the archive")?;
        if let Some(path) = name.to_str().and_then(|name| name.strip_prefix(FILES)) {
            let is_own = Area::ALL.iter().any(|area| path.starts_with(&area.path(&manifest.tenant.id, "")));
            ensure!(is_own && !path.contains(".."), "it holds another tenant's file");
            std::io::copy(&mut entry, &mut std::io::sink())?;
            files.push(path.to_owned());
        }
    }
    Ok((manifest, writes, files))
}

impl Manifest {
    async fn contents(self, app: &App, records: usize, files: usize) -> Result<Contents> {
        let present = shared::club::staff::admins::addresses(app, &self.tenant).await?;
        let review = |account| AdminToReview {
            email: self.admin_emails.get(account).cloned(),
            can_sign_in: present.contains_key(account),
        };
        let admins = self.tenant.admins.iter().map(|admin| review(&admin.account)).collect();
        let unfinished = self.tenant.state.job.map(|job| job.progress());
        Ok(Contents {
            slug: self.tenant.slug,
            records,
            files,
            suspended: self.tenant.suspended,
            admins,
            unfinished,
            repeated: None,
        })
    }
}

//! Everything that a tenant has, as a CSV file for each table and as one archive.

use std::io::{Cursor, Write as _};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::scratch;
use crate::base::id;
use crate::base::id::ExportId;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::principal::Principal;
use crate::engine::queue::{Next, Task, TaskRun};
use crate::engine::{pipeline, queue};
use crate::formats::table::ExportTable;
use crate::platform::store::{Range, Record, Table};
use crate::{App, Error, Result};

const ARCHIVE: &str = "everything.zip";
/// The archive is built in memory.
const MAX_STORED_FILE_BYTES: usize = 500 * 1024 * 1024;
/// How long the request works on an export before it leaves it to the worker.
const INLINE: Duration = Duration::from_secs(10);
const WORKER_STEPS_IN: SignedDuration = SignedDuration::from_secs(15);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    pub id: ExportId,
    pub at: Timestamp,
    /// The archive, then the tables. Empty until they are ready.
    pub downloads: Vec<Download>,
    /// Stored files for which the archive had no room.
    pub left_out: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Download {
    pub name: String,
    pub bytes: usize,
    pub rows: Option<usize>,
}

impl Record for Export {
    const KIND: &'static str = "export";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        self.id.to_string()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.at + scratch::LIFETIME)
    }
}

impl Export {
    /// Logs an export and makes it. It takes the place of the last one.
    pub async fn start(app: &App, admin: &Principal) -> Result<()> {
        let export =
            Self { id: id::random(ExportId::PREFIX).into(), at: app.clock.now(), downloads: Vec::new(), left_out: 0 };
        let tenant = &admin.tenant().id;
        let id = export.id.clone();
        let tasks = [
            queue::enqueue(&app.store, tenant, &BuildExport { export: id.clone() }, export.at + WORKER_STEPS_IN)?,
            scratch::tidy_at(app, tenant, export.at + scratch::LIFETIME)?,
        ];
        pipeline::apply(app, admin, &StartExport { export, tasks }).await?;
        let admin = admin.refreshed(app).await?;
        tokio::time::timeout(INLINE, Box::pin(build(app, &admin, &id))).await.unwrap_or(Ok(()))
    }

    pub async fn latest(tenant: &Reader) -> Result<Option<Self>> {
        Ok(tenant.list::<Self>(Range::all()).await?.pop().map(|export| export.value))
    }

    /// Where one of its downloads is stored.
    pub fn path(&self, tenant: &str, download: &Download) -> String {
        scratch::path(tenant, &self.id, &download.name)
    }
}

struct StartExport {
    export: Export,
    tasks: [crate::platform::store::Write; 2],
}

impl Change for StartExport {
    const ABOUT: About = About::new("data_export", "Export", Risk::MoneyOrMinors, Permission::Administer);
    type Output = ();

    async fn plan(&self, tenant: &Reader, plan: &mut Plan) -> Result<()> {
        plan.summary("Export all data");
        plan.no_undo("An export changes nothing, so there is nothing to undo.");
        for earlier in tenant.list::<Export>(Range::all()).await? {
            plan.write_without_undo(tenant.discard::<Export>(&earlier.id));
        }
        self.tasks.iter().for_each(|task| plan.write_without_undo(task.clone()));
        plan.save(None, &self.export)
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct BuildExport {
    export: ExportId,
}

impl Task for BuildExport {
    const KIND: &'static str = "build-export";

    fn is_bulk(&self) -> bool {
        true
    }

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        build(run.app, &run.principal, &self.export).await.map(|()| Next::Done)
    }
}

async fn build(app: &App, principal: &Principal, id: &str) -> Result<()> {
    let reader = Reader::new(app, principal)?;
    let tenant = &principal.tenant().id;
    let Some(stored) = reader.get::<Export>(id).await?.filter(|export| export.downloads.is_empty()) else {
        return Ok(());
    };
    let mut export = stored.value.clone();
    let mut archive = Archive::new();
    let mut room = MAX_STORED_FILE_BYTES;
    let mut tables = Vec::new();
    for of_subject in reader.subjects().filter_map(|subject| subject.tables) {
        tables.extend(of_subject(&reader).await?);
    }
    for table in tables {
        let name = format!("{}.csv", table.name);
        let bytes = table.to_csv()?;
        archive.add(&name, &bytes, true)?;
        let download = Download { name, bytes: bytes.len(), rows: Some(table.rows.len()) };
        app.files.put(&export.path(tenant, &download), bytes).await?;
        export.downloads.push(download);
        export.left_out += archive.add_files(&reader, &table, &mut room).await?;
    }
    let bytes = archive.0.finish().map_err(Error::internal)?.into_inner();
    let download = Download { name: ARCHIVE.to_owned(), bytes: bytes.len(), rows: None };
    app.files.put(&export.path(tenant, &download), bytes).await?;
    export.downloads.insert(0, download);
    // If an erasure or a newer export has removed the record meanwhile, tidying removes these files too.
    let _outdated = app.store.commit(&[reader.save(Some(&stored), &export)?]).await?;
    scratch::tidy(app, tenant).await
}

struct Archive(ZipWriter<Cursor<Vec<u8>>>);

impl Archive {
    fn new() -> Self {
        Self(ZipWriter::new(Cursor::new(Vec::new())))
    }

    fn add(&mut self, name: &str, bytes: &[u8], compress: bool) -> Result<()> {
        let method = if compress { zip::CompressionMethod::Deflated } else { zip::CompressionMethod::Stored };
        // The error's own text can quote a file's name.
        let failed = || Error::internal("a file could not be added to an archive");
        self.0.start_file(name, SimpleFileOptions::default().compression_method(method)).map_err(|_| failed())?;
        self.0.write_all(bytes).map_err(|_| failed())
    }

    /// Returns how many found no room.
    async fn add_files(&mut self, reader: &Reader, table: &ExportTable, room: &mut usize) -> Result<usize> {
        for (added, file) in table.files.iter().enumerate() {
            let Some(bytes) = reader.file(file.area, &file.stored_name).await? else { continue };
            let Some(left) = room.checked_sub(bytes.len()) else { return Ok(table.files.len() - added) };
            *room = left;
            let name = file.archive_name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
            self.add(&format!("{}/{name}", table.name), &bytes, false)?;
        }
        Ok(0)
    }
}

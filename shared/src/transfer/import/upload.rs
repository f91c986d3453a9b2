//! A file on its way through the site's import: uploaded in parts, mapped, previewed, confirmed and saved.

use std::ops::Range;
use std::sync::Arc;

use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Import, Options, Report, Subject};
use crate::base::error::Kind;
use crate::base::id;
use crate::base::id::{ActivityId, UploadId};
use crate::engine::pipeline::Preview;
use crate::engine::principal::{Actor, Caller, Principal};
use crate::engine::queue::{Next, Task, TaskRun};
use crate::engine::rights::Rights;
use crate::engine::{pipeline, queue};
use crate::formats::sheet;
use crate::platform::store::{Migration, Record, Stored, Table, Write};
use crate::transfer::scratch;
use crate::{App, Error, Result};

/// What fits in one request to a function, with room to spare.
pub const PART_BYTES: usize = 3 * 1024 * 1024;
/// A longer import may outlast a request, so the worker does it.
const MOST_ROWS_IN_A_REQUEST: usize = 1_000;
const REPORT: &str = "report";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Upload {
    pub id: UploadId,
    pub options: Options,
    pub stage: Stage,
    /// The size of each part so far.
    parts: Vec<usize>,
    expires: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// With why the last confirm was refused, if one was.
    Open {
        refusal: Option<String>,
    },
    Confirmed {
        by: Actor,
        previewed: String,
    },
    /// Committed, though a large import may still be saving.
    Imported {
        activity: ActivityId,
    },
}

impl Record for Upload {
    const KIND: &'static str = "upload";
    const TABLE: Table = Table::Private;
    const MIGRATIONS: &'static [Migration] = &[Migration::adding_fields(2)];

    fn id(&self) -> String {
        self.id.to_string()
    }

    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// One upload, as an admin of its tenant works on it.
pub struct Importing<'a> {
    app: &'a App,
    admin: &'a Principal,
    pub upload: Stored<Upload>,
}

impl<'a> Importing<'a> {
    pub async fn begin(app: &'a App, admin: &'a Principal) -> Result<Self> {
        let tenant = &admin.tenant().id;
        let expires = app.clock.now() + scratch::LIFETIME;
        let options = Options::default();
        let stage = Stage::Open { refusal: None };
        let upload = Upload { id: id::random(UploadId::PREFIX).into(), options, stage, parts: Vec::new(), expires };
        let write = app.store.partition(tenant).overwrite(&upload)?;
        let upload = Stored::after(&write, upload);
        app.store.write_each(&[write, scratch::tidy_at(app, tenant, expires)?]).await?;
        Ok(Self { app, admin, upload })
    }

    pub async fn resume(app: &'a App, admin: &'a Principal, id: &str) -> Result<Self> {
        let upload = app.store.partition(&admin.tenant().id).get(id).await?;
        Ok(Self { app, admin, upload: upload.ok_or_else(gone)? })
    }

    /// Adds the bytes that start at `offset`, which must be where the last part ended.
    pub async fn append(&mut self, offset: usize, bytes: Vec<u8>) -> Result<()> {
        let parts = &self.upload.parts;
        sheet::check_size(offset.saturating_add(bytes.len()))?;
        let in_order = offset == parts.iter().sum::<usize>() && parts.iter().all(|&size| size == PART_BYTES);
        if !in_order || !matches!(self.upload.stage, Stage::Open { .. }) {
            return Err(Error::invalid("The upload did not arrive whole. Choose the file and try again."));
        }
        let size = bytes.len();
        self.app.files.put(&self.path(&parts.len().to_string()), bytes).await?;
        self.update(|upload| upload.parts.push(size), None).await
    }

    pub async fn read(&self) -> Result<Import> {
        let paths: Vec<String> = (0..self.upload.parts.len()).map(|part| self.path(&part.to_string())).collect();
        let parts = try_join_all(paths.iter().map(|path| self.app.files.get(path))).await?;
        let bytes = parts.into_iter().collect::<Option<Vec<_>>>().ok_or_else(gone)?.concat();
        let sheet = Arc::new(Subject::of(self.admin.tenant()).read(&bytes)?);
        Ok(Import { sheet, options: self.upload.options.clone(), previewed: None })
    }

    pub async fn set_options(&mut self, options: Options) -> Result<()> {
        if !matches!(self.upload.stage, Stage::Open { .. }) {
            return Ok(());
        }
        self.update(|upload| (upload.options, upload.stage) = (options, Stage::Open { refusal: None }), None).await
    }

    /// Also keeps the counts and the rejected rows, for [`Self::report`].
    pub async fn preview(&self, import: &Import, places: Range<usize>) -> Result<(Report, Preview)> {
        let (report, preview) = import.preview_rows(self.app, self.admin, places).await?;
        let kept = Report { questions: Vec::new(), rows: Vec::new(), ..report.clone() };
        self.app.files.put(&self.path(REPORT), serde_json::to_vec(&kept)?).await?;
        Ok((report, preview))
    }

    /// Of the import, or else of the last preview.
    pub async fn report(&self) -> Result<Report> {
        Ok(serde_json::from_slice(&self.app.files.get(&self.path(REPORT)).await?.ok_or_else(gone)?)?)
    }

    /// Imports the file, provided that the outcome is still the previewed one. A second confirm does nothing.
    pub async fn confirm(&mut self, previewed: &str) -> Result<()> {
        if !matches!(self.upload.stage, Stage::Open { .. }) {
            return Ok(());
        }
        let app = self.app;
        let report = self.report().await?;
        let is_short =
            report.created + report.updated + report.unchanged + report.rejected.len() <= MOST_ROWS_IN_A_REQUEST;
        // The worker also steps in if this request dies.
        let due = if is_short { app.clock.now() + queue::LEASE } else { app.clock.now() };
        let task =
            queue::enqueue(&app.store, &self.admin.tenant().id, &RunImport { upload: self.upload.id.clone() }, due)?;
        let stage = Stage::Confirmed { by: self.admin.actor().clone(), previewed: previewed.to_owned() };
        self.update(|upload| upload.stage = stage, Some(task)).await?;
        if is_short { Box::pin(self.run()).await } else { Ok(()) }
    }

    pub async fn discard(self) -> Result<()> {
        let tenant = &self.admin.tenant().id;
        self.app.store.write_each(&[self.app.store.partition(tenant).discard::<Upload>(&self.upload.id)]).await?;
        scratch::tidy(self.app, tenant).await
    }

    async fn run(&mut self) -> Result<()> {
        let Stage::Confirmed { by, previewed } = self.upload.stage.clone() else { return Ok(()) };
        let admin = Principal::new(Caller::new(self.admin.tenant().clone(), by, Rights::of_admin()), None);
        let import = Import { previewed: Some(previewed), ..self.read().await? };
        let stage = match import.apply(self.app, &admin).await {
            Ok(committed) => {
                // The import is made, and trying it again would be refused as stale.
                let _logged = self.app.files.put(&self.path(REPORT), serde_json::to_vec(&committed.result)?).await;
                Stage::Imported { activity: committed.activity_id }
            }
            Err(error) if error.kind == Kind::Internal => return Err(error),
            Err(error) => Stage::Open { refusal: Some(error.for_people()) },
        };
        let spent_parts = if matches!(stage, Stage::Imported { .. }) { self.upload.parts.len() } else { 0 };
        self.update(|upload| upload.stage = stage, None).await?;
        for part in 0..spent_parts {
            self.app.files.delete(&self.path(&part.to_string())).await?;
        }
        Ok(())
    }

    async fn update(&mut self, alter: impl FnOnce(&mut Upload), with: Option<Write>) -> Result<()> {
        let mut upload = self.upload.value.clone();
        alter(&mut upload);
        let write = self.app.store.partition(&self.admin.tenant().id).save(Some(&self.upload), &upload)?;
        let saved = Stored::after(&write, upload);
        if !self.app.store.commit(&Vec::from_iter([write].into_iter().chain(with))).await?.is_done() {
            // An erasure may have removed the record, and so must not leave a file that came after it.
            scratch::tidy(self.app, &self.admin.tenant().id).await?;
            return Err(Error::blocked("This upload has just changed elsewhere. Load its page again."));
        }
        self.upload = saved;
        Ok(())
    }

    fn path(&self, file: &str) -> String {
        scratch::path(&self.admin.tenant().id, &self.upload.id, file)
    }
}

fn gone() -> Error {
    Error::not_found("That upload is gone: uploads last a day, and an erasure deletes them. Upload the file again.")
}

#[derive(Serialize, Deserialize)]
pub(in crate::transfer) struct RunImport {
    upload: UploadId,
}

impl Task for RunImport {
    const KIND: &'static str = "run-import";

    async fn run(self, run: &TaskRun<'_>) -> Result<Next> {
        if run.principal.tenant().state.job.is_some() {
            pipeline::FinishJob.run(run).await?;
            return Ok(Next::At(run.app.clock.now()));
        }
        match Importing::resume(run.app, &run.principal, &self.upload).await {
            Err(error) if error.kind == Kind::NotFound => {}
            importing => importing?.run().await?,
        }
        Ok(Next::Done)
    }
}

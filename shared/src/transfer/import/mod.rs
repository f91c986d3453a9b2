//! Importing a file of members or donations, as one change.

mod column;
mod donations;
mod mapping;
mod members;
mod question;
mod report;
pub mod upload;
mod vocabulary;

use std::ops::Range;
use std::sync::Arc;

pub(super) use mapping::OWN_EXPORT;
use mapping::Vocabulary;
pub use mapping::{Mapping, Source};
pub(super) use members::{
    CUSTOM_PREFIX, FURTHER, SOURCES as MEMBER_SOURCES, merged_key, relatives_cell, split_source_key, version_cell,
    year_groups_cells,
};
pub use question::{Choice, Options, Question, Topic};
use report::Tally;
pub use report::{Outcome, Reading, Rejected, Report};

use crate::base::error::Kind;
use crate::base::id;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::{Committed, Plan, Planner, Preview};
use crate::engine::principal::Principal;
use crate::engine::tenant::{Tenant, TenantKind};
use crate::formats::sheet::{Row, Sheet};
use crate::{App, Error, Result};

/// A club imports members, and an organisation donations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Members,
    Donations,
}

impl Subject {
    pub fn of(tenant: &Tenant) -> Self {
        if tenant.kind == TenantKind::Club { Self::Members } else { Self::Donations }
    }

    pub fn read(self, bytes: &[u8]) -> Result<Sheet> {
        // These head a column of names, but fill a column of roles just as often.
        const ROLES: &str = "member fencer student player athlete child participant parent guardian mother father donor \
            supporter mitglied kind mutter vater membre adherent enfant mere pere socio alumno madre padre tutor";
        let is_role = |key: &str| ROLES.split_whitespace().any(|role| role == key);
        Sheet::read(bytes, &|key| !is_role(key) && self.vocabulary().guess(key).is_some())
    }

    /// All that a column can be read as.
    pub fn labels(self) -> impl Iterator<Item = &'static str> {
        self.vocabulary().meanings.iter().map(|meaning| meaning.1)
    }

    /// The headings above a [`Reading`]'s cells.
    pub fn shown(self) -> &'static [&'static str] {
        self.vocabulary().shown
    }

    fn vocabulary(self) -> &'static Vocabulary {
        match self {
            Self::Members => &members::VOCABULARY,
            Self::Donations => &donations::VOCABULARY,
        }
    }
}

#[derive(Clone)]
pub struct Import {
    pub sheet: Arc<Sheet>,
    pub options: Options,
    /// The [`Report::fingerprint`] that was previewed. Any other outcome is refused.
    pub previewed: Option<String>,
}

/// An import, with the places of the rows that its preview shows. Without any, it is to be committed.
struct Attempt {
    import: Import,
    shown: Option<Range<usize>>,
}

struct ImportMembers(Attempt);
struct ImportDonations(Attempt);

impl Change for ImportMembers {
    const ABOUT: About = About::new("members_import", "Import members", Risk::MoneyOrMinors, Permission::Administer);
    type Output = Report;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Report> {
        self.0.plan(Subject::Members, club, plan).await
    }
}

impl Change for ImportDonations {
    const ABOUT: About =
        About::new("donations_import", "Import donations", Risk::MoneyOrMinors, Permission::Administer);
    type Output = Report;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<Report> {
        self.0.plan(Subject::Donations, organisation, plan).await
    }
}

impl Import {
    /// What importing would do to every row, and what must be answered first. Nothing is stored.
    pub async fn preview(&self, app: &App, principal: &Principal) -> Result<(Report, Preview)> {
        self.preview_rows(app, principal, 0..usize::MAX).await
    }

    /// Like [`Self::preview`], with only the rows at these places. The counts still cover all.
    pub async fn preview_rows(
        &self,
        app: &App,
        principal: &Principal,
        places: Range<usize>,
    ) -> Result<(Report, Preview)> {
        let change = self.change(principal, Some(places));
        let (plan, report) = pipeline::draft(app, principal, &*change, &id::random("")).await?;
        Ok((serde_json::from_value(report)?, plan.preview()))
    }

    /// Commits it, unless a question is open. A large import may still be saving afterwards; see
    /// [`pipeline::finish_job`].
    pub async fn apply(&self, app: &App, principal: &Principal) -> Result<Committed> {
        pipeline::apply(app, principal, &*self.change(principal, None)).await
    }

    /// Those that the admin has not left out.
    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.sheet.rows.iter().filter(|row| !self.options.skipped.contains(&row.number))
    }

    fn change(&self, principal: &Principal, shown: Option<Range<usize>>) -> Box<dyn Planner> {
        let attempt = Attempt { import: self.clone(), shown };
        match Subject::of(principal.tenant()) {
            Subject::Members => Box::new(ImportMembers(attempt)),
            Subject::Donations => Box::new(ImportDonations(attempt)),
        }
    }
}

impl Attempt {
    async fn plan(&self, subject: Subject, tenant: &Reader, plan: &mut Plan) -> Result<Report> {
        let Self { import, shown } = self;
        let mapping = Mapping::new(subject, &import.sheet, &import.options)?;
        let mut report = match subject {
            _ if !mapping.is_complete() => Tally::new(import, &mapping).finish(),
            Subject::Members => members::plan(import, &mapping, tenant, plan).await?,
            Subject::Donations => donations::plan(import, &mapping, tenant, plan).await?,
        };
        let noun = if subject == Subject::Members { "members" } else { "donations" };
        plan.summary(format!("Import {noun}: {}", report.counts()));
        if let Some(places) = shown {
            report.narrow(places, import, &mapping);
            return Ok(report);
        }
        if let Some(question) = report.open_questions().next() {
            return Err(Error::blocked(format!("Nothing was imported, since a question is open. {}", question.text)));
        }
        if import.previewed.as_ref().is_some_and(|previewed| *previewed != report.fingerprint) {
            let message = "The outcome has changed since the preview, so nothing was imported. Check the new preview.";
            return Err(Error::new(Kind::TokenStale, message));
        }
        Ok(Report { questions: Vec::new(), rows: Vec::new(), ..report })
    }
}

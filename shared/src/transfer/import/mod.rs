//! Importing a file of members or donations, as one change.

mod donations;
mod mapping;
mod members;
mod report;
pub mod upload;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use mapping::OWN_EXPORT;
use mapping::Vocabulary;
pub use mapping::{Mapping, Source};
pub(super) use members::{
    CUSTOM_PREFIX, FURTHER, SOURCES as MEMBER_SOURCES, merged_key, relatives_cell, split_source_key,
};
pub use report::{Rejected, Report};
use serde::{Deserialize, Serialize};

use crate::base::error::Kind;
use crate::base::id;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline;
use crate::engine::pipeline::{Committed, Plan, Planner, Preview};
use crate::engine::principal::Principal;
use crate::engine::tenant::{Tenant, TenantKind};
use crate::formats::sheet::{DateOrder, DecimalMark, Sheet};
use crate::{App, Error, Result};

/// A club imports members, and an organisation donations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Members,
    Donations,
}

/// A person's corrections, and their answers to what the file leaves open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The label of the field in a column, where the guess was wrong.
    pub columns: BTreeMap<usize, String>,
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    /// The club to take from a list that covers many.
    pub only_club: Option<String>,
}

impl Subject {
    pub fn of(tenant: &Tenant) -> Self {
        if tenant.kind == TenantKind::Club { Self::Members } else { Self::Donations }
    }

    pub fn read(self, bytes: &[u8]) -> Result<Sheet> {
        Sheet::read(bytes, &|key| self.vocabulary().guess(key).is_some())
    }

    /// All that a column can be read as.
    pub fn labels(self) -> impl Iterator<Item = &'static str> {
        self.vocabulary().meanings.iter().map(|meaning| meaning.1)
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

struct ImportMembers(Import);
struct ImportDonations(Import);

impl Change for ImportMembers {
    const ABOUT: About = About::new("members_import", "Import members", Risk::MoneyOrMinors, Permission::Administer);
    type Output = Report;

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<Report> {
        let mapping = Mapping::new(Subject::Members, &self.0.sheet, &self.0.options)?;
        self.0.conclude("members", members::plan(&self.0, &mapping, club, plan).await?, plan)
    }
}

impl Change for ImportDonations {
    const ABOUT: About =
        About::new("donations_import", "Import donations", Risk::MoneyOrMinors, Permission::Administer);
    type Output = Report;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<Report> {
        let mapping = Mapping::new(Subject::Donations, &self.0.sheet, &self.0.options)?;
        self.0.conclude("donations", donations::plan(&self.0, &mapping, organisation, plan).await?, plan)
    }
}

impl Import {
    /// What importing would do. Nothing is stored.
    pub async fn preview(&self, app: &App, principal: &Principal) -> Result<(Report, Preview)> {
        let (plan, report) = pipeline::draft(app, principal, &*self.change(principal), &id::random("")).await?;
        Ok((serde_json::from_value(report)?, plan.preview()))
    }

    /// Commits it. A large import may still be saving afterwards; see [`pipeline::finish_job`].
    pub async fn apply(&self, app: &App, principal: &Principal) -> Result<Committed> {
        pipeline::apply(app, principal, &*self.change(principal)).await
    }

    fn change(&self, principal: &Principal) -> Box<dyn Planner> {
        match Subject::of(principal.tenant()) {
            Subject::Members => Box::new(ImportMembers(self.clone())),
            Subject::Donations => Box::new(ImportDonations(self.clone())),
        }
    }

    fn conclude(&self, noun: &str, report: Report, plan: &mut Plan) -> Result<Report> {
        if self.previewed.as_ref().is_some_and(|previewed| *previewed != report.fingerprint) {
            let message = "The data has changed since the preview, so this attempt imported nothing. The new preview shows what is left.";
            return Err(Error::new(Kind::TokenStale, message));
        }
        plan.summary(format!("Import {noun}: {}", report.counts()));
        Ok(report)
    }
}

//! How a subject declares itself. The rest of the product asks the declarations, and keeps no list of its own.

use std::collections::HashMap;
use std::sync::OnceLock;

use futures_util::future::BoxFuture;

use super::action::{Action, Catalogue, Filter, Reader};
use super::pipeline::Plan;
use super::queue::Handler;
use super::shape::Shape;
use super::tenant::TenantKind;
use crate::formats::table::ExportTable;
use crate::platform::store::Key;
use crate::{Error, Result};

type Planning<'a> = BoxFuture<'a, Result<()>>;
/// Adds a subject's part to a change that is about one person, given by id.
pub type AboutPerson = for<'a> fn(&'a Reader, &'a mut Plan, &'a str) -> Planning<'a>;
/// Likewise, for a duplicate and then the person who stays.
pub type AboutTwo = for<'a> fn(&'a Reader, &'a mut Plan, &'a str, &'a str) -> Planning<'a>;
pub type AboutPlan = for<'a> fn(&'a Reader, &'a mut Plan) -> Planning<'a>;
pub type Tables = for<'a> fn(&'a Reader) -> BoxFuture<'a, Result<Vec<ExportTable>>>;

/// It has no default, so a subject must say of each part what it does, if only `None`.
#[derive(Clone, Copy)]
pub struct Subject {
    pub tenants: &'static [TenantKind],
    /// Every kind that it keeps in a tenant's partition.
    pub records: fn() -> Vec<Shape>,
    pub actions: fn() -> Vec<Action>,
    /// Its fields of `match`.
    pub filter: Option<Filter>,
    pub tasks: fn() -> Vec<Handler>,
    /// For an export.
    pub tables: Option<Tables>,
    pub leave: Option<AboutPerson>,
    pub merge: Option<AboutTwo>,
    pub erase: Option<AboutPerson>,
    /// Brings what it derives into line with the records that an undo puts back, and refuses an undo that would
    /// break one of its rules.
    pub after_undo: Option<AboutPlan>,
}

impl Subject {
    pub const OF_CLUBS: &[TenantKind] = &[TenantKind::Club];
    pub const OF_ORGANISATIONS: &[TenantKind] = &[TenantKind::Organisation];
    pub const OF_ALL_TENANTS: &[TenantKind] = &[TenantKind::Club, TenantKind::Organisation];
}

pub struct Subjects {
    list: &'static [Subject],
    club_actions: OnceLock<Catalogue>,
    organisation_actions: OnceLock<Catalogue>,
    shapes: OnceLock<HashMap<&'static str, Shape>>,
}

impl Subjects {
    pub const fn new(list: &'static [Subject]) -> Self {
        Self { list, club_actions: OnceLock::new(), organisation_actions: OnceLock::new(), shapes: OnceLock::new() }
    }

    pub fn all(&self) -> &'static [Subject] {
        self.list
    }

    pub fn of(&self, tenant: TenantKind) -> impl Iterator<Item = &'static Subject> + use<> {
        self.list.iter().filter(move |subject| subject.tenants.contains(&tenant))
    }

    /// Everything that the keys and apps of such a tenant can call.
    pub fn catalogue(&self, tenant: TenantKind) -> &Catalogue {
        let catalogue = match tenant {
            TenantKind::Club => &self.club_actions,
            TenantKind::Organisation => &self.organisation_actions,
        };
        catalogue.get_or_init(|| {
            let actions = self.of(tenant).flat_map(|subject| (subject.actions)());
            Catalogue::new(actions.collect(), self.of(tenant).filter_map(|subject| subject.filter).collect())
        })
    }

    pub fn shapes(&self) -> &HashMap<&'static str, Shape> {
        let shapes = || self.list.iter().flat_map(|subject| (subject.records)());
        self.shapes.get_or_init(|| shapes().map(|shape| (shape.kind, shape)).collect())
    }

    pub fn shape(&self, key: &Key) -> Result<&Shape> {
        let undeclared = || Error::internal(format_args!("no subject declares the kind {}", key.kind()));
        self.shapes().get(key.kind()).ok_or_else(undeclared)
    }
}

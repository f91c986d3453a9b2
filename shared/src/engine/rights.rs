//! What a principal may do, about whom, and with which private fields.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// What an action needs of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    /// Members, groups, the schedule, results and shared files.
    Look,
    /// Invoices, payments and subscriptions.
    LookAtMoney,
    /// Totals over the whole club, its messages and its log.
    Reports,
    /// Members, families and groups.
    Roster,
    /// Creating, moving and cancelling classes.
    Schedule,
    Book,
    Door,
    Message,
    Money,
    Sign,
    /// Accepting one's own invitation to be an admin.
    Join,
    /// Saving results and files.
    Records,
    Undo,
    /// Settings, admins, keys and apps; import, export, merging and erasure.
    Administer,
    /// One of the supporter API's scopes.
    Scope(&'static str),
}

impl Permission {
    const OF_READ_KEYS: [Self; 3] = [Self::Look, Self::LookAtMoney, Self::Reports];
    const OF_WRITE_KEYS: [Self; 8] =
        [Self::Roster, Self::Schedule, Self::Book, Self::Door, Self::Message, Self::Money, Self::Records, Self::Undo];
    const OF_ADMINS: [Self; 2] = [Self::Sign, Self::Administer];

    /// Whether its actions keep to the people whom the caller may see. The others bear on the whole tenant, and
    /// would come out wrong on a part of it.
    fn keeps_to_people(self) -> bool {
        matches!(self, Self::Look | Self::LookAtMoney | Self::Book | Self::Door | Self::Message | Self::Sign)
    }
}

/// What a key or an app was granted, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    Read,
    Write,
    /// Like `Write`, but a confirmed change is dropped.
    Test,
    /// The supporter API's scopes.
    Scopes(BTreeSet<String>),
}

impl Access {
    /// For the log.
    pub(crate) fn purpose(&self) -> &'static str {
        match self {
            Self::Read | Self::Scopes(_) => "to look things up",
            Self::Write => "to make changes",
            Self::Test => "for tests",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Rights {
    pub permissions: BTreeSet<Permission>,
    pub scopes: BTreeSet<String>,
    pub people: People,
    pub private: Private,
    pub oversight: Oversight,
}

/// Whom a principal may see.
#[derive(Clone, Debug)]
pub enum People {
    Everyone,
    Only(BTreeSet<String>),
    /// Also the bare name of anyone else whom their own records mention, as on an invoice's lines.
    OnlyAndNames(BTreeSet<String>),
}

/// Which private records of those people it may read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Private {
    Nothing,
    Kinds(&'static [&'static str]),
    /// Private files too.
    Everything,
}

/// What stands between a plan and its commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oversight {
    /// The operator and the product itself: not even a suspension.
    None,
    /// A person at a page.
    Suspension,
    /// Keys and apps: also a confirm, and the club's rules.
    Rules,
    /// As for `Rules`, and then the plan is dropped.
    Rehearsal,
}

impl Rights {
    pub fn of_admin() -> Self {
        let permissions =
            Permission::OF_READ_KEYS.into_iter().chain(Permission::OF_WRITE_KEYS).chain(Permission::OF_ADMINS);
        Self { permissions: permissions.collect(), private: Private::Everything, ..Self::of_link(People::Everyone, []) }
    }

    pub fn of_operator() -> Self {
        Self { oversight: Oversight::None, ..Self::of_admin() }
    }

    /// A key's or an app's.
    pub fn of_access(access: &Access) -> Self {
        let lookups = Self { oversight: Oversight::Rules, ..Self::of_link(People::Everyone, Permission::OF_READ_KEYS) };
        let with_changes = || Permission::OF_READ_KEYS.into_iter().chain(Permission::OF_WRITE_KEYS).collect();
        match access {
            Access::Read => lookups,
            Access::Write => Self { permissions: with_changes(), ..lookups },
            Access::Test => Self { permissions: with_changes(), oversight: Oversight::Rehearsal, ..lookups },
            Access::Scopes(scopes) => Self { permissions: BTreeSet::new(), scopes: scopes.clone(), ..lookups },
        }
    }

    /// A mailed link's: one thing, about those whom it names.
    pub fn of_link(people: People, permissions: impl IntoIterator<Item = Permission>) -> Self {
        Self {
            permissions: permissions.into_iter().collect(),
            scopes: BTreeSet::new(),
            people,
            private: Private::Nothing,
            oversight: Oversight::Suspension,
        }
    }

    pub fn allow(&self, permission: Permission) -> bool {
        match permission {
            Permission::Scope(scope) => self.scopes.contains(scope),
            _ => {
                self.permissions.contains(&permission)
                    && (self.people.limit().is_none() || permission.keeps_to_people())
            }
        }
    }

    pub(super) fn allow_changes(&self) -> bool {
        self.permissions
            .iter()
            .any(|&permission| !Permission::OF_READ_KEYS.contains(&permission) && self.allow(permission))
    }
}

impl People {
    /// `None` stands for everyone.
    pub fn limit(&self) -> Option<&BTreeSet<String>> {
        match self {
            Self::Everyone => None,
            Self::Only(people) | Self::OnlyAndNames(people) => Some(people),
        }
    }

    pub fn include(&self, person: &str) -> bool {
        self.limit().is_none_or(|people| people.contains(person))
    }
}

impl Private {
    pub(super) fn includes(self, kind: &str) -> bool {
        match self {
            Self::Nothing => false,
            Self::Kinds(kinds) => kinds.contains(&kind),
            Self::Everything => true,
        }
    }
}

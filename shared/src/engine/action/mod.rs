//! An action is declared once, as its input type. The MCP tool, the REST route, the OpenAPI operation and the
//! reference page all come from that declaration.

mod arguments;
mod brief;
mod catalogue;
mod filter;
mod paging;
mod reader;
mod schema;
mod sight;

pub use brief::Brief;
pub use catalogue::{Action, Catalogue, Reply};
pub use filter::{Criteria, Filter, Test};
pub use paging::{Page, Paged, Window, WindowInput};
pub use reader::Reader;
pub use schema::output_schema_of;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use super::rights::Permission;
use crate::Result;
use crate::engine::pipeline::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    Lookup,
    ChangesData,
    Messages,
    Deletes,
    MoneyOrMinors,
}

/// How careful an app should be, in MCP's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hints {
    pub read_only: bool,
    pub destructive: bool,
    pub idempotent: bool,
    pub open_world: bool,
}

impl Risk {
    pub const OF_CHANGES: [Self; 4] = [Self::ChangesData, Self::Messages, Self::Deletes, Self::MoneyOrMinors];

    pub fn label(self) -> &'static str {
        match self {
            Self::Lookup => "Lookups",
            Self::ChangesData => "Changes club data",
            Self::Messages => "Emails or messages people",
            Self::Deletes => "Deletes or cancels",
            Self::MoneyOrMinors => "Money, minors’ data",
        }
    }

    pub fn hints(self) -> Hints {
        Hints {
            read_only: self == Self::Lookup,
            destructive: matches!(self, Self::Deletes | Self::MoneyOrMinors),
            idempotent: matches!(self, Self::Lookup | Self::ChangesData),
            open_world: matches!(self, Self::Messages | Self::Deletes),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct About {
    pub name: &'static str,
    pub title: &'static str,
    pub risk: Risk,
    pub needs: Permission,
    /// For a model: what it does and when to call it.
    pub description: &'static str,
    /// Arguments, as JSON, that work on the demo club. `"<member>"` and the like stand for an id.
    pub example: &'static str,
    /// Callable, but never listed.
    pub older_names: &'static [&'static str],
    /// See [`Self::going_ahead`].
    pub goes_ahead: bool,
    pub brief: Option<Brief>,
}

impl About {
    /// All that a change needs if it is in no catalogue, and so is out of every key's reach.
    pub const fn new(name: &'static str, title: &'static str, risk: Risk, needs: Permission) -> Self {
        Self {
            name,
            title,
            risk,
            needs,
            description: "",
            example: "{}",
            older_names: &[],
            goes_ahead: false,
            brief: None,
        }
    }

    pub const fn description(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    pub const fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    /// For a change that someone stands waiting for, and that is right even on a roster which is partly saved. It need
    /// not wait for a large change, unless that one writes a kind of record or a member's field that it uses.
    pub const fn going_ahead(self) -> Self {
        Self { goes_ahead: true, ..self }
    }

    /// For a list: the field that holds its rows, and what each keeps when the caller asks for brief ones.
    pub const fn brief(self, rows: &'static str, fields: &'static [&'static str]) -> Self {
        Self { brief: Some(Brief { rows, fields }), ..self }
    }

    pub const fn older_names(self, older_names: &'static [&'static str]) -> Self {
        Self { older_names, ..self }
    }
}

pub trait Lookup: Send + 'static {
    const ABOUT: About;
    type Output: Serialize + Send;

    fn run(self, club: &Reader) -> impl Future<Output = Result<Self::Output>> + Send;

    /// Moves a file out of the output, for transports that can show one.
    fn attachment(_output: &mut Self::Output) -> Option<Attachment> {
        None
    }
}

pub trait Change: Send + Sync + 'static {
    const ABOUT: About;
    type Output: Serialize + Send;

    /// Reads, and says in `plan` what would change. It runs for the preview, again for the confirm, and once
    /// more whenever another change got in first, so it must have no other effect.
    fn plan(&self, club: &Reader, plan: &mut Plan) -> impl Future<Output = Result<Self::Output>> + Send;
}

#[derive(Clone, Debug)]
pub struct Attachment {
    pub uri: String,
    pub media_type: String,
    pub bytes: Vec<u8>,
}

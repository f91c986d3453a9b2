//! The group record. A member's record lists the groups that they are in.

use serde::{Deserialize, Serialize};

use super::naming::Named;
use crate::base::id::GroupId;
use crate::platform::store::Record;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub id: GroupId,
    pub name: String,
    /// The first and last year of birth, for a group that the club keeps by age. Keys never see them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub birth_years: Option<(i16, i16)>,
}

impl Record for Group {
    const KIND: &'static str = "roster#group";

    fn id(&self) -> String {
        self.id.to_string()
    }
}

impl Named for Group {
    fn id(&self) -> &str {
        &self.id
    }

    fn name(&self) -> &str {
        &self.name
    }
}

//! What a pay link lets its holder see.

use crate::engine::rights::{People, Permission, Rights};
use crate::identity::links::{Grants, PayLink};

impl Grants for PayLink {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn rights(&self) -> Rights {
        Rights::of_link(People::OnlyAndNames([self.payer.to_string()].into()), [Permission::LookAtMoney])
    }
}

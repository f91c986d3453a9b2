//! Who runs a tenant.

use crate::action::{About, Change, Reader, Risk};
use crate::auth::Principal;
use crate::pipeline::{self, Plan};
use crate::tenant::{Admin, MAX_ADMINS};
use crate::{App, Error, Result};

/// Makes an existing account an admin.
pub async fn appoint(app: &App, by: &Principal, admin: Admin) -> Result<()> {
    super::link(app, &admin.account, &by.tenant().id).await?;
    pipeline::apply(app, by, &Appoint(admin)).await.map(drop)
}

struct Appoint(Admin);

impl Change for Appoint {
    const ABOUT: About = About::new("admin_add", "Add an admin", Risk::ChangesData);
    type Output = ();

    async fn plan(&self, _: &Reader, plan: &mut Plan) -> Result<()> {
        let admins = &mut plan.tenant_mut().admins;
        if admins.len() >= MAX_ADMINS {
            return Err(Error::blocked(format!("There can be {MAX_ADMINS} admins. Remove one first.")));
        }
        admins.push(self.0.clone());
        Ok(())
    }
}

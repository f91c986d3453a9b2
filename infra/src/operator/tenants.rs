//! Listing, finding, suspending and deleting tenants.

use shared::engine::action::{About, Change, Permission, Reader, Risk};
use shared::engine::pipeline::Plan;
use shared::engine::principal::Principal;
use shared::engine::tenant::{Admin, Tenant};
use shared::engine::{pipeline, queue};
use shared::identity::{accounts, keys, oauth};
use shared::platform::files::Area;
use shared::platform::secrets::payments_secret;
use shared::platform::services::Services;
use shared::platform::store::{Stored, Table, Write};
use shared::transfer::restore::{self, Deletion};
use shared::{App, Error, Result};

pub async fn find(app: &App, slug: &str) -> Result<Stored<Tenant>> {
    let missing = || {
        Error::not_found(format!("There is no club or organisation \"{slug}\". `club-office tenant list` names them."))
    };
    Tenant::by_slug(app, slug).await?.ok_or_else(missing)
}

/// In the order of their slugs.
pub async fn all(app: &App) -> Result<Vec<Tenant>> {
    let listings = Tenant::directory(app).await?;
    let heads: Vec<_> = listings.iter().map(|listing| app.store.partition(&listing.tenant).key::<Tenant>("")).collect();
    let mut tenants = Vec::new();
    for head in app.store.items(heads).await? {
        tenants.push(head.parse::<Tenant>()?.value);
    }
    tenants.sort_by(|a, b| a.slug.cmp(&b.slug));
    Ok(tenants)
}

pub async fn set_suspended(app: &App, tenant: &Tenant, suspended: bool) -> Result<()> {
    pipeline::apply(app, &Principal::operator(app, &tenant.id).await?, &Suspension(suspended)).await.map(drop)
}

struct Suspension(bool);

impl Change for Suspension {
    const ABOUT: About =
        About::new("suspension", "Suspend or resume", Risk::Deletes, Permission::Administer).going_ahead();
    type Output = ();

    async fn plan(&self, _: &Reader, plan: &mut Plan) -> Result<()> {
        plan.summary(if self.0 { "Suspend all access" } else { "Resume access" });
        plan.tenant_mut().suspended = self.0;
        Ok(())
    }
}

/// Removes all that the tenant has but the ids of those whom it erased or merged, and the accounts that run nothing else.
pub async fn delete(app: &App, services: &Services, tenant: &Tenant) -> Result<()> {
    delete_but_accounts_of(&[], Deletion::ForGood, app, services, tenant).await
}

/// The head goes last, so an interrupted deletion leaves a suspended tenant that can be deleted again.
pub(super) async fn delete_but_accounts_of(
    staying: &[Admin],
    deletion: Deletion,
    app: &App,
    services: &Services,
    tenant: &Tenant,
) -> Result<()> {
    set_suspended(app, tenant, true).await?;
    restore::set_departures_aside(app, &tenant.id, deletion).await?;
    let operator = Principal::operator(app, &tenant.id).await?;
    for key in keys::list(app, &operator).await? {
        keys::revoke(app, &operator, &key.id).await?;
    }
    oauth::end_all(app, &tenant.id).await?;
    let leaves = |admin: &&Admin| staying.iter().all(|other| other.account != admin.account);
    for admin in operator.tenant().admins.iter().filter(leaves) {
        accounts::unlink(app, &admin.account, &tenant.id).await?;
    }
    services.secrets.delete(&payments_secret(&tenant.id)).await?;
    for area in Area::ALL {
        for path in app.files.list(&area.path(&tenant.id, "")).await? {
            app.files.delete(&path).await?;
        }
    }

    let head = app.store.partition(&tenant.id).discard::<Tenant>("");
    let mut deletions = Vec::new();
    for table in Table::ALL {
        let keys = app.store.keys(table, &tenant.id).await?.into_iter().filter(|key| *key != head.key);
        deletions.extend(keys.map(Write::discard));
    }
    super::write_all(&app.store, "Deleting", &deletions).await?;
    // A restore brings the tenant's id back, and these would then run on the restored records.
    queue::drop_tasks(&app.store, &tenant.id).await?;
    app.store.commit(&[head, tenant.unlisting(app)]).await.map(drop)
}

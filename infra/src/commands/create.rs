//! `club-office club create` and `club-office organisation create`.

use anyhow::{Result, ensure};
use serde_json::json;
use shared::App;
use shared::base::text;
use shared::club::staff::invitations;
use shared::engine::tenant::{NewTenant, Tenant, TenantKind};

use super::Common;

#[derive(clap::Subcommand)]
pub enum Create {
    /// Create it, and print its first admin's invitation link. No mail is sent.
    Create {
        /// Its short name: lower-case letters, digits and hyphens.
        slug: String,
        #[arg(long)]
        name: String,
        /// An IANA time zone, such as America/New_York.
        #[arg(long)]
        zone: String,
        /// An ISO 4217 code, such as USD.
        #[arg(long)]
        currency: String,
        #[command(flatten)]
        admin: Invitee,
        #[command(flatten)]
        common: Common,
    },
}

#[derive(clap::Args)]
pub struct Invitee {
    #[arg(long, value_name = "EMAIL")]
    admin_email: String,
    #[arg(long, value_name = "NAME")]
    admin_name: String,
}

impl Create {
    pub async fn run(self, kind: TenantKind) -> Result<()> {
        let Self::Create { slug, name, zone, currency, admin, common } = self;
        let (app, _) = common.target.open().await?;
        admin.check()?;
        let is_local = common.target.data.is_some();
        ensure!(
            kind == TenantKind::Club || is_local || app.config.organisation_url(&slug).is_some(),
            "this stack has no address for {slug}. Deploy it with OrganisationSlug={slug}, or with a DomainName."
        );
        let tenant =
            Tenant::create(&app, NewTenant { kind, slug: &slug, name: &name, zone: &zone, currency: &currency })
                .await?;
        let app = if is_local { common.target.with_local_address(&tenant).await? } else { app };
        admin.invite(&app, &tenant, &common).await
    }
}

impl Invitee {
    /// So that a typo leaves no tenant without an admin.
    fn check(&self) -> Result<()> {
        text::email(&self.admin_email)?;
        text::line("admin's name", &self.admin_name, shared::club::members::member_save::MAX_NAME_LENGTH)?;
        Ok(())
    }

    pub(super) async fn invite(&self, app: &App, tenant: &Tenant, common: &Common) -> Result<()> {
        let link = invitations::by_operator(app, &tenant.id, &self.admin_email, &self.admin_name).await?;
        let url = tenant.url(&app.config);
        let result = json!({ "slug": tenant.slug, "id": tenant.id, "url": url, "invitation_url": link });
        common.output.print(
            &result,
            &format!("{} is at {url}. Give {} this link, which works once:\n{link}", tenant.name, self.admin_email),
        )
    }
}

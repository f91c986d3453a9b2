//! `club-office account` and `club-office signing-key`.

use anyhow::Result;
use serde_json::json;
use shared::identity::accounts::reset;

use super::Common;

#[derive(clap::Subcommand)]
pub enum AccountCommand {
    /// End the account's password, two-step sign-in and sessions, and print a link that sets a new password.
    Reset {
        email: String,
        #[command(flatten)]
        common: Common,
    },
}

impl AccountCommand {
    pub async fn run(self) -> Result<()> {
        let Self::Reset { email, common } = self;
        let link = reset::by_operator(&common.target.open().await?.0, &email).await?;
        common
            .output
            .print(&json!({ "reset_url": link }), &format!("Give {email} this link, which works once:\n{link}"))
    }
}

#[derive(clap::Subcommand)]
pub enum SigningKeyCommand {
    /// Sign new links with a new key. Links that were already sent keep working.
    Rotate {
        /// After a leak: also end every pay, waiver and unsubscribe link sent so far.
        #[arg(long)]
        revoke_old: bool,
        #[command(flatten)]
        common: Common,
    },
}

impl SigningKeyCommand {
    pub async fn run(self) -> Result<()> {
        let Self::Rotate { revoke_old, common } = self;
        let starts = common.target.open().await?.1.signer.rotate(revoke_old).await?;
        let old_links = if revoke_old { "stop working within five minutes" } else { "keep working" };
        common.output.print(
            &json!({ "signs_from": starts }),
            &format!("The new key signs from {starts}. Earlier links {old_links}."),
        )
    }
}

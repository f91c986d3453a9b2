//! `club-office key`.

use anyhow::Result;
use serde_json::{Value, json};
use shared::App;
use shared::engine::principal::{Access, Principal};
use shared::identity::keys;
use shared::identity::keys::ApiKey;

use super::Common;
use crate::operator::tenants;

#[derive(clap::Args)]
pub struct OfClub {
    #[arg(long, value_name = "SLUG")]
    club: String,
    #[command(flatten)]
    common: Common,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum KeyAccess {
    Read,
    Write,
    Test,
}

#[derive(clap::Subcommand)]
pub enum KeyCommand {
    /// Make a key and print it, once. It acts as the operator, and the club's admins can revoke it.
    Create {
        /// Where the key will live, such as "Results sync".
        #[arg(long)]
        name: String,
        #[arg(long, default_value = "read")]
        access: KeyAccess,
        #[command(flatten)]
        of: OfClub,
    },
    /// List the club's keys.
    List(OfClub),
    /// Stop a key, from its next request on.
    Revoke {
        /// From `club-office key list`.
        id: String,
        #[command(flatten)]
        of: OfClub,
    },
}

impl KeyCommand {
    pub async fn run(self) -> Result<()> {
        match self {
            Self::Create { name, access, of } => {
                let (app, operator) = of.open().await?;
                let access = match access {
                    KeyAccess::Read => Access::Read,
                    KeyAccess::Write => Access::Write,
                    KeyAccess::Test => Access::Test,
                };
                let (key, secret) = keys::create_for_operator(&app, &operator, &name, access).await?;
                let mut result = describe(&key);
                result["key"] = json!(secret.reveal());
                of.common.output.print(&result, secret.reveal())
            }
            Self::List(of) => {
                let (app, operator) = of.open().await?;
                let keys = keys::list(&app, &operator).await?;
                let line = |key: &ApiKey| {
                    format!("{}  {}  {:5}  {}", key.id, key.hint, format!("{:?}", key.access).to_lowercase(), key.name)
                };
                of.common
                    .output
                    .print(&keys.iter().map(describe).collect(), &keys.iter().map(line).collect::<Vec<_>>().join("\n"))
            }
            Self::Revoke { id, of } => {
                let (app, operator) = of.open().await?;
                let key = keys::revoke(&app, &operator, &id).await?;
                of.common.output.print(&describe(&key), &format!("Revoked {}.", key.name))
            }
        }
    }
}

impl OfClub {
    async fn open(&self) -> Result<(App, Principal)> {
        let (app, _) = self.common.target.open().await?;
        let operator = Principal::operator(&app, &tenants::find(&app, &self.club).await?.id).await?;
        Ok((app, operator))
    }
}

fn describe(key: &ApiKey) -> Value {
    json!({ "id": key.id, "name": key.name, "access": key.access, "hint": key.hint, "created_at": key.created_at })
}

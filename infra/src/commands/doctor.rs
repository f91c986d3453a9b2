//! `club-office doctor`.

use anyhow::{Result, ensure};
use serde_json::json;
use url::Url;

use super::Output;
use crate::operator::doctor::{Finding, documents_to_try, examine, try_document};

#[derive(clap::Args)]
pub struct Doctor {
    /// The main address, or an organisation's.
    url: Url,
    /// A key or access token, to try a tool with.
    #[arg(long, env = "CLUB_OFFICE_KEY", hide_env_values = true)]
    key: Option<String>,
    /// An app's metadata document to try, in place of those of Claude, ChatGPT and the like. It may be repeated.
    #[arg(long = "app", value_name = "URL")]
    apps: Vec<Url>,
    #[command(flatten)]
    output: Output,
}

impl Doctor {
    pub async fn run(self) -> Result<()> {
        let mut findings = examine(&self.url, self.key.as_deref()).await?;
        for address in documents_to_try(&self.url, self.apps) {
            findings.push(try_document(&address).await);
        }
        let line = |Finding { check, problem, remedy, note, .. }: &Finding| match problem {
            None => {
                format!("ok      {check}{}", note.as_ref().map(|note| format!("\n        {note}")).unwrap_or_default())
            }
            Some(problem) => format!("FAILED  {check}\n        {problem}\n        {}", remedy.unwrap_or_default()),
        };
        self.output.print(&json!(findings), &findings.iter().map(line).collect::<Vec<_>>().join("\n"))?;
        let failed = findings.iter().filter(|finding| !finding.ok).count();
        ensure!(failed == 0, "{failed} of {} checks failed", findings.len());
        Ok(())
    }
}

//! A PDF's text. A few kilobytes of PDF can ask for gigabytes or hours, so `pdf-text` reads it in a process of its
//! own, which limits its memory and processor time.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::{Error, Result};

/// A small function has only a share of a processor.
const TIME_LIMIT: Duration = Duration::from_secs(10);

/// `None` if the file is damaged, locked or past the limits.
pub async fn text(program: &Path, pdf: &[u8]) -> Result<Option<String>> {
    let failure = |error| Error::internal(format_args!("running {}: {error}", program.display()));
    let mut command = Command::new(program);
    command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut child = command.spawn().map_err(failure)?;
    let reading = async {
        if let Some(mut input) = child.stdin.take() {
            // A reader that stops early says so by its status.
            let _ = input.write_all(pdf).await;
        }
        child.wait_with_output().await
    };
    let output = tokio::time::timeout(TIME_LIMIT, reading).await.ok().transpose().map_err(failure)?;
    Ok(output.filter(|output| output.status.success()).and_then(|output| String::from_utf8(output.stdout).ok()))
}

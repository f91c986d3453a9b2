//! What the operator does to whole tenants, and to a deployment.

pub mod backup;
pub mod doctor;
pub mod tenants;

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

/// Shown on a terminal's standard error, and nowhere else.
fn progress(what: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {msg} {wide_bar} {human_pos}/{human_len}");
    let bar = ProgressBar::new(steps as u64).with_message(what).with_finish(indicatif::ProgressFinish::AndClear);
    bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.enable_steady_tick(Duration::from_millis(120));
    bar
}

async fn write_all(
    store: &shared::platform::store::Store,
    what: &'static str,
    writes: &[shared::platform::store::Write],
) -> shared::Result<()> {
    let bar = progress(what, writes.len());
    for part in writes.chunks(500) {
        store.write_each(part).await?;
        bar.inc(part.len() as u64);
    }
    Ok(())
}

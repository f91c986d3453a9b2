//! Workbooks of each kind, and what reading any file may cost.

mod costs;
mod fuzz;
mod kinds;
mod xls;
mod zipped;

use std::path::PathBuf;
use std::process::Command;

pub use zipped::Workbook;

use crate::files::save;
use crate::support::World;

const CAPPED: &str = "CLUB_OFFICE_TEST_IS_CAPPED";
const MEMORY_CAP_KIB: usize = 200_000_000 / 1024;

/// Runs the calling test again in a process that the system stops at 200 MB of data, or after `cpu_seconds`.
/// Returns whether this is that process, and so should go on.
fn is_capped(test: &str, cpu_seconds: usize) -> bool {
    if std::env::var_os(CAPPED).is_some() {
        return true;
    }
    let caps = format!(r#"ulimit -d {MEMORY_CAP_KIB} && ulimit -t {cpu_seconds} && exec "$@""#);
    let mut capped = Command::new("sh");
    capped.args(["-c", &caps, "sh"]).arg(std::env::current_exe().unwrap());
    let ran = capped.args([&format!("formats::{test}"), "--exact", "--nocapture"]).env(CAPPED, "1").output().unwrap();
    let [said, complained] = [&ran.stdout, &ran.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    println!("{said}");
    assert!(ran.status.success() && said.contains(" 1 passed"), "{}\n{complained}", ran.status);
    false
}

/// A shared file's id, and the place of its bytes, for a test to overwrite.
async fn shared_file(world: &World) -> (String, PathBuf) {
    let id = save(world, "results", "x").await;
    (id, world.folder.path().join("files").join(&world.app.files.list("").await.unwrap()[0]))
}

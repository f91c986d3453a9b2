//! Failures that need the operator even if they happen only once.

use crate::Error;

/// `template.yaml` raises an alarm at the first such line in the log.
pub(super) fn alarm(tenant: &str, what: &'static str) -> Error {
    tracing::error!(alarm = what, tenant, "needs the operator");
    Error::internal(what)
}

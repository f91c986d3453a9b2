//! Moving a tenant's data in and out: import, export, merging and erasure.

use crate::work::Handler;

pub(super) fn tasks() -> Vec<Handler> {
    vec![]
}

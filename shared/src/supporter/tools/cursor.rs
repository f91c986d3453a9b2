//! A cursor is a position, with a checksum that ties it to one list of one organisation. It grants nothing, so it
//! needs no secret.

use std::fmt::Debug;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::secret::Digest;
use crate::engine::action::Reader;
use crate::supporter::Position;
use crate::{Error, Result};

const CHECKSUM_LENGTH: usize = 8;

pub(super) struct Cursors {
    list: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Listing<T> {
    items: Vec<T>,
    next_cursor: Option<String>,
}

impl Cursors {
    /// `list` is all that decides which records come, and in what order.
    pub(super) fn of(organisation: &Reader, list: impl Debug) -> Self {
        Self { list: format!("{} {list:?}", organisation.tenant().id) }
    }

    pub(super) fn write(&self, position: Position) -> String {
        let checksum = Digest::of(format!("{} {position}", self.list));
        URL_SAFE_NO_PAD.encode(format!("{position} {}", &checksum.as_str()[..CHECKSUM_LENGTH]))
    }

    pub(super) fn read(&self, cursor: Option<&str>) -> Result<Option<Position>> {
        let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else { return Ok(None) };
        let text = URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let position = text.and_then(|text| text.split_once(' ')?.0.parse().ok());
        position.filter(|&position| self.write(position) == cursor).map(Some).ok_or_else(|| {
            Error::invalid(
                "The cursor is damaged or belongs to another list. Pass next_cursor unchanged, with the same filters and sort, or leave it out to start again.",
            )
        })
    }

    /// The first `limit` records. There is a next page if more were given.
    pub(super) fn page<R, T>(
        &self,
        records: &[R],
        limit: usize,
        position: fn(&R) -> Position,
        view: impl Fn(&R) -> T,
    ) -> Listing<T> {
        let (shown, rest) = records.split_at(limit.min(records.len()));
        let last = shown.last().filter(|_| !rest.is_empty());
        Listing { items: shown.iter().map(view).collect(), next_cursor: last.map(|last| self.write(position(last))) }
    }
}

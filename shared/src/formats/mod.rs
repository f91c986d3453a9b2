//! Sheets and tables, in and out.

pub mod sheet;
pub mod table;

//! Sheets, XML and tables, in and out.

pub mod sheet;
pub mod table;
pub mod xml;

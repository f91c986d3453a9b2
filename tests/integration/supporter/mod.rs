mod access;
pub mod charity;
mod corrections;
mod documentation;
mod examples;
mod groups;
mod lists;
mod pages;
mod privacy;
mod summaries;

pub use charity::Charity;

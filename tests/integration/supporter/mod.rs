mod access;
mod charity;
mod documentation;
mod examples;
mod lists;
mod pages;
mod privacy;
mod summaries;

pub use charity::Charity;

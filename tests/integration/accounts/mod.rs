mod activity;
mod admins;
mod assistant;
pub mod browser;
mod dashboard;
mod forgery;
mod groups;
mod invitations;
pub mod log;
mod member_page;
mod members;
mod resets;
mod search;
mod secrecy;
mod signing_in;
pub mod steps;
mod two_step;

pub use browser::{Browser, Shown};

pub mod browser;
mod signing_in;

pub use browser::{Browser, Shown};

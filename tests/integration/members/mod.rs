//! Members, families and groups, through their actions.

mod choosing;
mod editing;
mod searching;

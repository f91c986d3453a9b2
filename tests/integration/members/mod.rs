//! Members, families and groups, through their actions.

mod editing;
mod searching;

//! The template, the functions as Lambda runs them, and the operator's commands.

mod backups;
mod commands;
mod functions;
mod template;

//! What all pages share: who is asking, forms, the layout and its components, and the security headers.

mod admin;
mod assets;
mod chart;
mod controls;
mod failure;
mod forms;
mod front;
mod holder;
mod namesakes;
mod navigation;
mod page;
mod papers;
mod parts;
mod people;
mod picker;
mod strays;
mod table;
mod visit;

pub use admin::{ClubAdmin, OrganisationAdmin, SignedIn, TenantAdmin};
pub use failure::{Failure, Result};
pub use forms::{Form, NoFields, Offset, PublicForm, Query, Step, Upload, UploadedFile};
pub(crate) use front::around;
pub use holder::Holder;
pub use namesakes::Namesakes;
pub use page::{Page, policy_with};
pub use people::Person;
pub use picker::picked;
pub(crate) use visit::SESSION_COOKIE;
pub use visit::{Visit, is_own_path, with_query};

/// The components.
pub mod ui {
    pub use super::chart::{Bar, bar_chart};
    pub use super::controls::*;
    pub use super::papers::{copyable, print_button, tabs};
    pub use super::parts::*;
    pub use super::picker::Picker;
    pub use super::table::{Table, pager, table};
}

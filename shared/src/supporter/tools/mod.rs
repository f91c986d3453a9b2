//! The supporter API's ten tools.

mod cursor;
mod get_club;
mod get_documentation_page;
mod get_donation;
mod get_membership;
mod get_organisation;
mod list_clubs;
mod list_documentation_sections;
mod list_donations;
mod list_memberships;
mod search_documentation;
mod views;

use serde_json::Value;

use self::get_documentation_page::GetDocumentationPage;
use self::list_donations::ListDonations;
use self::search_documentation::SearchDocumentation;
use crate::engine::action::{Action, Lookup};

const DEFAULT_LIMIT: usize = 25;

pub(super) fn actions() -> Vec<Action> {
    vec![
        Action::lookup::<list_documentation_sections::ListDocumentationSections>(),
        Action::lookup::<SearchDocumentation>(),
        Action::lookup::<GetDocumentationPage>(),
        Action::lookup::<get_organisation::GetOrganisation>(),
        Action::lookup::<list_clubs::ListClubs>(),
        Action::lookup::<get_club::GetClub>(),
        Action::lookup::<list_memberships::ListMemberships>(),
        Action::lookup::<get_membership::GetMembership>(),
        Action::lookup::<ListDonations>(),
        Action::lookup::<get_donation::GetDonation>(),
    ]
}

/// The tools with the smaller rate budget.
pub const COSTLY_TOOLS: [&str; 2] = [ListDonations::ABOUT.name, SearchDocumentation::ABOUT.name];

/// Rewrites the spellings that are accepted but that no schema offers. `created_at_desc` means oldest first, which
/// would mislead a model. A record's URL stands for its id.
pub fn accept_older_spellings(tool: &str, arguments: &mut Value) {
    let Some(arguments) = arguments.as_object_mut() else { return };
    for (_, given) in
        arguments.iter_mut().filter(|(name, _)| ["id", "club_id", "membership_id"].contains(&name.as_str()))
    {
        if let Some(id) = given.as_str().and_then(id_in_url) {
            *given = id.into();
        }
    }
    if tool == ListDonations::ABOUT.name && arguments.get("sort").is_some_and(|sort| sort == "created_at_desc") {
        arguments.insert("sort".to_owned(), "oldest_first".into());
    }
    if tool == GetDocumentationPage::ABOUT.name
        && let Some(id) = arguments.shift_remove("page_id").filter(|id| !id.is_null())
    {
        arguments.insert("id".to_owned(), id);
    }
}

fn id_in_url(url: &str) -> Option<String> {
    let url = url::Url::parse(url).ok()?;
    Some(url.path().strip_prefix("/admin/")?.trim_end_matches('/').rsplit('/').next()?.to_owned())
}

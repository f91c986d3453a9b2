//! Merging two of an organisation's contacts.

use super::departed;
use crate::Result;
use crate::base::id::ContactId;
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::supporter::{self, Contact};

pub struct MergeContacts {
    pub duplicate: ContactId,
    pub into: ContactId,
}

impl Change for MergeContacts {
    const ABOUT: About = About::new("contacts_merge", "Merge two contacts", Risk::Deletes, Permission::Administer);
    type Output = String;

    async fn plan(&self, organisation: &Reader, plan: &mut Plan) -> Result<String> {
        let (duplicate, stays) = tokio::try_join!(
            supporter::find::<Contact>(organisation, &self.duplicate),
            supporter::find::<Contact>(organisation, &self.into),
        )?;
        plan.summary("Merge two contacts");
        supporter::merge::merge(organisation, plan, &duplicate, &stays).await?;
        departed::note_merged_contact(organisation, plan, &duplicate, &stays.id).await?;
        Ok(Contact::path(&stays.id))
    }
}

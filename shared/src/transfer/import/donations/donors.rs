//! Finding a gift's donor among the contacts.

use std::collections::HashMap;

use crate::Result;
use crate::base::text;
use crate::engine::pipeline::Plan;
use crate::platform::store::Stored;
use crate::supporter::{Batch, Contact, ContactDetails};

/// The organisation's contacts. Relatives share an address, so a different name is a different donor.
pub(super) struct Donors {
    stored: HashMap<String, Stored<Contact>>,
    current: HashMap<String, ContactDetails>,
    by_key: HashMap<DonorKey, String>,
}

#[derive(PartialEq, Eq, Hash)]
enum DonorKey {
    /// The source's id for them, within this file.
    Id(String),
    /// Either may be empty.
    Exactly {
        name: String,
        email: String,
    },
    AnyWith {
        email: String,
    },
}

impl Donors {
    pub fn new(mut contacts: Vec<Stored<Contact>>) -> Self {
        contacts.sort_by_key(|contact| contact.created_at);
        let mut donors = Self { stored: HashMap::new(), current: HashMap::new(), by_key: HashMap::new() };
        for contact in contacts {
            if !contact.erased {
                donors.remember(&contact.id, &contact.details, "");
            }
            donors.stored.insert(contact.id.to_string(), contact);
        }
        donors
    }

    pub fn find(&self, donor: &ContactDetails, donor_id: &str) -> Option<String> {
        let (name, email) = name_and_email(donor);
        let keys = match (name.is_empty(), email.is_empty()) {
            (true, true) => vec![],
            (true, false) => vec![DonorKey::AnyWith { email }],
            // With an id, a name alone may be a namesake's.
            (false, true) if !donor_id.is_empty() => vec![],
            (false, true) => vec![DonorKey::Exactly { name, email }],
            (false, false) => {
                vec![DonorKey::Exactly { name, email: email.clone() }, DonorKey::Exactly { name: String::new(), email }]
            }
        };
        [DonorKey::Id(donor_id.to_owned())].iter().chain(&keys).find_map(|key| self.by_key.get(key)).cloned()
    }

    /// Fills what a known contact lacks, or adds one. Returns its id, and whether a known one changed.
    pub fn save(
        &mut self,
        known: Option<&str>,
        given: &ContactDetails,
        donor_id: &str,
        batch: &mut Batch,
        plan: &mut Plan,
    ) -> Result<(String, bool)> {
        let Some(id) = known else {
            let contact = batch.save_contact(plan, None, given.clone())?;
            self.remember(&contact.id, given, donor_id);
            return Ok((contact.id.into(), false));
        };
        // An erased contact stays so.
        let Some(old) = self.current.get(id).cloned() else { return Ok((id.to_owned(), false)) };
        let (own, given) = (old.clone(), given.clone());
        let details = ContactDetails {
            name: own.name.or(given.name),
            email: own.email.or(given.email),
            phone: own.phone.or(given.phone),
        };
        if details != old {
            let (name, email) = name_and_email(&old);
            self.by_key.remove(&DonorKey::Exactly { name, email });
            let before = self.stored.get(id);
            if let Some(contact) = plan.planned::<Contact>(id)?.or(before.map(|before| before.value.clone())) {
                plan.save(before, &Contact { details: details.clone(), ..contact })?;
                plan.touch(id);
            }
        }
        self.remember(id, &details, donor_id);
        Ok((id.to_owned(), details != old))
    }

    fn remember(&mut self, id: &str, details: &ContactDetails, donor_id: &str) {
        let (name, email) = name_and_email(details);
        let by_id = (!donor_id.is_empty()).then(|| DonorKey::Id(donor_id.to_owned()));
        let by_email = (!email.is_empty()).then(|| DonorKey::AnyWith { email: email.clone() });
        for key in by_id.into_iter().chain(by_email).chain([DonorKey::Exactly { name, email }]) {
            self.by_key.entry(key).or_insert_with(|| id.to_owned());
        }
        self.current.insert(id.to_owned(), details.clone());
    }
}

fn name_and_email(donor: &ContactDetails) -> (String, String) {
    (text::name_key(donor.name.as_deref().unwrap_or_default()), donor.email.clone().unwrap_or_default())
}

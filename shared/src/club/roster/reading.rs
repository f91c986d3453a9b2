//! How the roster is read: by the engine from the store, and by an action from its reader.

use std::sync::Arc;

use super::{Group, Listed, Member, Outsiders, Roster};
use crate::base::id::{self, MemberId};
use crate::base::text;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::engine::rights::People;
use crate::engine::roster::InMemory;
use crate::platform::store::{Item, Partition, Range, Record, Stored};
use crate::{Error, Result};

impl Reader {
    /// The groups, and the members whom the caller may see.
    pub async fn roster(&self) -> Result<&Roster> {
        Ok(self.rosters().await?.1)
    }

    /// For what a change does to people whom the caller may not see, such as telling whoever gets a freed seat.
    /// Nothing from it may reach a preview or a result unless [`Self::sees`] them.
    pub(crate) async fn whole_roster(&self) -> Result<&Roster> {
        Ok(self.rosters().await?.0)
    }

    /// A member with what this plan has done to them so far.
    pub async fn member_as_planned(&self, plan: &Plan, id: &str) -> Result<Member> {
        match plan.planned(id)? {
            Some(member) => Ok(member),
            None => Ok(self.roster().await?.find_member(id)?.value.clone()),
        }
    }
}

impl InMemory for Roster {
    fn ranges(parts: usize) -> Vec<Range> {
        let prefix = format!("{}#{}", Member::KIND, MemberId::PREFIX);
        let spans = id::spans(&prefix, parts).enumerate();
        // Groups sort just before members, so the first part brings them too.
        spans.map(|(part, (first, last))| Range::between(if part == 0 { Group::KIND } else { &first }, last)).collect()
    }

    fn apply(&mut self, item: &Item) -> Result<Option<u64>> {
        if let Some(id) = item.key.id_as::<Member>() {
            let member = item.document.is_some().then(|| item.parse()).transpose()?;
            let old = self.remove_member(id);
            member.into_iter().for_each(|member| self.add_member(member));
            Ok(old.map(|old| Stored::version(&old.member)))
        } else if let Some(id) = item.key.id_as::<Group>() {
            let old = if item.document.is_some() {
                self.groups.insert(id.into(), item.parse()?)
            } else {
                self.groups.remove(id)
            };
            Ok(old.as_ref().map(Stored::version))
        } else {
            Err(Error::internal("the roster holds an item of an unknown kind"))
        }
    }

    fn part_of(whole: &Arc<Self>, people: &People, records: &Partition) -> Result<Self> {
        let outsiders = match people {
            People::OnlyAndNames(_) => Outsiders::NamedIn(whole.clone()),
            People::Everyone | People::Only(_) => Outsiders::Nameless,
        };
        let mut part = Self { groups: whole.groups.clone(), outsiders, ..Self::default() };
        let items = people.limit().into_iter().flatten().filter_map(|id| whole.item(records.key::<Member>(id)));
        for item in records.shown(items.collect())? {
            part.add_member(item.parse()?);
        }
        Ok(part)
    }
}

impl Roster {
    fn add_member(&mut self, member: Stored<Member>) {
        self.successors.extend(member.former_ids.iter().map(|former| (former.clone(), member.id.clone())));
        let listed = Arc::new(Listed { folded_name: text::fold(&member.name), member });
        self.by_id.insert(listed.id.clone(), listed.clone());
        self.by_name.insert(listed);
    }

    fn remove_member(&mut self, id: &str) -> Option<Arc<Listed>> {
        let old = self.by_id.remove(id)?;
        self.by_name.remove(&old);
        for former in &old.former_ids {
            // A later merge may have passed it on already.
            if self.successors.get(former) == Some(&old.id) {
                self.successors.remove(former);
            }
        }
        Some(old)
    }
}

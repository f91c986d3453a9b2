//! Signatures in an erasure, a merge and an export.

use super::signing::Signature;
use super::text::WaiverText;
use crate::Result;
use crate::base::id::MemberId;
use crate::base::text;
use crate::engine::action::Reader;
use crate::engine::pipeline::Plan;
use crate::formats::table::{ExportTable, optional};
use crate::platform::store::Range;

/// What they signed for a child stays the child's, without their name.
pub(super) async fn erase(club: &Reader, plan: &mut Plan, member: &str) -> Result<()> {
    let member = &club.member_as_planned(plan, member).await?;
    let mut removed = 0;
    for signature in club.list::<Signature>(Range::all()).await? {
        if signature.member == member.id {
            plan.remove(&signature)?;
            removed += 1;
        } else if signature.signer == member.id {
            plan.edit(&signature, |kept| (kept.typed_name, kept.source_ip) = (String::new(), None))?;
        }
    }
    if removed > 0 {
        plan.note(format!("Deletes {}.", text::count(removed, "signed waiver")));
    }
    Ok(())
}

pub(super) async fn merge(club: &Reader, plan: &mut Plan, from: &str, into: &str) -> Result<()> {
    let (from, into) = &tokio::try_join!(club.member_as_planned(plan, from), club.member_as_planned(plan, into))?;
    let signatures = club.list::<Signature>(Range::all()).await?;
    let moved = |id: &MemberId| if *id == from.id { into.id.clone() } else { id.clone() };
    for old in signatures.iter().filter(|old| old.member == from.id || old.signer == from.id) {
        let new = Signature { member: moved(&old.member), signer: moved(&old.signer), ..old.value.clone() };
        plan.remove(old)?;
        plan.save(signatures.iter().find(|other| other.member == new.member && other.at == new.at), &new)?;
    }
    Ok(())
}

pub async fn tables(club: &Reader) -> Result<Vec<ExportTable>> {
    let (roster, texts, signatures) =
        tokio::try_join!(club.roster(), club.list::<WaiverText>(Range::all()), club.list::<Signature>(Range::all()))?;
    let texts = texts.into_iter().map(|text| [text.version.to_string(), club.local(text.at), text.value.text]);
    let signatures = signatures.into_iter().map(|signature| {
        let Signature { member, signer, typed_name, version, at, source_ip } = signature.value;
        let name = roster.name_of(&member).to_owned();
        [member.into(), name, signer.into(), typed_name, version.to_string(), club.local(at), optional(source_ip)]
    });
    let columns = ["Member ID", "Member", "Signer ID", "Signed as", "Version", "Time", "IP address"];
    Ok(vec![
        ExportTable::new("waiver_texts", ["Version", "Published", "Text"], texts),
        ExportTable::new("signed_waivers", columns, signatures),
    ])
}

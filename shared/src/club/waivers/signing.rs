//! Signing the waiver, as an adult for oneself or as a guardian for a minor.

use std::net::IpAddr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::text::WaiverText;
use crate::base::error::At;
use crate::base::id::MemberId;
use crate::base::text;
use crate::club::roster::{Listed, Member, Waiver};
use crate::engine::action::{About, Change, Permission, Reader, Risk};
use crate::engine::pipeline::Plan;
use crate::engine::rights::{People, Private, Rights};
use crate::identity::links::{Grants, WaiverLink};
use crate::platform::store::{Range, Record, Table};
use crate::{Error, Result};

const NAME_CHARACTERS: usize = 120;

impl Grants for WaiverLink {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn rights(&self) -> Rights {
        let people = People::Only([self.member.to_string(), self.signer.to_string()].into());
        Rights { private: Private::Kinds(&[Signature::KIND]), ..Rights::of_link(people, [Permission::Sign]) }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Signature {
    pub member: MemberId,
    /// The member themselves, or their guardian.
    pub signer: MemberId,
    pub typed_name: String,
    pub version: u32,
    pub at: Timestamp,
    pub source_ip: Option<IpAddr>,
}

impl Record for Signature {
    const KIND: &'static str = "signature";
    const TABLE: Table = Table::Private;

    fn id(&self) -> String {
        format!("{}#{}", self.member, self.at)
    }
}

impl Signature {
    /// A member's signatures, newest first.
    pub fn range(member: &str) -> Range {
        Range::prefix(format!("{member}#")).descending()
    }
}

/// What a link's page shows.
pub struct Signing<'a> {
    pub member: &'a Listed,
    pub signer: &'a Listed,
    pub waiver: WaiverText,
    /// The signature that spent the link.
    pub signed: Option<Signature>,
}

impl WaiverLink {
    /// Fails unless the signer may still sign for the member.
    pub async fn open<'a>(&self, club: &'a Reader) -> Result<Signing<'a>> {
        let (roster, waiver, mut last) = tokio::try_join!(
            club.roster(),
            WaiverText::current(club),
            club.list::<Signature>(Signature::range(&self.member).limit(1))
        )?;
        let signed = last.pop().map(|last| last.value).filter(|last| last.at.as_second() >= self.made);
        match (roster.member(&self.member), roster.member(&self.signer), waiver) {
            (Some(member), Some(signer), Some(waiver)) if may_sign(signer, member) && !club.tenant().suspended => {
                Ok(Signing { member, signer, waiver, signed })
            }
            _ => Err(Error::not_found("This link no longer works. Ask the club for a new one.")),
        }
    }
}

fn may_sign(signer: &Member, member: &Member) -> bool {
    if member.is_minor() { member.guardians().any(|link| link.person == signer.id) } else { signer.id == member.id }
}

pub struct SignWaiver {
    pub link: WaiverLink,
    /// The version that the signer read.
    pub version: u32,
    pub typed_name: String,
    pub agrees: bool,
    pub source_ip: IpAddr,
}

impl Change for SignWaiver {
    const ABOUT: About =
        About::new("waiver_sign", "Sign the waiver", Risk::MoneyOrMinors, Permission::Sign).going_ahead();
    type Output = ();

    async fn plan(&self, club: &Reader, plan: &mut Plan) -> Result<()> {
        let Signing { member, signer, waiver, signed } = self.link.open(club).await?;
        if signed.is_some() {
            return Err(Error::blocked("The waiver is signed already."));
        }
        if waiver.version != self.version {
            return Err(Error::blocked("The club has just changed its waiver. Read the new text, then sign."));
        }
        if !self.agrees {
            return Err(Error::invalid("To sign, tick the box that says you agree.").at("agrees"));
        }
        let signature = Signature {
            member: member.id.clone(),
            signer: signer.id.clone(),
            typed_name: text::line("name", &self.typed_name, NAME_CHARACTERS).at("typed_name")?,
            version: waiver.version,
            at: club.now(),
            source_ip: Some(self.source_ip),
        };
        plan.save(None, &signature)?;
        plan.edit(member, |member| member.waiver = Some(Waiver::signed_on(club.today())))?;
        plan.touch(&member.id);
        let whose = if signer.id == member.id { String::new() } else { format!(" for {}", member.mention()) };
        plan.summary(format!("{} signed version {} of the waiver{whose}", signer.mention(), waiver.version));
        plan.no_undo("A signature stays on record.");
        Ok(())
    }
}

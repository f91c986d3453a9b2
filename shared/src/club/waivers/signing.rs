//! Signing the waiver, as an adult for oneself or as a guardian for a minor.

use std::net::IpAddr;

use futures_util::future::try_join_all;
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
use crate::platform::signer::Link;
use crate::platform::store::{Range, Record, Table};
use crate::{Error, Result};

const NAME_CHARACTERS: usize = 120;

impl Grants for WaiverLink {
    fn tenant(&self) -> &str {
        &self.tenant
    }

    fn rights(&self) -> Rights {
        let named = [&self.member, &self.signer].into_iter().chain(&self.others);
        let people = People::Only(named.map(MemberId::to_string).collect());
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
    /// The version that was signed, or else the current one.
    pub waiver: WaiverText,
    /// The signature that spent the link.
    pub signed: Option<Signature>,
}

impl WaiverLink {
    /// Fails unless the signer may still sign for the member.
    pub async fn open<'a>(&self, club: &'a Reader) -> Result<Signing<'a>> {
        club.tenant().check_open_to_links()?;
        let (roster, mut waiver, signed) =
            tokio::try_join!(club.roster(), WaiverText::current(club), self.signature(club))?;
        if let Some(signed) = signed.as_ref().filter(|it| waiver.as_ref().is_some_and(|now| now.version != it.version))
        {
            waiver = WaiverText::of_version(club, signed.version).await?;
        }
        // A link that another led on to lasts no longer than the one that was mailed.
        let is_live = club.now().as_second() < self.made + Self::LIFETIME.as_secs();
        match (roster.member(&self.member), roster.member(&self.signer), waiver) {
            (Some(member), Some(signer), Some(waiver)) if is_live && may_sign(signer, member) => {
                Ok(Signing { member, signer, waiver, signed })
            }
            _ => Err(Error::not_found("This link no longer works. Ask the club for a new one.")),
        }
    }

    /// Those of the others for whom the signer has yet to sign, each with their own link.
    pub async fn remaining<'a>(&self, club: &'a Reader) -> Result<Vec<(&'a Listed, Self)>> {
        let links = Vec::from_iter(self.others.iter().map(|member| {
            let others = self.others.iter().chain([&self.member]).filter(|other| *other != member);
            Self { member: member.clone(), others: others.cloned().collect(), ..self.clone() }
        }));
        let signatures = try_join_all(links.iter().map(|link| link.signature(club)));
        let (roster, signatures) = tokio::try_join!(club.roster(), signatures)?;
        let unsigned = links.into_iter().zip(signatures).filter(|(_, signature)| signature.is_none());
        let open = unsigned.filter_map(|(link, _)| {
            let member = roster.member(&link.member)?;
            may_sign(roster.member(&link.signer)?, member).then_some((member, link))
        });
        Ok(open.collect())
    }

    async fn signature(&self, club: &Reader) -> Result<Option<Signature>> {
        let last = club.list::<Signature>(Signature::range(&self.member).limit(1)).await?.pop();
        Ok(last.map(|last| last.value).filter(|last| last.at.as_second() >= self.made))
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

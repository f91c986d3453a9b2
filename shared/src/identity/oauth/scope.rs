//! Scopes (RFC 6749 §3.3). Clients add ones of their own, such as `openid` and `offline_access`, so an unknown scope
//! is dropped and never refused; the token reply says what was granted.

use std::collections::BTreeSet;

use super::Issuer;
use crate::engine::principal::Access;

const READ: &str = "read";
const WRITE: &str = "write";

pub struct Scope {
    pub name: &'static str,
    /// What it means, for whoever grants it.
    pub allows: &'static str,
}

pub const SUPPORTER: [Scope; 5] = [
    Scope { name: "read:organisation", allows: "See the organisation's name and currencies" },
    Scope { name: "read:clubs", allows: "See its clubs and their fees" },
    Scope { name: "read:memberships", allows: "See memberships, without who holds them" },
    Scope { name: "read:donations", allows: "See donations and totals, without who gave them" },
    Scope { name: "read:documentation", allows: "Read the Supporter Club documentation" },
];

pub fn supported(issuer: &Issuer) -> Vec<&'static str> {
    if issuer.is_for_clubs() { vec![READ, WRITE] } else { SUPPORTER.iter().map(|scope| scope.name).collect() }
}

pub fn names(access: &Access) -> Vec<&str> {
    match access {
        Access::Read => vec![READ],
        Access::Write | Access::Test => vec![READ, WRITE],
        Access::Scopes(scopes) => scopes.iter().map(String::as_str).collect(),
    }
}

fn known(issuer: &Issuer, scope: Option<&str>) -> BTreeSet<&'static str> {
    supported(issuer).into_iter().filter(|name| is_among(name, scope.unwrap_or_default())).collect()
}

fn is_among(name: &str, scope: &str) -> bool {
    scope.split([' ', ',']).any(|named| named == name)
}

/// Those of a client's scopes that either API knows, if there are any.
pub(super) fn kept(scope: &str) -> Option<String> {
    let names = [READ, WRITE].into_iter().chain(SUPPORTER.iter().map(|scope| scope.name));
    let kept: Vec<_> = names.filter(|name| is_among(name, scope)).collect();
    (!kept.is_empty()).then(|| kept.join(" "))
}

/// What an app asks the admin for. Naming nothing asks for what it `registered` with, or else all that only reads.
pub(super) fn asked(issuer: &Issuer, scope: Option<&str>, registered: Option<&str>) -> Access {
    let known =
        Some(known(issuer, scope)).filter(|named| !named.is_empty()).unwrap_or_else(|| known(issuer, registered));
    if issuer.is_for_clubs() {
        return if known.contains(WRITE) { Access::Write } else { Access::Read };
    }
    let names = if known.is_empty() { supported(issuer) } else { Vec::from_iter(known) };
    Access::Scopes(names.into_iter().map(str::to_owned).collect())
}

/// The part of `granted` that a token request asks for, if there is any (RFC 6749 §6). Asking for more is no error,
/// since clients repeat their first request or copy the metadata's whole list.
pub(super) fn narrowed(issuer: &Issuer, granted: &Access, scope: Option<&str>) -> Option<Access> {
    let known = known(issuer, scope);
    match granted {
        _ if known.is_empty() => Some(granted.clone()),
        Access::Scopes(scopes) => {
            let kept: BTreeSet<String> = scopes.iter().filter(|name| known.contains(name.as_str())).cloned().collect();
            (!kept.is_empty()).then_some(Access::Scopes(kept))
        }
        _ if known.contains(WRITE) => Some(granted.clone()),
        _ => Some(Access::Read),
    }
}

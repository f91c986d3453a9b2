//! Keeps a stranger's client id from aiming this server at its own network.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use url::{Host, Position, Url};

use super::download::{Failure, TIME_LIMIT};
use super::unusable;
use crate::identity::oauth::Refusal;

const MAX_ADDRESS_BYTES: usize = 500;
/// All that IANA hands out for global IPv6. Mapped and NAT64 forms of IPv4 lie outside it.
const GLOBAL_V6: &str = "2000::/3";
/// IANA's special-purpose blocks, multicast, and the IPv6 blocks that tunnel to an IPv4 address.
const NOT_PUBLIC: [&str; 18] = [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.0.2.0/24",
    "192.88.99.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "198.51.100.0/24",
    "203.0.113.0/24",
    "224.0.0.0/3",
    "2001::/23",
    "2001:db8::/32",
    "2002::/16",
    "3fff::/20",
];

/// A client id as an address to fetch: https, a host's name, a path, and nothing that parsing would rewrite.
pub fn address(client_id: &str) -> Result<Url, Refusal> {
    let is_plain = |url: &Url| {
        url.as_str() == client_id
            && url.scheme() == "https"
            && url[Position::BeforeUsername..Position::BeforeHost].is_empty()
            && matches!(url.host(), Some(Host::Domain(name)) if is_internet_name(name))
            && url.path() != "/"
            && url.fragment().is_none()
    };
    let url = Url::parse(client_id).ok().filter(|url| client_id.len() <= MAX_ADDRESS_BYTES && is_plain(url));
    url.ok_or_else(|| unusable("Its address must be plain https, with a public host name and a path."))
}

fn is_internet_name(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, last)| !["", "localhost", "local", "internal", "arpa"].contains(&last))
}

pub fn is_public(address: IpAddr) -> bool {
    let holds = |block: &str| block.parse::<IpNet>().is_ok_and(|block| block.contains(&address));
    (address.is_ipv4() || holds(GLOBAL_V6)) && !NOT_PUBLIC.into_iter().any(holds)
}

/// One private address among public ones refuses them all.
pub fn public_only(addresses: Vec<SocketAddr>) -> Result<Vec<SocketAddr>, Failure> {
    if addresses.is_empty() || !addresses.iter().all(|address| is_public(address.ip())) {
        return Err(Failure::Refused("Its host is not on the public internet."));
    }
    Ok(addresses)
}

pub async fn look_up(url: &Url) -> Result<Vec<SocketAddr>, Failure> {
    let unknown = || Failure::Unreachable("Its host's name was not found.".to_owned());
    let host = url.host_str().zip(url.port_or_known_default()).ok_or_else(unknown)?;
    match tokio::time::timeout(TIME_LIMIT, tokio::net::lookup_host(host)).await {
        Ok(Ok(addresses)) => Ok(addresses.collect()),
        _ => Err(unknown()),
    }
}

//! The protocol's versions. Those with an `initialize` handshake are called legacy here.

use rmcp::model::ProtocolVersion;

pub const HEADER: &str = "mcp-protocol-version";
/// The key in a request's `_meta` that takes the handshake's place.
pub const META_KEY: &str = "io.modelcontextprotocol/protocolVersion";

pub static SUPPORTED: [ProtocolVersion; 5] = [
    ProtocolVersion::V_2026_07_28,
    ProtocolVersion::V_2025_11_25,
    ProtocolVersion::V_2025_06_18,
    ProtocolVersion::V_2025_03_26,
    ProtocolVersion::V_2024_11_05,
];

/// What a request without the header speaks: the last version before the header existed.
pub const UNSTATED: ProtocolVersion = ProtocolVersion::V_2025_03_26;

pub fn supported(name: &str) -> Option<ProtocolVersion> {
    SUPPORTED.iter().find(|version| version.as_str() == name).cloned()
}

pub fn legacy(name: &str) -> Option<ProtocolVersion> {
    supported(name).filter(ProtocolVersion::has_initialize)
}

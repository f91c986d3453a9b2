mod batches;
mod client;
mod club_methods;
mod definitions;
mod http;
mod modern;
mod supporter_transport;

pub use client::Mcp;

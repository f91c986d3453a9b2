mod batches;
mod client;
mod club_methods;
mod definitions;
mod http;
mod modern;

pub use client::Mcp;

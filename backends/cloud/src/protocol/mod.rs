//! What each provider's client must do, in `provider`, and the parts that the clients share.

pub mod address;
pub mod client;
pub mod fault;
pub mod http;
pub mod name;
pub mod profile;
pub mod provider;
pub mod reading;

/// Bytes in a provider's reply, or in anything unpacked from one.
pub const MOST_REPLY_BYTES: usize = 64 << 20;

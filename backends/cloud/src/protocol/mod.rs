//! What each provider's client must do, in `provider`, and the parts that the clients share.

pub mod address;
pub mod calibration;
pub mod client;
pub mod error;
pub mod http;
pub mod measurements;
pub mod name;
pub mod provider;
pub mod reply;

/// Bytes in a provider's reply, or in anything unpacked from one.
pub const MOST_REPLY_BYTES: usize = 64 << 20;

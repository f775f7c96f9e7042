//! The simulators and the compiler against a plain simulator, on seeded random circuits.

mod compiled;
mod exact;
mod invalid;
mod noisy;
mod plain;
mod random;

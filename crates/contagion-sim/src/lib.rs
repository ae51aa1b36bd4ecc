//! Simulated contagions with known truth.
//!
//! With the `market` feature, the `market` module generates stock markets in
//! which some people trade on leaked news and many more only look as if they did.

#[cfg(feature = "market")]
pub mod market;

//! Stripe's amounts, which are not always in the currency's ISO 4217 minor unit.
//! See <https://docs.stripe.com/currencies>.

use crate::base::currency;
use crate::{Error, Result};

/// ISK and UGX have no decimals either, but Stripe takes them with two.
const NO_DECIMALS: [&str; 15] =
    ["BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF"];
/// The last of the three must be 0.
const THREE_DECIMALS: [&str; 5] = ["BHD", "JOD", "KWD", "OMR", "TND"];

pub fn to_stripe(cents: i64, code: &str) -> Result<i64> {
    if cents != chargeable(cents, code) {
        let step = currency::format(step(code), code);
        return Err(Error::invalid(format!("Stripe moves {code} only in steps of {step}. Round the amount.")));
    }
    Ok(cents * stripe_scale(code) / own_scale(code))
}

pub fn from_stripe(amount: i64, code: &str) -> i64 {
    amount.saturating_mul(own_scale(code)) / stripe_scale(code)
}

/// The least amount that covers `cents` and that Stripe can charge.
pub fn chargeable(cents: i64, code: &str) -> i64 {
    (cents + step(code) - 1) / step(code) * step(code)
}

fn step(code: &str) -> i64 {
    (own_scale(code) / stripe_scale(code).min(100)).max(1)
}

fn own_scale(code: &str) -> i64 {
    10_i64.pow(currency::decimals(code))
}

fn stripe_scale(code: &str) -> i64 {
    if NO_DECIMALS.contains(&code) {
        1
    } else if THREE_DECIMALS.contains(&code) {
        1000
    } else {
        100
    }
}

//! Amounts as people read them. Everywhere else, money is whole minor units.

use iso_currency::Currency;

/// How many decimals the currency has: 2 for USD, 0 for JPY.
pub fn decimals(code: &str) -> u32 {
    Currency::from_code(code).and_then(Currency::exponent).map_or(2, u32::from)
}

/// `$1,250.50`, `¥3,000`, `CHF 12.00`.
pub fn format(minor_units: i64, code: &str) -> String {
    let decimals = decimals(code) as usize;
    let size = minor_units.unsigned_abs();
    let scale = 10_u64.pow(decimals as u32);
    let mut digits = (size / scale).to_string();
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    if decimals > 0 {
        digits = format!("{digits}.{:0decimals$}", size % scale);
    }
    let sign = if minor_units < 0 { "-" } else { "" };
    match code {
        "USD" => format!("{sign}${digits}"),
        "GBP" => format!("{sign}£{digits}"),
        "EUR" => format!("{sign}€{digits}"),
        "JPY" => format!("{sign}¥{digits}"),
        _ => format!("{sign}{code} {digits}"),
    }
}

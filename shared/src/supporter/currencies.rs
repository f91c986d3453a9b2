//! The currencies that an organisation takes, and the amounts that it can record.

use iso_currency::Currency;
use serde::{Deserialize, Serialize};

use crate::engine::action::Reader;
use crate::engine::tenant::Tenant;
use crate::platform::store::Record;
use crate::{Error, Result};

/// In minor units. Sums of millions of these still fit an `i64`.
const MAX_AMOUNT: i64 = 999_999_999_999;

/// The default currency is in the tenant's head, and is enabled whether or not it is here.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Currencies {
    pub(super) codes: Vec<String>,
}

impl Record for Currencies {
    const KIND: &'static str = "currencies";

    fn id(&self) -> String {
        String::new()
    }
}

impl Currencies {
    /// The default first.
    pub async fn enabled(organisation: &Reader) -> Result<Vec<String>> {
        let stored = organisation.get::<Self>("").await?;
        Ok(stored.map(|stored| stored.value).unwrap_or_default().with_default(organisation.tenant()))
    }

    fn with_default(self, tenant: &Tenant) -> Vec<String> {
        let others = self.codes.into_iter().filter(|code| *code != tenant.currency);
        std::iter::once(tenant.currency.clone()).chain(others).collect()
    }

    pub(super) fn enable(&mut self, code: &str) {
        if !self.codes.iter().any(|enabled| enabled == code) {
            self.codes.push(code.to_owned());
        }
    }
}

/// An ISO 4217 code, in capitals.
pub(super) fn checked_code(code: &str) -> Result<String> {
    let currency = Currency::from_code(&code.trim().to_uppercase());
    Ok(currency
        .ok_or_else(|| Error::invalid("Unknown currency. Use a code such as GBP.").at("currency"))?
        .code()
        .to_owned())
}

pub(super) fn check_amount(what: &str, minor_units: i64, least: i64) -> Result<()> {
    if minor_units < least {
        let bound = if least > 0 { "must be more than zero" } else { "cannot be negative" };
        return Err(Error::invalid(format!("The {what} {bound}.")));
    }
    if minor_units > MAX_AMOUNT {
        return Err(Error::invalid(format!("The {what} is too large. Check it for extra digits.")));
    }
    Ok(())
}

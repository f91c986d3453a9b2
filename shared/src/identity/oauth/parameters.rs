//! A request's fields, from a query, a form or a JSON object. Unknown ones are ignored (RFC 6749 §3.1).

use std::collections::HashMap;

use serde_json::Value;
use url::form_urlencoded;

use super::{Code, Refusal};

/// It has no `Debug`, since it holds credentials.
pub struct Parameters {
    /// A field that a form repeats is an array.
    fields: HashMap<String, Value>,
    from_form: bool,
}

impl Parameters {
    pub fn from_form(encoded: &[u8]) -> Self {
        let mut repeats: HashMap<String, Vec<Value>> = HashMap::new();
        for (name, value) in form_urlencoded::parse(encoded).into_owned() {
            repeats.entry(name).or_default().push(value.into());
        }
        let field = |mut values: Vec<Value>| if values.len() == 1 { values.remove(0) } else { Value::Array(values) };
        Self { fields: repeats.into_iter().map(|(name, values)| (name, field(values))).collect(), from_form: true }
    }

    pub fn from_json(body: &[u8]) -> Result<Self, Refusal> {
        let fields = serde_json::from_slice(body);
        Ok(Self { fields: fields.map_err(|_| malformed("The body is not a JSON object."))?, from_form: false })
    }

    /// RFC 6749 §3.1: a field without a value counts as left out.
    fn field(&self, name: &str) -> Option<&Value> {
        self.fields.get(name).filter(|value| !value.is_null() && value.as_str() != Some(""))
    }

    /// RFC 6749 §3.1: no field may be sent twice.
    pub fn optional(&self, name: &str) -> Result<Option<&str>, Refusal> {
        let refusal = || malformed(format!("Send {name} once, as a string."));
        self.field(name).map(|value| value.as_str().ok_or_else(refusal)).transpose()
    }

    pub fn required(&self, name: &str) -> Result<&str, Refusal> {
        self.optional(name)?.ok_or_else(|| malformed(format!("{name} is missing.")))
    }

    /// Empty if the field is left out.
    pub(super) fn one_or_more(&self, name: &str) -> Result<Vec<&str>, Refusal> {
        let values = match self.field(name) {
            Some(Value::Array(values)) => values.iter().map(Value::as_str).collect(),
            single => single.into_iter().map(Value::as_str).collect::<Option<_>>(),
        };
        values.ok_or_else(|| malformed(format!("{name} must hold only strings.")))
    }

    /// A JSON array of strings, or a form's field however often it repeats. Anything else is refused with `code`.
    pub(super) fn list(&self, name: &str, code: Code) -> Result<Vec<&str>, Refusal> {
        let is_list = self.from_form || self.field(name).is_none_or(Value::is_array);
        let values = self.one_or_more(name).ok().filter(|_| is_list);
        values.ok_or_else(|| code.because(format!("{name} must be an array of strings.")))
    }
}

fn malformed(description: impl Into<String>) -> Refusal {
    Code::InvalidRequest.because(description)
}

//! `brief`, by which a list gives only the fields that tell its rows apart.

use serde_json::{Value, json};

use super::schema::LISTED_AS;

const ARGUMENT: &str = "brief";

#[derive(Clone, Copy, Debug)]
pub struct Brief {
    /// The result's field that holds the rows.
    pub rows: &'static str,
    pub fields: &'static [&'static str],
}

impl Brief {
    pub(super) fn offer(self, input_schema: &mut Value) {
        let description = format!("Rows hold only {}.", self.fields.join(", "));
        input_schema["properties"][ARGUMENT] = json!({ "type": "boolean", "description": description, LISTED_AS: { "type": "boolean", "description": "Short rows." } });
    }

    /// A row's other fields may then be absent.
    pub(super) fn allow(self, output_schema: &mut Value) {
        output_schema["properties"][self.rows]["items"]["required"] = json!(self.fields);
    }

    pub(super) fn is_asked_for(arguments: &Value) -> bool {
        arguments[ARGUMENT] == true
    }

    pub(super) fn shorten(self, result: &mut Value) {
        for row in result[self.rows].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            row.retain(|name, _| self.fields.contains(&name.as_str()));
        }
    }
}

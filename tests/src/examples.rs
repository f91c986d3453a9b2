//! The ids that actions' examples stand in need of.

use serde_json::Value;
use shared::engine::action::Action;

/// Each placeholder, the lookup and arguments that find its id, and the name of the lookup's rows.
const PLACEHOLDERS: [(&str, &str, &str, &str); 6] = [
    ("<member>", "members_search", "{}", "members"),
    ("<session>", "classes_list", "{}", "sessions"),
    ("<invoice>", "invoices_list", r#"{"status": "open"}"#, "invoices"),
    ("<payment>", "payments_list", "{}", "payments"),
    ("<file>", "files_list", "{}", "files"),
    ("<activity>", "activity_list", r#"{"action": "group_save"}"#, "entries"),
];

/// The action's example, with real ids found through `lookup`.
pub async fn arguments(action: &Action, mut lookup: impl AsyncFnMut(&'static str, Value) -> Value) -> Value {
    let mut example = action.about.example.to_owned();
    for (placeholder, name, arguments, rows) in PLACEHOLDERS {
        if example.contains(placeholder) {
            let found = lookup(name, serde_json::from_str(arguments).expect("JSON")).await;
            let mut rows = found[rows].as_array().into_iter().flatten();
            let usable = |row: &&Value| row["booked"] != 0 && row["status"] != "cancelled";
            let row = match placeholder {
                // A session early in the list may have started already.
                "<session>" => rows.rfind(usable),
                // One day's invoices and payments are in the order of their payers' random ids.
                "<invoice>" => rows.min_by_key(|row| (row["due"].as_str(), row["payer"].as_str())),
                "<payment>" => rows.max_by_key(|row| (row["date"].as_str(), row["payer"].as_str())),
                _ => rows.find(usable),
            };
            let id = row.and_then(|row| row["id"].as_str()).unwrap_or_else(|| panic!("no {placeholder} in {found}"));
            example = example.replace(placeholder, id);
        }
    }
    serde_json::from_str(&example).expect("an example in JSON")
}

//! Carrying a change from one version of a record over to another, field by field. Undo carries it backwards.

use serde_json::{Map, Value};

/// The field that was altered on both sides.
pub struct Clash(pub String);

/// Alters `onto` wherever `to` differs from `from`. In the fields named by `sets`, each entry goes by itself.
pub fn carry(from: &Value, to: &Value, mut onto: Value, sets: &[&str]) -> Result<Value, Clash> {
    let names = [from, to].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
    for name in names.filter(|name| from.get(name) != to.get(name)) {
        let clash = || Clash(name.clone());
        let (from, to, present) = (from.get(name), to.get(name), onto.get(name));
        let carried = if present == from || present == to {
            to.cloned()
        } else if sets.contains(&name.as_str()) {
            let [from, to, present] = [from, to, present].map(|side| side.unwrap_or(&Value::Null));
            Some(carry_entries(from, to, present).ok_or_else(clash)?)
        } else {
            return Err(clash());
        };
        let fields = onto.as_object_mut().ok_or_else(clash)?;
        match carried {
            Some(value) => fields.insert(name.clone(), value),
            None => fields.shift_remove(name),
        };
    }
    Ok(onto)
}

fn carry_entries(from: &Value, to: &Value, present: &Value) -> Option<Value> {
    if from.is_object() || to.is_object() {
        return carry(from, to, Value::Object(present.as_object().cloned().unwrap_or_default()), &[]).ok();
    }
    let [from, to, present] = [from, to, present].map(|side| side.as_array().map_or(&[][..], Vec::as_slice));
    let kept = present.iter().filter(|entry| to.contains(entry) || !from.contains(entry));
    let added = to.iter().filter(|entry| !from.contains(entry) && !present.contains(entry));
    Some(kept.chain(added).cloned().collect())
}

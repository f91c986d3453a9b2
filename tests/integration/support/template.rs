//! What the roles in `template.yaml` allow.

use club_office::local::gateway::Function;
use serde_json::Value;
pub use tests::template::{TEMPLATE, properties, title_case};

/// Whether the function's role allows an action on a resource, which is named as the template names it.
pub fn allows(function: Function, action: &str, resource: &str) -> bool {
    let policies = list(&properties(&format!("{}Function", title_case(function.name())))["Policies"]);
    let documents = policies.map(|policy| policy.as_str().map_or(policy, |name| &properties(name)["PolicyDocument"]));
    // A conditional statement counts as present.
    let mut statements = documents
        .flat_map(|document| list(&document["Statement"]))
        .map(|statement| statement.get(1).unwrap_or(statement));
    let names = |pattern: &Value| fits(pattern.as_str().unwrap(), resource);
    statements.any(|statement| {
        let covered = statement
            .get("NotResource")
            .map_or_else(|| list(&statement["Resource"]).any(names), |others| !list(others).any(names));
        statement["Effect"] == "Allow" && list(&statement["Action"]).any(|allowed| allowed == action) && covered
    })
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().expect("a list in the template").iter()
}

/// In IAM, `*` stands for any run of characters.
fn fits(pattern: &str, resource: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == resource };
    resource.strip_prefix(start).is_some_and(|tail| (0..=tail.len()).any(|skipped| fits(rest, &tail[skipped..])))
}

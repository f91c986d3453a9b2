//! `template.yaml`, and what its roles allow.

use std::sync::LazyLock;

use club_office::local::gateway::Function;
use serde_json::Value;

/// Its tags are dropped: `!GetAtt DataTable.Arn` reads as `DataTable.Arn`, and `!If` as a list.
pub static TEMPLATE: LazyLock<Value> = LazyLock::new(|| {
    let untagged =
        regex_lite::Regex::new(r"![A-Z][A-Za-z]+\b").unwrap().replace_all(include_str!("../../../template.yaml"), "");
    serde_saphyr::from_str(&untagged).unwrap()
});

/// `oauth-token` is `OauthToken`.
pub fn title_case(name: &str) -> String {
    name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}

pub fn properties(resource: &str) -> &'static Value {
    &TEMPLATE["Resources"][resource]["Properties"]
}

/// Whether the function's role allows an action on a resource, which is named as the template names it.
pub fn allows(function: Function, action: &str, resource: &str) -> bool {
    let policies = list(&properties(&format!("{}Function", title_case(function.name())))["Policies"]);
    let documents = policies.map(|policy| policy.as_str().map_or(policy, |name| &properties(name)["PolicyDocument"]));
    // A conditional statement counts as present.
    let mut statements = documents
        .flat_map(|document| list(&document["Statement"]))
        .map(|statement| statement.get(1).unwrap_or(statement));
    let names = |pattern: &Value| {
        let pattern = pattern.as_str().unwrap();
        pattern.strip_suffix('*').map_or(resource == pattern, |prefix| resource.starts_with(prefix))
    };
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

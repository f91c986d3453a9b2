//! Holds `template.yaml` equal to the code.

use std::cell::RefCell;
use std::collections::BTreeSet;

use club_office::local::gateway::{Function, ROUTES};
use serde_json::{Value, json};
use shared::base::config::Config;
use shared::platform::store::{Table, attribute};

use crate::support::World;
use crate::support::template::{TEMPLATE, allows, properties, title_case};

fn of_type(kind: &str) -> impl Iterator<Item = &'static Value> {
    TEMPLATE["Resources"].as_object().unwrap().values().filter(move |resource| resource["Type"] == kind)
}

#[test]
fn its_routes_are_the_local_gateways() {
    let target = |route: &Value| {
        let integration = route["Target"].as_str().unwrap().trim_start_matches("integrations/${").trim_end_matches('}');
        assert_eq!(properties(integration)["ApiId"], route["ApiId"]);
        let function = properties(integration)["IntegrationUri"].as_str().unwrap().trim_end_matches(".Arn");
        let source = format!("${{{}}}/*", route["ApiId"].as_str().unwrap());
        let lets_in = |grant: &Value| {
            grant["FunctionName"] == function && grant["SourceArn"].as_str().unwrap().ends_with(&source)
        };
        assert!(
            of_type("AWS::Lambda::Permission").any(|grant| lets_in(&grant["Properties"])),
            "{function} cannot be invoked"
        );
        properties(function)["CodeUri"].as_str().unwrap().to_owned()
    };
    let routes = of_type("AWS::ApiGatewayV2::Route").map(|route| &route["Properties"]);
    let deployed: BTreeSet<_> =
        routes.map(|route| (route["RouteKey"].as_str().unwrap().to_owned(), target(route))).collect();

    let local = ROUTES.map(|(path, function)| (format!("ANY {path}"), function)).into_iter();
    let local = local
        .chain([("$default".to_owned(), Function::Site)])
        .map(|(key, function)| (key, format!("functions/{}", function.name())));
    assert_eq!(deployed, local.collect());
    assert_eq!(of_type("AWS::Serverless::Function").count(), Function::ALL.len());
}

#[test]
fn its_environment_is_what_the_code_reads() {
    let read = RefCell::new(BTreeSet::new());
    Config::read(|name| {
        read.borrow_mut().insert(name);
        Some("1".to_owned())
    })
    .unwrap();

    let given = TEMPLATE["Globals"]["Function"]["Environment"]["Variables"].as_object().unwrap();

    assert_eq!(given.keys().map(String::as_str).collect::<BTreeSet<_>>(), read.into_inner());
    assert!(TEMPLATE["Parameters"].as_object().unwrap().values().all(|parameter| parameter.get("Default").is_some()));
}

#[tokio::test]
async fn its_tables_are_the_ones_that_the_code_makes() {
    let world = World::new().await;
    let keys = |schema: &[aws_sdk_dynamodb::types::KeySchemaElement]| {
        json!(
            schema
                .iter()
                .map(|key| json!({ "AttributeName": key.attribute_name(), "KeyType": key.key_type().as_str() }))
                .collect::<Vec<_>>()
        )
    };
    assert_eq!(of_type("AWS::DynamoDB::Table").count(), Table::ALL.len());

    for table in Table::ALL {
        let name = format!("{}Table", title_case(table.name()));
        let (declared, made) =
            (properties(&name), world.dynamodb().describe_table().table_name(world.app.store.table_name(table)));
        let made = made.send().await.unwrap().table.unwrap();
        let attributes = made.attribute_definitions().iter();
        let attributes: Vec<_> = attributes
            .map(|it| json!({ "AttributeName": it.attribute_name(), "AttributeType": it.attribute_type().as_str() }))
            .collect();
        let indexes = made.local_secondary_indexes().iter().map(|index| {
            let projection = index.projection().unwrap().projection_type().unwrap().as_str();
            json!({ "IndexName": index.index_name(), "KeySchema": keys(index.key_schema()), "Projection": { "ProjectionType": projection } })
        });

        assert_eq!(declared["TableName"], format!("${{AWS::StackName}}-{}", table.name()));
        assert_eq!(declared["KeySchema"], keys(made.key_schema()));
        assert_eq!(declared["AttributeDefinitions"], json!(attributes));
        assert_eq!(
            declared["LocalSecondaryIndexes"].as_array().cloned().unwrap_or_default(),
            indexes.collect::<Vec<_>>()
        );
        assert_eq!(
            declared["TimeToLiveSpecification"],
            json!({ "AttributeName": attribute::EXPIRES, "Enabled": true })
        );
        assert_eq!(TEMPLATE["Resources"][&name]["DeletionPolicy"], "RetainExceptOnCreate");
    }
}

#[test]
fn only_the_site_and_the_worker_reach_what_is_private() {
    let signing_keys =
        "arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:${AWS::StackName}/signing-keys";
    let private = [
        ("dynamodb:GetItem", "PrivateTable.Arn"),
        ("dynamodb:BatchGetItem", "PrivateTable.Arn"),
        ("dynamodb:Query", "PrivateTable.Arn"),
        ("s3:GetObject", "${FilesBucket.Arn}/private/ten_1/file"),
        ("secretsmanager:GetSecretValue", signing_keys),
    ];

    for function in Function::ALL {
        for (action, resource) in private {
            assert_eq!(
                allows(function, action, resource),
                matches!(function, Function::Site | Function::Worker),
                "{function:?} {action}"
            );
        }
        assert!(
            !allows(function, "dynamodb:Scan", "DataTable.Arn")
                && !allows(function, "secretsmanager:PutSecretValue", signing_keys)
        );
    }
    for function in [Function::Mcp, Function::Rest, Function::Worker] {
        assert!(!allows(function, "dynamodb:PutItem", "CredentialsTable.Arn"));
    }
}

#[test]
fn the_worker_may_text_through_sns_and_what_sns_calls_but_publish_to_no_topic() {
    for action in ["sns:Publish", "sms-voice:SendTextMessage"] {
        assert!(allows(Function::Worker, action, "phone number") && !allows(Function::Site, action, "phone number"));
    }
    assert!(!allows(Function::Worker, "sns:Publish", "arn:${AWS::Partition}:sns:*:*:topic"));
}

#[tokio::test]
#[should_panic(expected = "rest: dynamodb:GetItem on PrivateTable.Arn")]
async fn a_call_that_a_role_denies_fails_its_test() {
    let world = World::new().await;
    let records = world.instance(Function::Rest).store.partition(&world.club.id);
    records.get::<shared::club::members::details::Details>("anyone").await.unwrap();
}

//! Connects the AWS SDK to the embedded DynamoDB with no socket between them, so that nothing outside this
//! process can reach the store.

use std::fmt;

use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture, SharedHttpClient};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use dynoxide::Database;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) fn client(database: Database) -> SharedHttpClient {
    shared::platform::aws::client_of(InProcess(database))
}

struct InProcess(Database);

impl fmt::Debug for InProcess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("InProcess")
    }
}

impl HttpConnector for InProcess {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let database = self.0.clone();
        HttpConnectorFuture::new(async move {
            let answer = async { tokio::task::spawn_blocking(move || dispatch(&database, &request)).await? };
            answer.await.map_err(|error: anyhow::Error| ConnectorError::other(error.into(), None))
        })
    }
}

fn dispatch(database: &Database, request: &HttpRequest) -> anyhow::Result<HttpResponse> {
    let body = request.body().bytes().unwrap_or_default();
    let target = request.headers().get("x-amz-target").unwrap_or_default();
    match target.trim_start_matches("DynamoDB_20120810.") {
        "GetItem" => run(body, |input| database.get_item(input)),
        "BatchGetItem" => run(body, |input| database.batch_get_item(input)),
        "Query" => run(body, |input| database.query(input)),
        "PutItem" => run(body, |input| database.put_item(input)),
        "UpdateItem" => run(body, |input| database.update_item(input)),
        "DeleteItem" => run(body, |input| database.delete_item(input)),
        "TransactWriteItems" => run(body, |input| database.transact_write_items(input)),
        "CreateTable" => run(body, |input| database.create_table(input)),
        "UpdateTimeToLive" => run(body, |input| database.update_time_to_live(input)),
        other => anyhow::bail!("the embedded store does not serve {other}"),
    }
}

fn run<I: DeserializeOwned, O: Serialize>(
    body: &[u8],
    operation: impl FnOnce(I) -> dynoxide::Result<O>,
) -> anyhow::Result<HttpResponse> {
    let (status, json) = match operation(serde_json::from_slice(body)?) {
        Ok(output) => (200, serde_json::to_string(&output)?),
        Err(error) => (error.status_code(), error.to_json()),
    };
    Ok(HttpResponse::new(status.try_into()?, json.into()))
}

//! Sits beneath the AWS SDK: it records each call, and injects the faults that the emulator never raises.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aws_smithy_runtime_api::client::http::{HttpConnector, HttpConnectorFuture, SharedHttpClient};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::byte_stream::ByteStream;
use club_office::local::gateway::Function;
use serde_json::{Value, json};
use shared::platform::aws::{Connector, client_of};
use tokio::sync::Notify;

use super::roles::Role;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Another transaction holds one of the items.
    Conflict,
    Throttle,
    /// A 500, with nothing done.
    Fail,
    /// The call takes effect, and then answers 500.
    CommitThenFail,
    /// The call takes effect, and its answer never comes.
    CommitThenTimeOut,
    /// A query's page holds one item, and a batch read leaves all but one key unprocessed.
    Short,
}

impl Fault {
    pub const ALL: [Self; 6] =
        [Self::Conflict, Self::Throttle, Self::Fail, Self::CommitThenFail, Self::CommitThenTimeOut, Self::Short];
}

#[derive(Clone, Debug)]
pub struct AwsCall {
    pub function: Function,
    pub operation: String,
    pub input: Value,
    /// How many calls, one after another, it took to get this one's answer.
    pub wait: usize,
    pub reply_bytes: usize,
    pub items_read: usize,
    /// Read or write capacity units, as the emulator counts them.
    pub units: f64,
}

impl AwsCall {
    /// Each with its `TableName`.
    pub fn writes(&self) -> Vec<&Value> {
        match self.input["TransactItems"].as_array() {
            Some(entries) => entries.iter().flat_map(|entry| entry.as_object().unwrap().values()).collect(),
            None if ["GetItem", "BatchGetItem", "Query"].contains(&self.operation.as_str()) => Vec::new(),
            None => vec![&self.input],
        }
    }
}

#[derive(Debug)]
struct Rule {
    operation: &'static str,
    after: usize,
    times: usize,
    fault: Fault,
}

#[derive(Debug, Default)]
struct State {
    calls: Vec<AwsCall>,
    rules: Vec<Rule>,
    injected: usize,
    latency: Duration,
    holds: Vec<(&'static str, Arc<Hold>)>,
    /// Write units a second, and the time at which those spent so far are paid for.
    write_limit: Option<(f64, Instant)>,
    /// The first answer to each read that did not ask to be consistent. It gets no other.
    stale: HashMap<String, Vec<u8>>,
}

/// A call that is kept from leaving.
#[derive(Debug, Default)]
pub struct Hold {
    reached: Notify,
    released: Notify,
}

impl Hold {
    /// Does something while the call is held, and then lets it go.
    pub async fn meanwhile<T>(&self, something: impl Future<Output = T>) -> T {
        self.reached.notified().await;
        let outcome = something.await;
        self.released.notify_one();
        outcome
    }
}

#[derive(Clone, Debug, Default)]
pub struct Wire(Arc<Mutex<State>>);

impl Wire {
    /// Matches every operation.
    pub const ANY: &str = "";

    /// Lets `after` calls of the operation pass, then faults the next `times`. The SDK tries four times.
    pub fn inject(&self, operation: &'static str, after: usize, times: usize, fault: Fault) {
        self.0.lock().unwrap().rules.push(Rule { operation, after, times, fault });
    }

    /// Holds the next call whose input has this text.
    pub fn hold(&self, text: &'static str) -> Arc<Hold> {
        let hold = Arc::<Hold>::default();
        self.0.lock().unwrap().holds.push((text, hold.clone()));
        hold
    }

    /// Throttles writes to the data table as one partition would.
    pub fn limit_writes(&self, units_a_second: u32) {
        self.0.lock().unwrap().write_limit = Some((units_a_second.into(), Instant::now()));
    }

    /// Stops injecting, and returns how many faults there were.
    pub fn heal(&self) -> usize {
        let mut state = self.0.lock().unwrap();
        state.rules.clear();
        std::mem::take(&mut state.injected)
    }

    /// Returns once this many more calls have been answered.
    pub async fn after_calls(&self, more: usize) {
        let made = || self.0.lock().unwrap().calls.len();
        let wanted = made() + more;
        while made() < wanted {
            tokio::task::yield_now().await;
        }
    }

    /// The calls that something makes.
    pub async fn record<T>(&self, something: impl Future<Output = T>) -> (T, Vec<AwsCall>) {
        self.0.lock().unwrap().calls.clear();
        let outcome = something.await;
        (outcome, std::mem::take(&mut self.0.lock().unwrap().calls))
    }

    /// As [`Self::record`], but slowly enough for each call's `wait` to be right.
    pub async fn record_with_waits<T>(&self, something: impl Future<Output = T>) -> (T, Vec<AwsCall>) {
        // With latency, calls that are issued together all start before one ends.
        self.0.lock().unwrap().latency = Duration::from_millis(10);
        let recorded = self.record(something).await;
        self.0.lock().unwrap().latency = Duration::ZERO;
        recorded
    }

    /// The length of the longest chain of calls that something waits for.
    pub async fn waits<T>(&self, something: impl Future<Output = T>) -> (T, usize) {
        let (outcome, calls) = self.record_with_waits(something).await;
        (outcome, calls.iter().map(|call| call.wait).max().unwrap_or(0))
    }

    /// Without a role, calls pass untouched.
    pub(super) fn client(&self, role: Option<Role>) -> SharedHttpClient {
        let network = Connector::default();
        match role {
            Some(role) => client_of(Tap { wire: self.clone(), role, network }),
            None => client_of(network),
        }
    }
}

#[derive(Clone, Debug)]
struct Tap {
    wire: Wire,
    role: Role,
    network: Connector,
}

impl HttpConnector for Tap {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        HttpConnectorFuture::new(self.clone().pass(request))
    }
}

impl Tap {
    async fn pass(self, mut request: HttpRequest) -> Result<HttpResponse, ConnectorError> {
        let operation = request.headers().get("x-amz-target").unwrap().split_once('.').unwrap().1.to_owned();
        let input: Value = serde_json::from_slice(request.body().bytes().unwrap()).unwrap();
        self.role.check_dynamodb(&operation, &input);
        let text = input.to_string();
        let hold = self.wire.0.lock().unwrap().holds.extract_if(.., |(wanted, _)| text.contains(*wanted)).next();
        if let Some((_, hold)) = hold {
            hold.reached.notify_one();
            hold.released.notified().await;
        }
        let is_limited = matches!(&*operation, "TransactWriteItems" | "PutItem") && text.contains("-data\"");
        let (fault, wait, latency) = {
            let state = &mut *self.wire.0.lock().unwrap();
            let fault = state.rules.iter_mut().filter_map(|rule| rule.fires(&operation)).last();
            let is_in_debt = state.write_limit.is_some_and(|(_, paid_at)| paid_at > Instant::now());
            let fault = fault.or((is_limited && is_in_debt).then_some(Fault::Throttle));
            state.injected += usize::from(fault.is_some());
            (fault, state.calls.iter().map(|call| call.wait).max().unwrap_or(0) + 1, state.latency)
        };
        if !latency.is_zero() {
            tokio::time::sleep(latency).await;
        }
        let (mut sent, mut unprocessed) = (input.clone(), None);
        sent["ReturnConsumedCapacity"] = json!("TOTAL");
        match fault {
            Some(Fault::Conflict) => return Ok(conflict(&operation, &input)),
            Some(Fault::Throttle) => return Ok(error(400, "ThrottlingException", json!({}))),
            Some(Fault::Fail) => return Ok(error(500, "InternalServerError", json!({}))),
            Some(Fault::Short) => unprocessed = shorten(&operation, &mut sent),
            _ => {}
        }
        let sent = sent.to_string();
        request.headers_mut().insert("content-length", sent.len().to_string());
        *request.body_mut() = sent.into();
        let mut response = self.network.call(request).await?;
        let mut body = ByteStream::new(response.take_body()).collect().await.unwrap().to_vec();
        if may_be_stale(&operation, &input) {
            body = self.wire.0.lock().unwrap().stale.entry(input.to_string()).or_insert(body).clone();
        }
        let mut output: Value = serde_json::from_slice(&body).unwrap();
        let (items_read, units) = (items_read(&output), tests::capacity::units(&input, &output));
        if let Some((rate, paid_at)) = self.wire.0.lock().unwrap().write_limit.as_mut().filter(|_| is_limited) {
            *paid_at = Instant::now().max(*paid_at) + Duration::from_secs_f64(units / *rate);
        }
        let call = AwsCall {
            function: self.role.function,
            operation,
            input,
            wait,
            reply_bytes: body.len(),
            items_read,
            units,
        };
        self.wire.0.lock().unwrap().calls.push(call);
        match (fault, unprocessed) {
            (Some(Fault::CommitThenFail), _) => Ok(error(500, "InternalServerError", json!({}))),
            (Some(Fault::CommitThenTimeOut), _) => Err(ConnectorError::timeout("injected".into())),
            (_, Some(unprocessed)) => {
                output["UnprocessedKeys"] = unprocessed;
                Ok(HttpResponse::new(response.status(), output.to_string().into()))
            }
            _ => Ok(HttpResponse::new(response.status(), body.into())),
        }
    }
}

impl Rule {
    fn fires(&mut self, operation: &str) -> Option<Fault> {
        if self.operation != Wire::ANY && self.operation != operation {
            return None;
        }
        if let Some(after) = self.after.checked_sub(1) {
            self.after = after;
            return None;
        }
        self.times = self.times.checked_sub(1)?;
        Some(self.fault)
    }
}

fn may_be_stale(operation: &str, input: &Value) -> bool {
    let is_eventual = |read: &Value| read["ConsistentRead"] != true;
    match operation {
        "BatchGetItem" => input["RequestItems"].as_object().unwrap().values().any(is_eventual),
        "GetItem" | "Query" => is_eventual(input),
        _ => false,
    }
}

fn items_read(output: &Value) -> usize {
    let batch = output["Responses"].as_object().into_iter().flat_map(|tables| tables.values());
    let listed: usize = batch.chain([&output["Items"]]).filter_map(Value::as_array).map(Vec::len).sum();
    listed + usize::from(output["Item"].is_object())
}

/// Reads and counters meet no transaction, so the nearest that they get is throttling.
fn conflict(operation: &str, input: &Value) -> HttpResponse {
    match operation {
        "TransactWriteItems" => {
            let mut reasons = vec![json!({ "Code": "None" }); input["TransactItems"].as_array().unwrap().len()];
            reasons[0] = json!({ "Code": "TransactionConflict" });
            error(400, "TransactionCanceledException", json!({ "CancellationReasons": reasons }))
        }
        "PutItem" | "DeleteItem" => error(400, "TransactionConflictException", json!({})),
        _ => error(400, "ProvisionedThroughputExceededException", json!({})),
    }
}

/// Makes the request ask for less, and returns the keys that a batch leaves unprocessed.
fn shorten(operation: &str, input: &mut Value) -> Option<Value> {
    if operation == "Query" {
        input["Limit"] = json!(1);
    }
    let tables = input.get_mut("RequestItems")?.as_object_mut().unwrap();
    let (mut left, first) = (json!(tables), tables.keys().next().unwrap().clone());
    tables.retain(|table, _| *table == first);
    left[&first]["Keys"] = json!(tables[&first]["Keys"].as_array_mut().unwrap().split_off(1));
    Some(left)
}

fn error(status: u16, code: &str, mut body: Value) -> HttpResponse {
    body["__type"] = json!(format!("com.amazonaws.dynamodb.v20120810#{code}"));
    HttpResponse::new(status.try_into().unwrap(), body.to_string().into())
}

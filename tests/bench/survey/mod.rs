//! Every action, tool, endpoint and main page at each size of club.

mod actions;
mod browser;
mod oauth;
mod report;
mod site;
mod supporter;

use report::Report;
use serde_json::Value;
use tests::lambda::Answer;

use crate::stack::Demo;

const REPEATS: usize = 5;

pub async fn run(sizes: &[usize]) {
    let mut report = Report::default();
    for &members in sizes {
        let demo = Demo::create(members).await;
        report.begin(members);
        for transport in ["mcp", "rest"] {
            actions::examples(&mut report, &demo.stack().await, transport).await;
        }
        actions::on_everyone(&mut report, &demo.stack().await).await;
        let stack = demo.stack().await;
        supporter::run(&mut report, &stack).await;
        let mut browser = site::pages(&mut report, &stack).await;
        oauth::run(&mut report, &stack, &mut browser).await;
        site::transfers(&mut report, &stack, &mut browser, members).await;
    }
    report.print();
}

/// What a JSON reply holds. Only a right answer counts.
fn data(answer: &Answer) -> Value {
    let mut body = answer.json();
    assert!(answer.status() < 300 && body["error"].is_null() && body["result"]["isError"] != true, "{body}");
    if body["jsonrpc"].is_string() { body["result"]["structuredContent"].take() } else { body }
}

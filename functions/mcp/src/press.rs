//! Getting a person's press by the quickest way that the app has: the card, a question, or else the approval page.

use rmcp::model::{CallToolResponse, InputRequiredResult, InputResponses, MetaObject};
use serde_json::{Value, json};
use shared::engine::action::{Action, Reply};
use shared::engine::pipeline::press;
use shared::engine::principal::Presumed;
use shared::{App, Error, Result};

use crate::{card, tools};

const TOKEN: &str = "confirm_token";
/// In a result's `_meta`: the token, a dot and the card's secret. The card confirms with that.
const PRESSED_TOKEN: &str = "fencing-office/pressedToken";
const QUESTION: &str = "confirm";
const DECLINED: &str =
    "The person answered no, so this change is declined. Nothing was changed. Do not try it again unless they ask.";

/// One call of a tool.
pub struct Call<'a> {
    pub app: &'a App,
    pub caller: &'a Presumed,
    pub action: &'a Action,
    /// What the request itself declares, as only those without a handshake do.
    pub capabilities: Option<Value>,
    pub signature: Option<MetaObject>,
}

/// What a client adds when it repeats a call that was answered with a question.
pub struct Answer {
    pub request_state: Option<String>,
    pub responses: Option<InputResponses>,
}

impl Call<'_> {
    pub async fn run(self, mut arguments: Value, answer: Answer) -> Result<CallToolResponse> {
        let Self { app, caller, action, .. } = self;
        if !action.is_change() {
            return Ok(self.result(action.call(app, caller, arguments).await?, None));
        }
        if let Some(token) = answer.request_state.as_deref().filter(|_| self.takes_questions()) {
            let principal = caller.proved().await?;
            let Some(is_yes) = answer.word() else {
                let previewed = press::unanswered(app, &principal, action.about.name, token).await?;
                return Ok(self.result(Reply { data: serde_json::to_value(previewed)?, attachment: None }, None));
            };
            if !is_yes {
                press::decline(app, &principal, token).await?;
                return Err(Error::blocked(DECLINED));
            }
            press::by_answer(app, &principal, token).await?;
            arguments[TOKEN] = token.into();
        } else if let Some((token, secret)) = arguments[TOKEN].as_str().and_then(|pressed| pressed.split_once('.')) {
            press::on_card(app, &caller.proved().await?, token, secret).await?;
            arguments[TOKEN] = token.into();
        }
        let reply = action.call(app, caller, arguments).await?;
        self.offer_press(reply).await
    }

    async fn offer_press(self, reply: Reply) -> Result<CallToolResponse> {
        let Some(token) = reply.data[TOKEN].as_str().filter(|_| reply.data["waitsFor"] == "press") else {
            return Ok(self.result(reply, None));
        };
        let principal = self.caller.proved().await?;
        let shows_cards = match &self.capabilities {
            Some(capabilities) => card::is_declared_in(capabilities),
            None => press::handshake_declared_cards(self.app, &principal).await?,
        };
        if shows_cards {
            let pressed = format!("{token}.{}", press::card_secret(self.app, &principal, token).await?.reveal());
            return Ok(self.result(reply, Some(pressed)));
        }
        if self.takes_questions() {
            let questions = serde_json::from_value(json!({ QUESTION: question(&reply.data["preview"]) }))?;
            let mut asking = InputRequiredResult::new(Some(questions), Some(token.to_owned()));
            asking.meta = self.signature;
            return Ok(asking.into());
        }
        Ok(self.result(reply, None))
    }

    /// `{}` declares forms too.
    fn takes_questions(&self) -> bool {
        let modes = self.capabilities.as_ref().and_then(|capabilities| capabilities["elicitation"].as_object());
        modes.is_some_and(|modes| modes.is_empty() || modes.contains_key("form"))
    }

    fn result(self, reply: Reply, pressed_token: Option<String>) -> CallToolResponse {
        let mut meta = self.signature;
        if let Some(token) = pressed_token {
            meta.get_or_insert_default().insert(PRESSED_TOKEN.to_owned(), token.into());
        }
        tools::success(reply).with_meta(meta).into()
    }
}

impl Answer {
    /// Apps that run unattended accept a form empty, or decline it unseen. Neither is the person's word.
    fn word(&self) -> Option<bool> {
        let response = self.responses.as_ref()?.get(QUESTION)?;
        response["content"]["approve"].as_bool().filter(|_| response["action"] == "accept")
    }
}

/// The field has no default, which an app might fill in by itself.
fn question(preview: &Value) -> Value {
    let lines = std::iter::once(&preview["summary"]).chain(preview["details"].as_array().into_iter().flatten());
    let message = Vec::from_iter(lines.filter_map(Value::as_str)).join("\n");
    let fields = json!({ "approve": { "type": "boolean", "title": "Make this change" } });
    let schema = json!({ "type": "object", "properties": fields, "required": ["approve"] });
    json!({ "method": "elicitation/create", "params": { "mode": "form", "message": message, "requestedSchema": schema } })
}

//! The protocol's methods, for one caller of either API.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, CustomRequest, CustomResult, ErrorCode,
    GetPromptRequestParams, GetPromptResponse, ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult,
    ListToolsResult, MetaObject, PaginatedRequestParams, ProtocolVersion, ReadResourceRequestParams,
    ReadResourceResponse, ReadResourceResult, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use shared::engine::action::Action;
use shared::engine::principal::{Caller, Presumed};
use shared::{App, Error};
use tracing::{Instrument, Span};

use crate::tools::{self, Tools};
use crate::{card, press, version};

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;
type Answer<T> = Result<T, ErrorData>;

/// How the two APIs differ once a caller is admitted.
pub struct Api {
    pub tools: Tools,
    pub lists: fn(&Caller, &Action) -> bool,
    pub describe: fn(&Caller, &ProtocolVersion) -> ServerConfig,
    /// Rewrites arguments that a tool accepts although its schema does not offer them.
    pub respell: fn(&str, &mut Value),
    pub report: fn(Error) -> Failure,
    /// If set, the methods of resources and prompts do not exist.
    pub tools_only: bool,
}

/// Where a tool's error surfaces.
pub enum Failure {
    ToolError(Box<CallToolResult>),
    JsonRpc(ErrorData),
    Http(Error),
}

pub struct Handler {
    app: App,
    api: Arc<Api>,
    presumed: Presumed,
    version: ProtocolVersion,
    /// `rmcp` runs the handler in a task of its own, where log lines would lose the request's id.
    span: Span,
    failure: OnceLock<Error>,
}

impl Handler {
    pub fn new(app: &App, api: &Arc<Api>, presumed: &Presumed, version: &ProtocolVersion) -> Self {
        Self {
            app: app.clone(),
            api: api.clone(),
            presumed: presumed.clone(),
            version: version.clone(),
            span: Span::current(),
            failure: OnceLock::new(),
        }
    }

    /// What must fail the whole HTTP request, if anything did.
    pub fn failure(&self) -> Option<Error> {
        self.failure.get().cloned()
    }

    /// Without a handshake, each result names the server.
    fn signature(&self) -> Option<MetaObject> {
        let signature = || json!({ "io.modelcontextprotocol/serverInfo": self.get_info().server_info });
        (!self.version.has_initialize()).then(|| tools::meta(signature()))
    }

    fn beyond_tools(&self, method: &str) -> Answer<()> {
        if self.api.tools_only { Err(unknown_method(method)) } else { Ok(()) }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        (self.api.describe)(self.presumed.caller(), &self.version)
    }

    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        Cow::Borrowed(&version::SUPPORTED)
    }

    async fn list_tools(&self, page: Page, _: Context) -> Answer<ListToolsResult> {
        if page.and_then(|page| page.cursor).is_some_and(|cursor| !cursor.is_empty()) {
            return Err(ErrorData::invalid_params("Every tool is on one page. Leave out the cursor.", None));
        }
        let tools = self.api.tools.definitions(|action| (self.api.lists)(self.presumed.caller(), action));
        Ok(ListToolsResult { meta: self.signature(), ..ListToolsResult::with_all_items(tools) })
    }

    async fn call_tool(&self, request: CallToolRequestParams, context: Context) -> Answer<CallToolResponse> {
        let action =
            self.api.tools.find(&request.name).map_err(|error| ErrorData::invalid_params(error.for_models(), None))?;
        let mut arguments = Value::Object(request.arguments.unwrap_or_default());
        (self.api.respell)(action.about.name, &mut arguments);
        let capabilities = context.client_capabilities().filter(|_| !self.version.has_initialize());
        let call = press::Call {
            app: &self.app,
            caller: &self.presumed,
            action,
            capabilities: capabilities.map(|declared| json!(declared)),
            signature: self.signature(),
        };
        let answer = press::Answer { request_state: request.request_state, responses: request.input_responses };
        let outcome = call.run(arguments, answer).instrument(self.span.clone()).await;
        let result = match outcome.map_err(self.api.report) {
            Ok(response) => return Ok(response),
            Err(Failure::ToolError(result)) => *result,
            Err(Failure::JsonRpc(error)) => return Err(error),
            Err(Failure::Http(error)) => {
                return Err(ErrorData::internal_error(self.failure.get_or_init(|| error).for_models(), None));
            }
        };
        Ok(result.with_meta(self.signature()).into())
    }

    async fn list_resources(&self, _: Page, _: Context) -> Answer<ListResourcesResult> {
        self.beyond_tools("resources/list")?;
        let resources =
            self.presumed.caller().may_change().then(|| card::listing(&self.app.config.url)).into_iter().collect();
        Ok(ListResourcesResult { meta: self.signature(), ..ListResourcesResult::with_all_items(resources) })
    }

    async fn read_resource(&self, request: ReadResourceRequestParams, _: Context) -> Answer<ReadResourceResponse> {
        self.beyond_tools("resources/read")?;
        if request.uri != card::URI || !self.presumed.caller().may_change() {
            let advice = "Unknown resource. resources/list has those of this connection.";
            return Err(ErrorData::resource_not_found(advice, Some(json!({ "uri": request.uri }))));
        }
        let mut result = ReadResourceResult::new(vec![card::contents(&self.app.config.url)]);
        result.meta = self.signature();
        Ok(result.into())
    }

    async fn list_resource_templates(&self, _: Page, _: Context) -> Answer<ListResourceTemplatesResult> {
        self.beyond_tools("resources/templates/list")?;
        Ok(ListResourceTemplatesResult { meta: self.signature(), ..Default::default() })
    }

    async fn list_prompts(&self, _: Page, _: Context) -> Answer<ListPromptsResult> {
        self.beyond_tools("prompts/list")?;
        Ok(ListPromptsResult { meta: self.signature(), ..Default::default() })
    }

    async fn get_prompt(&self, _: GetPromptRequestParams, _: Context) -> Answer<GetPromptResponse> {
        // Only versions without a handshake are told of prompts.
        if self.api.tools_only || self.version.has_initialize() {
            return Err(unknown_method("prompts/get"));
        }
        Err(ErrorData::invalid_params("Unknown prompt. This server has none.", None))
    }

    /// A known method also arrives here when its parameters have the wrong shape.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Answer<CustomResult> {
        let advice = match request.method.as_str() {
            "tools/call" => "tools/call takes a tool's name, and its arguments as an object.",
            "tools/list" => "tools/list takes no parameters.",
            "resources/read" if !self.api.tools_only => "resources/read takes a uri.",
            other => return Err(unknown_method(other)),
        };
        Err(ErrorData::invalid_params(advice, None))
    }
}

fn unknown_method(method: &str) -> ErrorData {
    ErrorData::new(ErrorCode::METHOD_NOT_FOUND, format!("Unknown method \"{method:.64}\"."), None)
}

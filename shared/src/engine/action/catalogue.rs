//! Declared actions as uniform records, and the one way to call them.

use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{About, Attachment, Brief, Change, Filter, Lookup, Reader, Risk, arguments, schema};
use crate::base::error::Kind;
use crate::base::secret::Digest;
use crate::base::text;
use crate::engine::pipeline;
use crate::engine::pipeline::Planner;
use crate::engine::principal::{Caller, Presumed};
use crate::{App, Error, Result};

const CONFIRM_TOKEN: &str = "confirm_token";
const MATCH: &str = "match";

#[derive(Debug)]
pub struct Reply {
    /// MCP's `structuredContent`, and REST's body.
    pub data: Value,
    pub attachment: Option<Attachment>,
}

enum Run {
    Lookup(for<'a> fn(Value, &'a Reader) -> BoxFuture<'a, Result<Reply>>),
    Change(fn(Value) -> Result<Box<dyn Planner>>),
}

pub struct Action {
    pub about: About,
    input: schema::Source,
    output: schema::Source,
    input_schema: OnceLock<Value>,
    run: Run,
    filters: Arc<Filters>,
}

/// The subjects' fields of `match`, which the actions of a catalogue share.
#[derive(Default)]
struct Filters {
    all: Vec<Filter>,
    properties: OnceLock<Map<String, Value>>,
}

impl Action {
    pub fn lookup<L: Lookup<Output: JsonSchema> + DeserializeOwned + JsonSchema>() -> Self {
        let run = Run::Lookup(|arguments, club| {
            Box::pin(async move {
                let mut output = arguments::typed::<L>(arguments)?.run(club).await?;
                let attachment = L::attachment(&mut output);
                Ok(Reply { data: serde_json::to_value(output)?, attachment })
            })
        });
        Self::new(L::ABOUT, schema::source::<L>, schema::source::<L::Output>, run)
    }

    pub fn change<C: Change<Output: JsonSchema> + DeserializeOwned + JsonSchema>() -> Self {
        let run = Run::Change(|arguments| Ok(Box::new(arguments::typed::<C>(arguments)?)));
        Self::new(C::ABOUT, schema::source::<C>, schema::source::<C::Output>, run)
    }

    fn new(about: About, input: schema::Source, output: schema::Source, run: Run) -> Self {
        Self { about, input, output, input_schema: OnceLock::new(), run, filters: Arc::default() }
    }

    pub fn is_change(&self) -> bool {
        self.about.risk != Risk::Lookup
    }

    pub fn input_schema(&self) -> &Value {
        self.input_schema.get_or_init(|| self.make_input_schema())
    }

    /// The input schema as a model gets it with every request, where each byte counts.
    pub fn listed_schema(&self) -> Value {
        schema::listed(self.make_input_schema())
    }

    fn make_input_schema(&self) -> Value {
        let mut schema = schema::input(self.input);
        if let Some(Value::Object(fields)) = schema.pointer_mut(&format!("/properties/{MATCH}/properties")) {
            let Filters { all, properties } = &*self.filters;
            fields.extend(properties.get_or_init(|| all.iter().flat_map(Filter::properties).collect()).clone());
        }
        self.about.brief.iter().for_each(|brief| brief.offer(&mut schema));
        if self.is_change() {
            let description = "The preview's, if the person agrees.";
            schema["properties"][CONFIRM_TOKEN] = json!({ "type": "string", "description": description });
        }
        schema
    }

    /// A lookup's reply, or the `result` of a confirmed change.
    pub fn output_schema(&self) -> Value {
        let mut schema = schema::output(self.output);
        self.about.brief.iter().for_each(|brief| brief.allow(&mut schema));
        schema
    }

    /// It may start for a caller who is only presumed, but gives nothing until they are proved.
    pub async fn call(&self, app: &App, caller: impl Into<Presumed>, arguments: Value) -> Result<Reply> {
        let caller = caller.into();
        let running = async { Ok(self.run(app, &caller, arguments).await) };
        let (principal, reply) = tokio::try_join!(biased; caller.proved(), running)?;
        let outcome = reply.as_ref().map_or_else(|error| error.kind.code(), |_| "ok");
        tracing::info!(tenant = &*principal.tenant().id, action = self.about.name, outcome, "action");
        match reply {
            Err(error) if error.page.is_some() => {
                let club = Reader::new(app, caller.caller())?;
                Err(error.with_page_url(|path| club.page_url(path)))
            }
            reply => reply,
        }
    }

    async fn run(&self, app: &App, presumed: &Presumed, arguments: Value) -> Result<Reply> {
        presumed.caller().may_use(&self.about)?;
        let mut arguments = arguments::canonical(arguments, self.input_schema())?;
        let planner = match self.run {
            Run::Lookup(run) => {
                let brief = self.about.brief.filter(|_| Brief::is_asked_for(&arguments));
                let mut reply = run(arguments, &Reader::new(app, presumed.caller())?).await?;
                brief.iter().for_each(|brief| brief.shorten(&mut reply.data));
                return Ok(reply);
            }
            Run::Change(planner) => planner,
        };
        let token = arguments.as_object_mut().and_then(|fields| fields.shift_remove(CONFIRM_TOKEN));
        let digest = Digest::of(arguments.to_string());
        let change = planner(arguments)?;
        let data = match token.as_ref().and_then(Value::as_str).filter(|token| !token.is_empty()) {
            None => serde_json::to_value(pipeline::preview(app, presumed, &*change, digest).await?),
            Some(token) => serde_json::to_value(pipeline::confirm(app, presumed, &*change, &digest, token).await?),
        };
        Ok(Reply { data: data?, attachment: None })
    }
}

pub struct Catalogue(Vec<Action>);

impl Catalogue {
    /// Lookups come first, because some clients drop the end of a long list.
    pub(in crate::engine) fn new(mut actions: Vec<Action>, filters: Vec<Filter>) -> Self {
        let filters = Arc::new(Filters { all: filters, properties: OnceLock::new() });
        actions.iter_mut().for_each(|action| action.filters = filters.clone());
        actions.sort_by_key(|action| action.about.risk);
        Self(actions)
    }

    pub fn all(&self) -> &[Action] {
        &self.0
    }

    pub fn usable_by<'a>(&'a self, caller: &Caller) -> impl Iterator<Item = &'a Action> {
        self.0.iter().filter(move |action| caller.may_use(&action.about).is_ok())
    }

    pub fn find(&self, name: &str) -> Result<&Action> {
        let found = self.0.iter().find(|action| action.about.name == name || action.about.older_names.contains(&name));
        found.ok_or_else(|| {
            let nearest = text::nearest(name, self.0.iter().map(|action| action.about.name));
            let advice =
                nearest.map_or("List the tools for their names.".to_owned(), |name| format!("Did you mean {name}?"));
            let shown: String = name.chars().take(64).collect();
            Error::new(Kind::UnknownAction, format!("Unknown tool \"{shown}\". {advice}"))
        })
    }
}

//! The one error type. Each transport translates its [`Kind`], and picks the wording for its reader.

use std::fmt::{self, Display};

use super::words::{Part, Words};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The arguments do not fit the action's schema.
    Arguments,
    /// Well-formed input that makes no sense.
    Invalid,
    Unauthenticated,
    Forbidden,
    ApprovalRequired,
    UnknownAction,
    NotFound,
    /// The tenant's present state stands in the way.
    Blocked,
    TokenUnknown,
    TokenUsed,
    TokenMismatch,
    TokenStale,
    TooLarge,
    RateLimited {
        retry_after_seconds: i64,
    },
    Internal,
}

impl Kind {
    /// The stable name that programs and logs see.
    pub fn code(self) -> &'static str {
        match self {
            Self::Arguments => "invalid_arguments",
            Self::Invalid => "invalid_input",
            Self::Unauthenticated => "unauthorized",
            Self::Forbidden => "forbidden",
            Self::ApprovalRequired => "approval_required",
            Self::UnknownAction => "unknown_action",
            Self::NotFound => "not_found",
            Self::Blocked => "conflict",
            Self::TokenUnknown => "token_expired",
            Self::TokenUsed => "token_used",
            Self::TokenMismatch => "token_mismatch",
            Self::TokenStale => "token_stale",
            Self::TooLarge => "too_large",
            Self::RateLimited { .. } => "rate_limited",
            Self::Internal => "internal_error",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Error {
    pub kind: Kind,
    /// Safe to show to the caller.
    words: Words,
    /// The argument at fault, so that a form can put the reason beside its field.
    pub argument: Option<Box<str>>,
    /// The path of the admin page that does what a tool cannot.
    pub page: Option<Box<str>>,
    /// What was involved, for transports that report it.
    pub ids: Vec<(&'static str, String)>,
}

impl Error {
    pub fn new(kind: Kind, words: impl Into<Words>) -> Self {
        Self { kind, words: words.into(), argument: None, page: None, ids: Vec::new() }
    }

    pub fn invalid(words: impl Into<Words>) -> Self {
        Self::new(Kind::Invalid, words)
    }

    pub fn forbidden(words: impl Into<Words>) -> Self {
        Self::new(Kind::Forbidden, words)
    }

    pub fn not_found(words: impl Into<Words>) -> Self {
        Self::new(Kind::NotFound, words)
    }

    /// `lister` is the tool that gives such ids. A person followed a link or a list that is out of date.
    pub fn unknown_id(noun: &str, id: &str, lister: &str) -> Self {
        Self::not_found(Part::either(
            format!("No {noun} has the id \"{id}\". Call {lister} for ids."),
            format!("That {noun} is not on record. Reload the page, and choose again."),
        ))
    }

    pub fn blocked(words: impl Into<Words>) -> Self {
        Self::new(Kind::Blocked, words)
    }

    pub fn too_large(words: impl Into<Words>) -> Self {
        Self::new(Kind::TooLarge, words)
    }

    /// A failure on our side. The cause reaches only the log, so it must hold no personal data.
    pub fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "internal failure");
        let models = "The tool failed. Try again, or narrow the request.";
        let people = "Something went wrong on our side. Try again in a moment.";
        Self::new(Kind::Internal, Part::either(models, people))
    }

    /// Adds a sentence on what to do next, which is not the same for a model as for someone at a form.
    /// Either may be empty.
    pub fn advise(self, models: impl Into<String>, people: impl Into<String>) -> Self {
        Self { words: self.words.then(" ").then(Part::either(models, people)), ..self }
    }

    /// Says first where in the input the fault lies.
    pub fn within(self, place: impl Into<Words>) -> Self {
        Self { words: place.into().then(self.words), ..self }
    }

    /// Names the argument at fault. A failure that no input causes keeps none.
    pub fn at(self, argument: &str) -> Self {
        let is_about_input =
            matches!(self.kind, Kind::Arguments | Kind::Invalid | Kind::NotFound | Kind::Blocked | Kind::TooLarge);
        Self { argument: is_about_input.then(|| argument.into()), ..self }
    }

    /// Says that only an admin, on the page at this path, can do what is needed.
    pub fn needs_page(self, path: &str) -> Self {
        Self { page: Some(path.into()), ..self }
    }

    /// Gives a model the address of the page that [`Self::needs_page`] named, to pass on.
    pub fn with_page_url(self, url_of: impl FnOnce(&str) -> String) -> Self {
        match self.page.as_deref().map(url_of) {
            Some(url) => self.advise(format!("An admin can do that at {url}."), ""),
            None => self,
        }
    }

    pub fn with_id(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.ids.push((name, value.into()));
        self
    }

    /// For an error that gives this one as its cause.
    pub fn into_words(self) -> Words {
        self.words
    }

    /// With tool names, argument names, ids and minor units. Scripts get this too.
    pub fn for_models(&self) -> String {
        self.words.for_models()
    }

    pub fn for_people(&self) -> String {
        self.words.for_people()
    }
}

/// [`Error::at`], for a result.
pub trait At {
    fn at(self, argument: &str) -> Self;
}

impl<T> At for Result<T> {
    fn at(self, argument: &str) -> Self {
        self.map_err(|error| error.at(argument))
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.for_models())
    }
}

impl std::error::Error for Error {}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        // The error's own text can quote a stored value.
        Self::internal(format_args!("JSON {:?} error at column {}", error.classify(), error.column()))
    }
}

impl From<jiff::Error> for Error {
    fn from(_: jiff::Error) -> Self {
        Self::invalid("That date or time is out of range. Check the year.")
    }
}

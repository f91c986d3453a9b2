//! The user guides in `docs/guides`, built into the program.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::base::contact_details::pattern;
use crate::base::text::one_line;

pub(super) const SECTION: &str = "Guides";
pub(super) const BLURB: &str = "A set of useful guides and tutorials on using the Supporter Club platform.";
/// Characters on each side of a match.
const SNIPPET_REACH: usize = 80;

pub(super) struct Guide {
    pub id: &'static str,
    pub markdown: &'static str,
    /// Move it on when the guide's text changes.
    pub last_updated_at: &'static str,
}

macro_rules! guide {
    ($name:literal, $updated_on:literal) => {
        Guide {
            id: concat!("guides/", $name),
            markdown: include_str!(concat!("../../../docs/guides/", $name, ".md")),
            last_updated_at: concat!($updated_on, "T00:00:00Z"),
        }
    };
}

/// In reading order.
pub(super) static GUIDES: &[Guide] = &[
    guide!("clubs-and-memberships", "2027-01-02"),
    guide!("donations", "2027-01-02"),
    guide!("donor-privacy", "2027-01-02"),
    guide!("mcp-scopes", "2027-01-02"),
    guide!("connect", "2027-01-02"),
    guide!("assistant-rules", "2027-01-02"),
];

static PLAIN_TEXTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let link = pattern(r"!?\[([^\]]*)\]\([^)]*\)");
    let marks = pattern(r"(?m)^(#+ |```.*|[-|: ]+$|\s*[-*>] )|[*`]");
    GUIDES.iter().map(|guide| plain_text(guide.markdown, &link, &marks)).collect()
});

fn plain_text(markdown: &str, link: &Regex, marks: &Regex) -> String {
    one_line(&marks.replace_all(&link.replace_all(markdown, "$1"), "").replace('|', " "))
}

impl Guide {
    pub(super) fn title(&self) -> &'static str {
        self.markdown.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or(self.id)
    }
}

/// The guides that hold the query, each with the words around its first match.
pub(super) fn search(query: &str) -> impl Iterator<Item = (&'static Guide, String)> {
    let query = lower_case(&one_line(query));
    GUIDES.iter().zip(PLAIN_TEXTS.iter()).filter_map(move |(guide, text)| Some((guide, snippet(text, &query)?)))
}

fn snippet(text: &str, query: &str) -> Option<String> {
    let lowered = lower_case(text);
    let found = lowered[..lowered.find(query)?].chars().count();
    let (start, end) = (found.saturating_sub(SNIPPET_REACH), found + query.chars().count() + SNIPPET_REACH);
    let shown: String = text.chars().take(end).skip(start).collect();
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    Some(format!("{}{shown}{}", dots(start > 0), dots(end < text.chars().count())))
}

/// One character for each, so that a place in the result is a place in the text.
fn lower_case(text: &str) -> String {
    text.chars().map(|character| character.to_lowercase().next().unwrap_or(character)).collect()
}

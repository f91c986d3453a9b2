//! People's names inside a plan's sentences.
//!
//! A preview shows the name; the activity log keeps only the id and looks the name up when it is read, so
//! erasing a person need not rewrite it. The marks are control characters, which no input may hold.

const OPEN: char = '\u{1}';
const NAME: char = '\u{2}';
const CLOSE: char = '\u{3}';

pub fn mention(id: &str, name: &str) -> String {
    format!("{OPEN}{id}{NAME}{name}{CLOSE}")
}

/// The sentence as a preview shows it.
pub fn with_names(sentence: &str) -> String {
    replace(sentence, |_, name| name.to_owned())
}

/// The sentence as it is stored.
pub fn without_names(sentence: &str) -> String {
    replace(sentence, |id, _| mention(id, ""))
}

/// Puts `show(id, name)` in place of each mention.
pub fn replace(sentence: &str, show: impl Fn(&str, &str) -> String) -> String {
    let mut parts = sentence.split(OPEN);
    let mut shown = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (mention, rest) = part.split_once(CLOSE).unwrap_or((part, ""));
        let (id, name) = mention.split_once(NAME).unwrap_or((mention, ""));
        shown.push_str(&show(id, name));
        shown.push_str(rest);
    }
    shown
}

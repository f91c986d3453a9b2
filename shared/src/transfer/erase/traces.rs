//! Finding a person's name and contact details in free text, and taking them out.

use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

use crate::base::text;
use crate::transfer::identity::Identity;

const BLANK: &str = "(erased)";
/// A phone number is known by its last digits, which are the same with or without a country code.
const PHONE_DIGITS: Range<usize> = 7..10;

/// The details that are one person's alone.
pub(super) struct Traces {
    emails: Vec<String>,
    phones: Vec<String>,
    /// Each is a run of folded words.
    phrases: Vec<Vec<String>>,
    /// A name of one word counts only as it is written, since it may be an everyday word.
    lone_names: Vec<String>,
    /// Other people's names that contain one of theirs.
    spared: Vec<Vec<String>>,
}

impl Traces {
    pub fn new(person: &Identity, others: &Identity) -> Self {
        let other_phones: BTreeSet<String> = others.phones.iter().filter_map(|phone| last_digits(phone)).collect();
        let other_phrases: BTreeSet<Vec<String>> =
            others.names.iter().chain(&others.phrases).map(|own| folded(own)).collect();
        let is_theirs = |words: &Vec<String>| !words.is_empty() && !other_phrases.contains(words);
        let (mut phrases, mut lone_names) = (Vec::new(), Vec::new());
        for (name, words) in person.names.iter().map(|name| (name, folded(name))).filter(|name| is_theirs(&name.1)) {
            match &words[..] {
                [_] => lone_names.push(name.clone()),
                [first, .., last] => {
                    let surname_first = [&words[1..], &words[..1]].concat();
                    let last_first = [&words[words.len() - 1..], &words[..words.len() - 1]].concat();
                    let short = vec![first.clone(), last.clone()];
                    phrases.extend([words.clone(), surname_first, last_first, short]);
                }
                [] => {}
            }
        }
        phrases.extend(person.phrases.iter().filter(|phrase| phrase.len() >= 6).map(|phrase| folded(phrase)));
        phrases.retain(is_theirs);
        let parts: Vec<Vec<String>> =
            phrases.iter().cloned().chain(lone_names.iter().map(|name| folded(name))).collect();
        let contains_one =
            |other: &&Vec<String>| parts.iter().any(|part| other.windows(part.len()).any(|run| run == part));
        Self {
            emails: person.emails.difference(&others.emails).cloned().collect(),
            phones: person
                .phones
                .iter()
                .filter_map(|phone| last_digits(phone))
                .filter(|own| !other_phones.contains(own))
                .collect(),
            spared: other_phrases.iter().filter(contains_one).cloned().collect(),
            phrases,
            lone_names,
        }
    }

    /// The JSON document without the traces, if it had any.
    pub fn out_of_document(&self, document: &str) -> Option<String> {
        let mut value: Value =
            serde_json::from_str(Some(document).filter(|document| self.may_be_in(document))?).ok()?;
        self.out_of_value(&mut value).then(|| value.to_string())
    }

    /// Spares most documents the parsing.
    fn may_be_in(&self, document: &str) -> bool {
        let (folded, digits) = (text::fold(document), document.replace(|c: char| !c.is_ascii_digit(), ""));
        let lower = document.to_lowercase();
        self.phrases.iter().any(|words| words.iter().all(|word| folded.contains(word)))
            || self.lone_names.iter().any(|name| document.contains(name))
            || self.emails.iter().any(|email| lower.contains(email))
            || self.phones.iter().any(|phone| digits.contains(phone))
    }

    fn out_of_value(&self, value: &mut Value) -> bool {
        let inner: Vec<&mut Value> = match value {
            Value::String(text) => return self.out_of_text(text).map(|cleaned| *text = cleaned).is_some(),
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => return false,
        };
        inner.into_iter().map(|value| self.out_of_value(value)).filter(|&found| found).count() > 0
    }

    /// The text without the traces, if it had any.
    pub fn out_of_text(&self, text: &str) -> Option<String> {
        // Such a value is an id or a keyword of ours.
        if text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_') {
            return None;
        }
        let addresses = addresses(text);
        let mut found: Vec<Range<usize>> = addresses
            .iter()
            .filter(|span| self.emails.contains(&text[(*span).clone()].to_lowercase()))
            .cloned()
            .collect();
        // An address that stays, such as a family's, stays whole.
        let is_free = |span: &Range<usize>| {
            let next = addresses.partition_point(|address| address.end <= span.start);
            addresses.get(next).is_none_or(|address| address.start >= span.end)
        };
        found.extend(self.phones_in(text).into_iter().chain(self.words_in(text)).filter(is_free));
        found.sort_by_key(|span| span.start);
        let (mut cleaned, mut done) = (String::new(), 0);
        for span in &found {
            if span.start >= done {
                cleaned.extend([&text[done..span.start], BLANK]);
            }
            done = done.max(span.end);
        }
        (!found.is_empty()).then(|| cleaned + &text[done..])
    }

    fn words_in(&self, text: &str) -> Vec<Range<usize>> {
        let spans = spans(text, is_letter);
        let words: Vec<String> = spans.iter().map(|span| text::fold(&text[span.clone()])).collect();
        let (mut found, mut at) = (Vec::new(), 0);
        while at < words.len() {
            let longest =
                |runs: &[Vec<String>]| runs.iter().filter(|run| words[at..].starts_with(run)).map(Vec::len).max();
            let alone = self.lone_names.iter().any(|name| *name == text[spans[at].clone()]).then_some(1);
            let (ours, theirs) = (longest(&self.phrases).or(alone), longest(&self.spared));
            let name = ours.filter(|_| ours > theirs).map(|length| spans[at].start..spans[at + length - 1].end);
            found.extend(name.filter(|name| !crosses_rows(text, name)));
            at += ours.max(theirs).unwrap_or(1);
        }
        // Chinese and Japanese put no spaces around a name.
        for name in self.lone_names.iter().filter(|name| self.spared.is_empty() && name.contains(|c| c >= '\u{2e80}')) {
            found.extend(text.match_indices(name).map(|(start, _)| start..start + name.len()));
        }
        found
    }

    fn phones_in(&self, text: &str) -> Vec<Range<usize>> {
        let (groups, mut found) = (spans(text, is_letter), Vec::new());
        for (last, end) in groups.iter().enumerate().filter(|_| !self.phones.is_empty()) {
            let mut digits = String::new();
            for (at, group) in groups[..=last].iter().enumerate().rev() {
                let joins = at == last || groups[at + 1].start - group.end <= 3;
                if !joins || !text[group.clone()].bytes().all(|byte| byte.is_ascii_digit()) {
                    break;
                }
                digits.insert_str(0, &text[group.clone()]);
                if digits.len() <= 15 && self.phones.iter().any(|phone| digits.ends_with(phone)) {
                    let before = text[..group.start].trim_end_matches(['+', '(']);
                    let before_code =
                        before.trim_end().trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('+');
                    found.push(before_code.unwrap_or(before).len()..end.end);
                }
                if digits.len() >= PHONE_DIGITS.end {
                    break;
                }
            }
        }
        found
    }
}

/// Words on two lines are a name that was wrapped, unless the lines look like rows of a table or a list of names:
/// the end of "Leo Chen" and the start of "Maya Patel" are not "Chen Maya".
fn crosses_rows(text: &str, name: &Range<usize>) -> bool {
    const SEPARATORS: [char; 5] = [',', ';', '\t', '|', '"'];
    let inside = &text[name.clone()];
    if !inside.contains('\n') {
        return false;
    }
    let before = text[..name.start].rsplit('\n').next().unwrap_or_default();
    let after = text[name.end..].lines().next().unwrap_or_default();
    let is_name = |word: Option<&str>| word.is_some_and(|word| word.starts_with(char::is_uppercase));
    let is_list = is_name(before.split_whitespace().next_back())
        && is_name(after.trim_start_matches(',').split_whitespace().next());
    let is_table = before.ends_with(SEPARATORS) && after.starts_with(SEPARATORS);
    is_list || is_table || inside.contains(SEPARATORS) || inside.matches('\n').count() > 1
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() && character != 'ʼ' || ('\u{300}'..='\u{36f}').contains(&character)
}

/// The longest runs of characters that belong.
fn spans(text: &str, belongs: fn(char) -> bool) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for (start, character) in text.char_indices().filter(|(_, character)| belongs(*character)) {
        match spans.last_mut() {
            Some(span) if span.end == start => span.end += character.len_utf8(),
            _ => spans.push(start..start + character.len_utf8()),
        }
    }
    spans
}

fn addresses(text: &str) -> Vec<Range<usize>> {
    let runs = spans(text, |character| character.is_alphanumeric() || "@._%+-'".contains(character));
    let trimmed = runs.into_iter().filter(|run| text[run.clone()].contains('@')).map(|run| {
        let start = run.end - text[run.clone()].trim_start_matches(['\'', '.']).len();
        start..start + text[start..run.end].trim_end_matches(['\'', '.', '-']).len()
    });
    trimmed.collect()
}

fn folded(phrase: &str) -> Vec<String> {
    let words = spans(phrase, is_letter).into_iter().map(|span| text::fold(&phrase[span]));
    words.filter(|word| !word.is_empty()).collect()
}

fn last_digits(phone: &str) -> Option<String> {
    Some(text::phone_key(phone)).filter(|digits| digits.len() >= PHONE_DIGITS.start)
}

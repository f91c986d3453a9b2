//! Finding a person's name and contact details in typed text.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::spans::{self, Span, folded_words};
use crate::base::text;
use crate::transfer::identity::Identity;

const BLANK: &str = "(erased)";
/// A phone number is known by its last digits, which are the same with or without a country code.
const PHONE_DIGITS: Range<usize> = 7..10;
/// A name that is part of more names than this is too common to be sure of.
const MOST_SPARED: usize = 500;

/// What to look for. It starts as all that the person went by, and is narrowed by each other person and thing.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Traces {
    emails: BTreeSet<String>,
    phones: BTreeSet<String>,
    phrases: Vec<Phrase>,
    /// Longer names and addresses that contain one of theirs, as folded words.
    spared: BTreeSet<Vec<String>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Phrase {
    /// Folded.
    words: Vec<String>,
    /// A name of one word counts only as it is written, since it may be an everyday word.
    written: Option<String>,
    is_name: bool,
    is_sure: bool,
}

pub(super) struct Match {
    pub span: Span,
    /// It can hardly mean anyone or anything else.
    pub is_sure: bool,
    pub replacement: &'static str,
}

impl Traces {
    pub fn of(person: &Identity) -> Self {
        let names = person.names.iter().flat_map(|name| Phrase::spellings(name));
        Self {
            emails: person.emails.clone(),
            phones: person.phones.iter().filter_map(|phone| last_digits(phone)).collect(),
            phrases: names.chain(person.phrases.iter().filter_map(|phrase| Phrase::detail(phrase))).collect(),
            spared: BTreeSet::new(),
        }
    }

    /// Contact details that someone else has too stay theirs.
    pub fn spare_person(&mut self, other: &Identity) {
        self.emails.retain(|email| !other.emails.contains(email));
        for phone in other.phones.iter().filter_map(|phone| last_digits(phone)) {
            self.phones.remove(&phone);
        }
        for name in other.names.iter().chain(&other.phrases) {
            self.spare_name(name);
        }
        for spelling in other.names.iter().flat_map(|name| Phrase::spellings(name)) {
            self.spare_name(&spelling.words.join(" "));
        }
    }

    /// Takes account of what someone or something else is called, and says whether that holds the person's name.
    pub fn spare_name(&mut self, name: &str) -> bool {
        let words = folded_words(name);
        self.phrases.retain(|phrase| phrase.is_name || phrase.words != words);
        let mut holds_name = false;
        for phrase in &mut self.phrases {
            let is_unspaced = phrase.unspaced().is_some_and(|own| name.contains(own));
            if !is_unspaced && !words.windows(phrase.words.len()).any(|run| run == phrase.words) {
                continue;
            }
            holds_name |= phrase.is_name;
            if is_unspaced || phrase.words == words || self.spared.len() >= MOST_SPARED {
                phrase.is_sure = false;
            } else {
                self.spared.insert(words.clone());
            }
        }
        // Where the names are the same, every order of their words is in doubt.
        if self.phrases.iter().any(|phrase| phrase.words == words) {
            for phrase in &mut self.phrases {
                phrase.is_sure &= !phrase.words.iter().all(|word| words.contains(word));
            }
        }
        holds_name
    }

    /// False for most texts and documents, which are then spared a closer look.
    pub fn may_be_in(&self, document: &str) -> bool {
        let folded = text::fold(document);
        let lower = document.to_lowercase();
        let digits = document.replace(|character: char| !character.is_ascii_digit(), "");
        self.phrases.iter().any(|phrase| phrase.words.iter().all(|word| folded.contains(word)))
            || self.emails.iter().any(|email| lower.contains(email))
            || self.phones.iter().any(|phone| digits.contains(phone))
    }

    /// In the order of their starts. They may overlap.
    pub fn find(&self, text: &str) -> Vec<Match> {
        if !self.may_be_in(text) {
            return Vec::new();
        }
        let addresses = spans::email_addresses(text);
        let fixed = spans::fixed(text);
        let mut found = self.phrases_in(text);
        found.extend(self.phones_in(text).into_iter().map(|span| Match::blank(span, true)));
        // An address that stays, such as a family's, stays whole.
        found.retain(|found| !spans::meets_any(&addresses, &found.span) && !spans::meets_any(&fixed, &found.span));
        let own = addresses.into_iter().filter(|span| self.emails.contains(&text[span.clone()].to_lowercase()));
        found.extend(own.map(|span| Match::blank(span, true)));
        found.sort_by_key(|found| found.span.start);
        found
    }

    fn phrases_in(&self, text: &str) -> Vec<Match> {
        let spans = spans::words(text);
        let words: Vec<String> = spans.iter().map(|span| text::fold(&text[span.clone()])).collect();
        let mut found = Vec::new();
        let mut at = 0;
        while at < words.len() {
            let starts_here = |phrase: &&Phrase| {
                words[at..].starts_with(&phrase.words)
                    && phrase.written.as_ref().is_none_or(|written| *written == text[spans[at].clone()])
            };
            let ours = self.phrases.iter().filter(starts_here).max_by_key(|phrase| phrase.words.len());
            let spared = self.spared.range(vec![words[at].clone()]..).take_while(|run| run[0] == words[at]);
            let theirs = spared.filter(|run| words[at..].starts_with(run)).map(Vec::len).max().unwrap_or(0);
            let Some(phrase) = ours.filter(|phrase| phrase.words.len() > theirs) else {
                at += theirs.max(1);
                continue;
            };
            let span = spans[at].start..spans[at + phrase.words.len() - 1].end;
            found.extend((!spans::crosses_rows(text, &span)).then(|| Match::blank(span, phrase.is_sure)));
            at += phrase.words.len();
        }
        for (phrase, name) in self.phrases.iter().filter_map(|phrase| Some((phrase, phrase.unspaced()?))) {
            let places = text.match_indices(name).map(|(start, _)| start..start + name.len());
            found.extend(places.map(|span| Match::blank(span, phrase.is_sure)));
        }
        found
    }

    fn phones_in(&self, text: &str) -> Vec<Span> {
        let groups = spans::words(text);
        let mut found = Vec::new();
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

impl Match {
    fn blank(span: Span, is_sure: bool) -> Self {
        Self { span, is_sure, replacement: BLANK }
    }
}

impl Phrase {
    /// A name without a real word, such as "2026" or "A", has none: it would be found everywhere, and tell nothing.
    fn spellings(name: &str) -> Vec<Self> {
        let words = folded_words(name);
        let real_words = words.iter().filter(|word| is_real_word(word)).count();
        let is_sure = real_words >= 2 && !words.iter().any(|word| has_digit(word));
        let spelt = |words| Self { words, written: None, is_name: true, is_sure };
        match &words[..] {
            _ if real_words == 0 => Vec::new(),
            [_] => {
                let written = spans::words(name).pop().map(|span| name[span].to_owned());
                let phrase = Self { written, ..spelt(words) };
                vec![Self { is_sure: phrase.unspaced().is_some(), ..phrase }]
            }
            [first, middle @ .., last] if is_sure => {
                let (first, last) = (std::slice::from_ref(first), std::slice::from_ref(last));
                let orders = [[first, middle, last], [middle, last, first], [last, first, middle], [first, &[], last]];
                orders.iter().map(|order| order.concat()).collect::<BTreeSet<_>>().into_iter().map(spelt).collect()
            }
            _ => vec![spelt(words)],
        }
    }

    /// An address or a federation number. Without a number an address is only a place, where many live.
    fn detail(phrase: &str) -> Option<Self> {
        let words = folded_words(phrase);
        let has_house_number = words.iter().any(|word| has_digit(word) && word.len() <= 3);
        let is_sure = match words.len() {
            1 => words[0].len() >= 6,
            2 => false,
            3 => has_house_number,
            _ => true,
        };
        let is_telling =
            has_digit(phrase) && ((is_sure && words.len() == 1) || words.iter().any(|word| is_real_word(word)));
        is_telling.then_some(Self { words, written: None, is_name: false, is_sure })
    }

    /// Chinese and Japanese put no spaces around a name.
    fn unspaced(&self) -> Option<&str> {
        self.written.as_deref().filter(|name| name.contains(|character| character >= '\u{2e80}'))
    }
}

fn is_real_word(word: &str) -> bool {
    word.chars().filter(|character| character.is_alphabetic()).count() >= 2
}

fn has_digit(word: &str) -> bool {
    word.contains(|character: char| character.is_ascii_digit())
}

fn last_digits(phone: &str) -> Option<String> {
    Some(text::phone_key(phone)).filter(|digits| digits.len() >= PHONE_DIGITS.start)
}

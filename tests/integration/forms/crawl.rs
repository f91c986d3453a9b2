//! Finding forms by following links, and reading every page as a person would.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::LazyLock;

use regex_lite::Regex;
use url::Url;

use crate::accounts::browser::{attribute, elements, words};
use crate::accounts::{Browser, Shown};

/// Of one kind, such as invoices: a paid one has fewer forms than an open one.
const PAGES_OF_A_KIND: usize = 3;

/// One button of one kind of form, and the pages that have it.
pub struct Found {
    pub name: String,
    pub button: String,
    /// It deletes something or ends the session, so others should come first.
    pub destroys: bool,
    pub pages: Vec<String>,
}

/// Ids and tokens hold a digit or an underscore, or else ten letters of the ids' alphabet.
fn kind_of(url: &Url) -> String {
    let is_id = |part: &str| {
        let is_all_letters = part.len() == 10 && part.bytes().all(|byte| shared::base::id::ALPHABET.contains(&byte));
        is_all_letters || part.contains(|c: char| c.is_ascii_digit() || c == '_')
    };
    let path: Vec<_> = url.path().split('/').map(|part| if is_id(part) { "{id}" } else { part }).collect();
    path.join("/")
}

/// Also returns what is wrong with the pages' words.
pub async fn forms_from(browser: &Browser<'_>, starts: &[String]) -> (Vec<Found>, Vec<String>) {
    let (mut waiting, mut seen) = (VecDeque::from(starts.to_vec()), HashSet::new());
    let (mut visits, mut forms) = (HashMap::<String, usize>::new(), BTreeMap::new());
    let mut faults = Vec::new();
    while let Some(target) = waiting.pop_front() {
        let page = browser.get(&target).await;
        if !page.header("content-type").starts_with("text/html") {
            continue;
        }
        faults.extend((page.status != 200).then(|| format!("{} answers {}", page.url, page.status)));
        faults.extend(jargon(&page));
        for (button, destroys) in buttons(&page) {
            let name = format!("{button} → {}", kind_of(&page.form(&button, &[]).action));
            let new = || Found { name: name.clone(), button, destroys, pages: Vec::new() };
            forms.entry(name.clone()).or_insert_with(new).pages.push(page.url.to_string());
        }
        for (link, _) in elements(&page.text(), "a") {
            let Some(mut url) = attribute(&link, "href").and_then(|href| page.url.join(&href).ok()) else { continue };
            url.set_fragment(None);
            let names: Vec<_> = url.query_pairs().map(|(name, _)| name).collect();
            let count = visits.entry(format!("{} {names:?}", kind_of(&url))).or_default();
            if url.origin() == page.url.origin() && *count < PAGES_OF_A_KIND && seen.insert(url.clone()) {
                *count += 1;
                waiting.push_back(url.into());
            }
        }
    }
    let mut forms = Vec::from_iter(forms.into_values());
    forms.sort_by_key(|form| form.destroys);
    (forms, faults)
}

/// The text of each button that posts, and whether it destroys.
pub fn buttons(page: &Shown) -> BTreeMap<String, bool> {
    let posting = elements(&page.text(), "form").into_iter().filter(|(form, _)| form.contains("method=\"post\""));
    let acting = posting.flat_map(|(_, form)| elements(&form, "button")).filter(|(tag, _)| !tag.contains("_return"));
    acting.map(|(tag, text)| (words(&text), tag.contains("danger") || text.contains("Sign out"))).collect()
}

/// Tool names, argument names and ids all have an underscore. So may text to copy into a program, the start of
/// a key, a file's name, and a merge field.
pub fn jargon(page: &Shown) -> Option<String> {
    static TO_COPY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?s)<pre.*?</pre>|fo_(live|test)_[\w…-]*|\w+\.csv|\{\{\w+\}\}").unwrap());
    static JARGON: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\b[a-z]+_[a-z0-9_]+|invalid (digit|type|value)|missing field|unknown variant|failed to parse")
            .unwrap()
    });
    let text = words(&TO_COPY.replace_all(&page.text(), ""));
    Some(format!("{} shows {:?}", kind_of(&page.url), JARGON.find(&text)?.as_str()))
}

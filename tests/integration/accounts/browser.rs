//! A browser without a screen: it keeps cookies, follows redirects within the site, and submits a page's own forms.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Mutex;

use club_office::demo::SignIn;
use regex_lite::Regex;
use url::Url;

use crate::support::{Call, Reply, URL, World};

pub struct Browser<'a> {
    world: &'a World,
    origin: Url,
    cookies: Mutex<BTreeMap<String, String>>,
}

/// Where a request ended. A redirect to another origin is not followed: read its `location`.
#[derive(Debug)]
pub struct Shown {
    pub url: Url,
    pub reply: Reply,
}

impl World {
    /// The demo club's admin, signed in on the main address.
    pub async fn admin_browser(&self) -> Browser<'_> {
        Browser::signed_in(self, URL, &self.club.admin).await
    }
}

impl<'a> Browser<'a> {
    pub fn new(world: &'a World, origin: &str) -> Self {
        Self { world, origin: origin.parse().unwrap(), cookies: Mutex::default() }
    }

    pub async fn signed_in(world: &'a World, origin: &str, admin: &SignIn) -> Self {
        let browser = Self::new(world, origin);
        let form = [("email", admin.email.as_str()), ("password", &admin.password)];
        let reply = browser.send(browser.request("POST", "/sign-in").form(&form)).await;
        assert_eq!(reply.status, 303, "{}", reply.text());
        browser
    }

    /// A request with this browser's cookies, for tests that shape it themselves.
    pub fn request(&self, method: &str, target: &str) -> Call {
        let call = self.world.request(method, self.origin.join(target).unwrap().as_str());
        call.header("accept", "text/html").header("cookie", &self.cookie_header())
    }

    pub fn cookie_header(&self) -> String {
        let cookies = self.cookies.lock().unwrap();
        cookies.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ")
    }

    pub async fn get(&self, target: &str) -> Shown {
        self.follow(target, self.request("GET", target)).await
    }

    /// Presses the first button with this text, after typing `typed` over what its form holds.
    /// A name given several times sends several values.
    pub async fn submit(&self, page: &Shown, button: &str, typed: &[(&str, &str)]) -> Shown {
        let form = page.form(button, typed);
        if form.is_post {
            return self.post(form.action.as_str(), &form.pairs()).await;
        }
        let mut url = form.action.clone();
        url.query_pairs_mut().clear().extend_pairs(form.pairs());
        self.get(url.as_str()).await
    }

    /// Like [`Self::submit`], for a multipart form. `file` is its field, its name and its content.
    pub async fn upload(&self, page: &Shown, button: &str, typed: &[(&str, &str)], file: (&str, &str, &[u8])) -> Shown {
        self.arrive(self.send_form(&page.form(button, typed), file).await).await
    }

    /// Posts a form, with `file` if it takes one, and follows no redirect.
    pub async fn send_form(&self, form: &FilledForm, file: (&str, &str, &[u8])) -> Shown {
        const BOUNDARY: &str = "boundary-of-this-test";
        let (url, call) = (form.action.clone(), self.request("POST", form.action.as_str()));
        if !form.is_multipart {
            return Shown { url, reply: self.send(call.form(&form.pairs())).await };
        }
        let head = |names: String| format!("--{BOUNDARY}\r\nContent-Disposition: form-data; {names}\r\n\r\n");
        let mut body = Vec::new();
        for (name, value) in &form.fields {
            body.extend(format!("{}{value}\r\n", head(format!("name=\"{name}\""))).bytes());
        }
        body.extend(head(format!("name=\"{}\"; filename=\"{}\"", file.0, file.1)).bytes());
        body.extend(file.2);
        body.extend(format!("\r\n--{BOUNDARY}--\r\n").bytes());
        Shown { url, reply: self.send(call.body(&format!("multipart/form-data; boundary={BOUNDARY}"), body)).await }
    }

    /// Posts exactly these fields.
    pub async fn post(&self, target: &str, fields: &[(&str, &str)]) -> Shown {
        let call = self.request("POST", target).header("origin", &self.origin.origin().ascii_serialization());
        self.follow(target, call.form(fields)).await
    }

    async fn follow(&self, target: &str, call: Call) -> Shown {
        self.arrive(Shown { url: self.origin.join(target).unwrap(), reply: self.send(call).await }).await
    }

    /// Follows an answer's redirects.
    pub async fn arrive(&self, mut shown: Shown) -> Shown {
        for _ in 0..10 {
            let next = shown.url.join(shown.header("location")).unwrap();
            if !(301..=303).contains(&shown.status) || next.origin() != self.origin.origin() {
                return shown;
            }
            shown = Shown { reply: self.send(self.request("GET", next.as_str())).await, url: next };
        }
        panic!("{} redirects in a loop", shown.url);
    }

    async fn send(&self, call: Call) -> Reply {
        let reply = call.send().await;
        let mut cookies = self.cookies.lock().unwrap();
        for line in reply.headers.get_all("set-cookie") {
            match line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap() {
                (name, "") => cookies.remove(name),
                (name, value) => cookies.insert(name.to_owned(), value.to_owned()),
            };
        }
        reply
    }
}

pub struct FilledForm {
    pub action: Url,
    pub is_post: bool,
    is_multipart: bool,
    pub fields: Vec<(String, String)>,
    pub markup: String,
}

impl FilledForm {
    pub fn pairs(&self) -> Vec<(&str, &str)> {
        self.fields.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect()
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

impl Shown {
    /// The text of the page's main part, without markup.
    pub fn words(&self) -> String {
        let html = self.text();
        words(html.split_once("<main").and_then(|(_, main)| main.split_once('>')).map_or(&html, |(_, main)| main))
    }

    /// What it says is wrong.
    pub fn alerts(&self) -> String {
        let alert = Regex::new(r#"(?s)role="alert"[^>]*>(<p>.*?</table>|[^<]*)"#).unwrap();
        alert.captures_iter(&self.text()).map(|found| words(&found[1])).collect()
    }

    /// For a failed assertion.
    pub fn gist(&self) -> String {
        format!("{} {} {}", self.status, self.header("location"), self.alerts())
    }

    /// All of its markup but the tickets, which are random.
    pub fn without_tickets(&self) -> String {
        Regex::new(r#"name="_form" value="[^"]*""#).unwrap().replace_all(&self.text(), "").into_owned()
    }

    /// Asserts the status, and that the page says this.
    #[track_caller]
    pub fn says(&self, status: u16, text: &str) -> &Self {
        let words = self.words();
        assert!(
            self.status == status && words.contains(text),
            "wanted {status} {text:?}, got {} at {}: {words}",
            self.status,
            self.url
        );
        self
    }

    /// Where the first link with this text leads.
    #[track_caller]
    pub fn link(&self, text: &str) -> String {
        let found = elements(&self.text(), "a").into_iter().find(|(_, inside)| words(inside) == text);
        attribute(&found.unwrap_or_else(|| panic!("no link {text:?} in: {}", self.words())).0, "href").unwrap()
    }

    /// What pressing the button would send.
    #[track_caller]
    pub fn form(&self, button: &str, typed: &[(&str, &str)]) -> FilledForm {
        let found = elements(&self.text(), "form").into_iter().find_map(|(form, inside)| {
            let (pressed, _) = elements(&inside, "button").into_iter().find(|(_, text)| words(text) == button)?;
            Some((form, inside, pressed))
        });
        let Some((form, inside, pressed)) = found else {
            panic!("no button {button:?} at {} ({}): {}", self.url, self.status, self.words())
        };
        let mut fields = defaults(&inside);
        fields.extend(attribute(&pressed, "name").zip(attribute(&pressed, "value")));
        fields.retain(|(name, _)| typed.iter().all(|(typed, _)| typed != name));
        fields.extend(typed.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())));
        let action = attribute(&pressed, "formaction").or(attribute(&form, "action")).unwrap_or_default();
        FilledForm {
            action: self.url.join(&action).unwrap(),
            is_post: attribute(&form, "method").as_deref() == Some("post"),
            is_multipart: attribute(&form, "enctype").is_some(),
            fields,
            markup: inside,
        }
    }
}

impl Deref for Shown {
    type Target = Reply;

    fn deref(&self) -> &Reply {
        &self.reply
    }
}

fn defaults(form: &str) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    for input in tags(form, "input") {
        let kind = attribute(input, "type").unwrap_or_default();
        if kind != "file" && (!matches!(kind.as_str(), "checkbox" | "radio") || attribute(input, "checked").is_some()) {
            fields.extend(attribute(input, "name").map(|name| (name, attribute(input, "value").unwrap_or_default())));
        }
    }
    for (select, inside) in elements(form, "select") {
        let options = elements(&inside, "option");
        let chosen = options.iter().find(|(option, _)| attribute(option, "selected").is_some()).or(options.first());
        fields.extend(attribute(&select, "name").zip(chosen.and_then(|(option, _)| attribute(option, "value"))));
    }
    for (area, inside) in elements(form, "textarea") {
        fields.extend(attribute(&area, "name").map(|name| (name, unescaped(&inside))));
    }
    fields
}

/// The attributes of each tag of this name.
pub fn tags<'a>(html: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    html.split('<').filter_map(move |rest| rest.split_once('>')?.0.strip_prefix(name)?.strip_prefix(' '))
}

/// Each such element's attributes and content.
pub fn elements(html: &str, name: &str) -> Vec<(String, String)> {
    let (open, close) = (format!("<{name} "), format!("</{name}>"));
    let element = |rest: &str| {
        let (attributes, inside) = rest.split_once(&close)?.0.split_once('>')?;
        Some((attributes.to_owned(), inside.to_owned()))
    };
    html.replace(&format!("<{name}>"), &format!("{open}>")).split(&open).skip(1).filter_map(element).collect()
}

pub fn attribute(attributes: &str, name: &str) -> Option<String> {
    static ATTRIBUTE: std::sync::LazyLock<Regex> =
        std::sync::LazyLock::new(|| Regex::new(r#"([\w-]+)(?:="([^"]*)")?"#).unwrap());
    let found = ATTRIBUTE.captures_iter(attributes).find(|found| &found[1] == name)?;
    Some(unescaped(found.get(2).map_or("", |value| value.as_str())))
}

pub fn words(html: &str) -> String {
    let texts = html.split('<').enumerate().map(|(index, part)| match part.split_once('>') {
        Some((_, text)) if index > 0 => text,
        _ => part,
    });
    unescaped(&texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
}

fn unescaped(html: &str) -> String {
    html.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", "\"").replace("&amp;", "&")
}

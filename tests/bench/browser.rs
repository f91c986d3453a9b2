//! Just enough of a browser to sign in and consent through the site function.

use std::collections::BTreeMap;

use regex_lite::Regex;
use tests::lambda::{Answer, http_event};
use url::Url;

use crate::measure::{Sample, Timed};
use crate::proxy::Proxy;

pub struct Browser<'a> {
    site: Timed,
    proxy: &'a Proxy,
    cookies: BTreeMap<String, String>,
}

impl<'a> Browser<'a> {
    pub fn new(site: Timed, proxy: &'a Proxy) -> Self {
        Self { site, proxy, cookies: BTreeMap::new() }
    }

    pub async fn get(&mut self, url: &str) -> (Answer, Sample) {
        self.send("GET", url, "").await
    }

    /// Opens a page, and submits its first form with these fields and its hidden ones.
    pub async fn submit(&mut self, url: &str, fields: &[(&str, &str)]) -> (Answer, Sample) {
        let page = self.get(url).await.0.text();
        let form = Regex::new(r"(?s)<form.*?</form>").unwrap().find(&page).expect("a form").as_str();
        let hidden = Regex::new(r#"<input[^>]*type="hidden"[^>]*>"#).unwrap();
        let hidden =
            hidden.find_iter(form).map(|input| (attribute(input.as_str(), "name"), attribute(input.as_str(), "value")));
        let hidden: Vec<_> = hidden.filter(|(name, _)| fields.iter().all(|(given, _)| given != name)).collect();
        let body =
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(hidden).extend_pairs(fields).finish();
        self.send("POST", Url::parse(url).unwrap().join(&attribute(form, "action")).unwrap().as_str(), &body).await
    }

    async fn send(&mut self, method: &str, url: &str, body: &str) -> (Answer, Sample) {
        let cookies = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("; ");
        let headers =
            [("accept", "text/html"), ("cookie", &cookies), ("content-type", "application/x-www-form-urlencoded")];
        let (answer, sample) = self.site.invoke(self.proxy, &http_event(method, url, &headers, body)).await;
        for cookie in answer.payload["cookies"].as_array().into_iter().flatten() {
            let (name, value) = cookie.as_str().and_then(|cookie| cookie.split(';').next()?.split_once('=')).unwrap();
            self.cookies.insert(name.to_owned(), value.to_owned());
        }
        (answer, sample)
    }
}

fn attribute(html: &str, name: &str) -> String {
    let value = Regex::new(&format!(r#" {name}="([^"]*)""#)).unwrap().captures(html);
    value.map(|value| html_escape::decode_html_entities(&value[1]).into_owned()).unwrap_or_default()
}

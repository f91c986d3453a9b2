//! Where a browser may be sent with a code.

use url::{Position, Url, form_urlencoded};

use super::{Code, Refusal};
use crate::platform::origin::is_loopback;

const MAX_BYTES: usize = 1000;
/// Schemes that a browser or the operating system handles itself, and so are no app's own.
const RESERVED_SCHEMES: [&str; 22] = [
    "about",
    "blob",
    "chrome",
    "content",
    "data",
    "file",
    "filesystem",
    "ftp",
    "ftps",
    "gopher",
    "intent",
    "jar",
    "javascript",
    "ldap",
    "mailto",
    "smb",
    "ssh",
    "telnet",
    "vbscript",
    "view-source",
    "ws",
    "wss",
];

#[derive(Clone, Debug)]
pub struct RedirectUri {
    /// As the client wrote it.
    text: String,
    url: Url,
}

impl RedirectUri {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let refuse = |rule: &str| Code::InvalidRedirectUri.because(format!("A redirect URI {rule}."));
        if text.len() > MAX_BYTES {
            return Err(refuse(&format!("can be at most {MAX_BYTES} bytes long")));
        }
        // Parsers disagree about these, and so would disagree about the host.
        if text.contains(|c: char| c.is_whitespace() || c.is_control() || c == '\\') {
            return Err(refuse("cannot hold spaces, control characters or backslashes"));
        }
        // RFC 6749 §3.1.2: absolute, and without a fragment.
        let url = Url::parse(text).ok().filter(|url| !url.cannot_be_a_base());
        let url = url.ok_or_else(|| refuse("must be a whole address, such as https://app.example/callback"))?;
        if url.fragment().is_some() {
            return Err(refuse("cannot have a fragment"));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(refuse("cannot hold a user name or password"));
        }
        // RFC 8252 §7: https, loopback, or a scheme of the app's own.
        if RESERVED_SCHEMES.contains(&url.scheme()) || (url.scheme() == "http" && !is_loopback(&url)) {
            return Err(refuse("must be https, http on 127.0.0.1, localhost or [::1], or the app's own scheme"));
        }
        Ok(Self { text: text.to_owned(), url })
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// RFC 9700 §2.1: the very same string, except that a desktop app picks its port anew (RFC 8252 §7.3).
    pub(super) fn matches(&self, registered: &str) -> bool {
        let but_for_port = |url: Url| {
            url[..Position::AfterHost] == self.url[..Position::AfterHost]
                && url[Position::BeforePath..] == self.url[Position::BeforePath..]
        };
        self.text == registered || (self.url.scheme() == "http" && Url::parse(registered).is_ok_and(but_for_port))
    }

    /// It leads to a program on the admin's own device, whose identity nobody vouches for.
    pub fn is_on_device(&self) -> bool {
        self.url.scheme() != "https" || is_loopback(&self.url)
    }

    /// What an admin is shown. An app's own scheme can claim any host, so there only the scheme counts.
    pub fn host(&self) -> String {
        match (self.url.scheme(), self.url.host_str()) {
            ("http" | "https", Some(host)) => host.to_owned(),
            (scheme, _) => format!("{scheme}://"),
        }
    }

    pub(super) fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// RFC 6749 §3.1.2: the URI's own query stays.
    pub(super) fn with<'a>(&self, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
        // Not every client reads a plus as a space.
        let added = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish().replace('+', "%20");
        format!("{}{}{added}", self.url, if self.url.query().is_some() { '&' } else { '?' })
    }
}

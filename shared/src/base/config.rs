//! A deployment's settings, which reach the functions as environment variables.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::SignedDuration;

const HOSTED_APPS: &str = "https://claude.ai,https://claude.com,https://chatgpt.com,https://vscode.dev";

#[derive(Clone, Debug)]
pub struct Config {
    /// The main address, without a trailing slash.
    pub url: String,
    pub organisations: OrganisationAddresses,
    /// Each table's name is this, a hyphen and [`crate::platform::store::Table::name`].
    pub table_prefix: String,
    /// Browser origins, beside our own and loopback, that may call the APIs.
    pub allowed_origins: Vec<String>,
    /// How long any client may repeat its last refresh.
    pub refresh_grace: SignedDuration,
    pub client_metadata_documents: bool,
    /// What OpenAI's directory asks a domain to show, as proof of who runs it.
    pub openai_apps_challenge: Option<String>,
    /// The `pdf-text` program, which is installed beside the running one.
    pub pdf_reader: PathBuf,
    pub files_bucket: Option<String>,
    /// The address that mail comes from. Without one, no mail is sent.
    pub mail_from: Option<String>,
    pub mail_configuration_set: Option<String>,
    pub sends_texts: bool,
    /// For each club, since all share one sender.
    pub daily_mail_cap: usize,
    pub daily_text_cap: usize,
    /// Each secret's name starts with this.
    pub secrets_prefix: String,
}

#[derive(Clone, Debug)]
pub enum OrganisationAddresses {
    /// `https://<slug>.<domain>`.
    Subdomains(String),
    /// An origin for each slug.
    Listed(BTreeMap<String, String>),
}

impl Config {
    pub fn from_environment() -> Result<Self, String> {
        Self::read(|name| std::env::var(name).ok())
    }

    /// CloudFormation cannot leave a variable out, so an empty one counts as absent.
    pub fn read(variable: impl Fn(&'static str) -> Option<String>) -> Result<Self, String> {
        let optional = |name| variable(name).filter(|value| !value.is_empty());
        let required = |name| optional(name).ok_or(format!("{name} is not set"));
        let grace = optional("REFRESH_GRACE_SECONDS").map_or(Some(0), |seconds| seconds.parse().ok());
        let grace = grace.filter(|seconds| (0..=600).contains(seconds));
        let origins = optional("ALLOWED_ORIGINS").unwrap_or_else(|| HOSTED_APPS.to_owned());
        let listed = optional("ORGANISATION_SLUG").zip(optional("ORGANISATION_URL"));
        let cap = |name, default| {
            optional(name).map_or(Ok(default), |cap| cap.parse().map_err(|_| format!("{name} must be a whole number")))
        };
        let table_prefix = required("TABLE_PREFIX")?;
        Ok(Self {
            url: required("PUBLIC_URL")?.trim_end_matches('/').to_owned(),
            organisations: match optional("ORGANISATION_DOMAIN") {
                Some(domain) => OrganisationAddresses::Subdomains(domain),
                None => OrganisationAddresses::Listed(listed.into_iter().collect()),
            },
            allowed_origins: origins.split(',').map(|origin| origin.trim().to_owned()).collect(),
            refresh_grace: SignedDuration::from_secs(grace.ok_or("REFRESH_GRACE_SECONDS must be 0 to 600")?),
            client_metadata_documents: optional("CLIENT_METADATA_DOCUMENTS").as_deref() != Some("false"),
            openai_apps_challenge: optional("OPENAI_APPS_CHALLENGE"),
            pdf_reader: std::env::current_exe().unwrap_or_default().with_file_name("pdf-text"),
            files_bucket: optional("FILES_BUCKET"),
            mail_from: optional("MAIL_FROM"),
            mail_configuration_set: optional("MAIL_CONFIGURATION_SET"),
            sends_texts: optional("SEND_TEXTS").as_deref() == Some("true"),
            daily_mail_cap: cap("DAILY_MAIL_CAP", 10_000)?,
            daily_text_cap: cap("DAILY_TEXT_CAP", 1_000)?,
            secrets_prefix: format!("{table_prefix}/"),
            table_prefix,
        })
    }

    pub fn is_https(&self) -> bool {
        self.url.starts_with("https://")
    }

    /// The origin of an organisation's own address, if this deployment can give it one.
    pub fn organisation_url(&self, slug: &str) -> Option<String> {
        match &self.organisations {
            OrganisationAddresses::Subdomains(domain) => Some(format!("https://{slug}.{domain}")),
            OrganisationAddresses::Listed(origins) => origins.get(slug).cloned(),
        }
    }

    /// Whose address a request's host and port are.
    pub fn address_of(&self, host: &str) -> Option<Address> {
        let host = plain_host(host);
        let serves = |origin: &str| origin.split_once("://").is_some_and(|(_, authority)| authority == host);
        if serves(&self.url) {
            return Some(Address::Main);
        }
        let slug = match &self.organisations {
            OrganisationAddresses::Subdomains(domain) => host.strip_suffix(domain.as_str())?.strip_suffix('.')?,
            OrganisationAddresses::Listed(origins) => origins.iter().find(|(_, origin)| serves(origin))?.0,
        };
        Some(Address::Organisation { slug: slug.to_owned() })
    }
}

/// A host and port as the settings spell them.
pub fn plain_host(host: &str) -> String {
    let host = host.strip_suffix(":443").unwrap_or(host).trim_end_matches('.').to_ascii_lowercase();
    // A local server answers under each name of loopback.
    host.strip_prefix("127.0.0.1:").map_or_else(|| host.clone(), |port| format!("localhost:{port}"))
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    Main,
    Organisation { slug: String },
}

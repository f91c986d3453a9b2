use encoding_rs::{UTF_8, WINDOWS_1252};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::files_list::FileView;
use super::{File, Found};
use crate::Result;
use crate::base::error::At;
use crate::base::id::FileId;
use crate::engine::action::{About, Attachment, Lookup, Permission, Reader, Risk};
use crate::platform::pdf;

/// Escaped or in base64, this still fits in a Lambda reply.
const MAX_INLINE_BYTES: usize = 1_500_000;
/// Apps cut a longer result short.
const PART_CHARACTERS: usize = 20_000;

#[derive(Deserialize, JsonSchema)]
pub struct FileGet {
    /// Id or name.
    pub file: String,
    /// Where in a long text to go on: the last reply's nextOffset.
    pub offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Fetched {
    #[serde(flatten)]
    pub file: Described,
    /// The file's page, for a signed-in admin.
    pub url: String,
    /// Whether the contents come with this reply: as a content block over MCP, as contentBase64 over REST.
    pub attached: bool,
    /// Why they do not, or why a PDF has no text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'static str>,
    #[serde(flatten)]
    pub text: Option<TextPart>,
    #[serde(skip)]
    attachment: Option<Attachment>,
}

/// Some apps show a model nothing but this data, so it holds the text too.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TextPart {
    /// Of a text file or a PDF.
    pub text: String,
    pub offset: usize,
    pub next_offset: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Described {
    Shared(FileView),
    Restricted { id: FileId, restricted: bool },
}

impl Lookup for FileGet {
    const ABOUT: About = About::new("file_get", "Read a file", Risk::Lookup, Permission::Look)
        .description(
            "Returns the text of a text file or PDF, or a picture as an image. Any other file, or one that no admin has \
             shared, gives only a link for a signed-in admin.",
        )
        .example(r#"{"file": "<file>"}"#);
    type Output = Fetched;

    async fn run(self, club: &Reader) -> Result<Fetched> {
        let (roster, found) = tokio::try_join!(club.roster(), super::find(club, &self.file)).at("file")?;
        let (Found::File(File { id, .. }) | Found::Restricted { id }) = &found;
        let url = club.page_url(&format!("/dashboard/files/{id}"));
        let file = match found {
            Found::File(file) => file,
            Found::Restricted { id } => {
                let message = Some("This file is not shared. An admin can open it, or share it, at the url.");
                let file = Described::Restricted { id, restricted: true };
                return Ok(Fetched { file, url, attached: false, message, text: None, attachment: None });
            }
        };
        let bytes = file.bytes(club).await?;
        let attached = file.size <= MAX_INLINE_BYTES;
        let (text, message) = match file.media_type.as_str() {
            "application/pdf" => match pdf::text(&club.config().pdf_reader, &bytes).await? {
                Some(text) if !text.is_empty() => (Some(text), None),
                Some(_) => (None, Some("This PDF holds no text, like a scan. An admin can open it at the url.")),
                None => {
                    (None, Some("This PDF is damaged, locked or too heavy to read. An admin can open it at the url."))
                }
            },
            media_type => (plain_text(media_type, &bytes), None),
        };
        let too_large = "This file is too large to attach. An admin can download it at the url.";
        Ok(Fetched {
            attached,
            message: message.or((!attached && text.is_none()).then_some(too_large)),
            text: text.map(|text| TextPart::of(&text, self.offset.unwrap_or(0))),
            attachment: attached.then(|| Attachment { uri: url.clone(), media_type: file.media_type.clone(), bytes }),
            file: Described::Shared(FileView::of(file, club, roster)),
            url,
        })
    }

    fn attachment(output: &mut Fetched) -> Option<Attachment> {
        output.attachment.take()
    }
}

impl TextPart {
    fn of(whole: &str, offset: usize) -> Self {
        let mut rest = whole.chars().skip(offset);
        let text = rest.by_ref().take(PART_CHARACTERS).collect();
        Self { text, offset, next_offset: rest.next().map(|_| offset + PART_CHARACTERS) }
    }
}

/// Spreadsheets and Notepad also save text as UTF-16, which has a mark, and as Windows-1252.
fn plain_text(media_type: &str, bytes: &[u8]) -> Option<String> {
    let is_legacy = media_type.starts_with("text/") && str::from_utf8(bytes).is_err();
    let (text, _, malformed) = if is_legacy { WINDOWS_1252 } else { UTF_8 }.decode(bytes);
    let is_binary = malformed || text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace());
    (!is_binary).then(|| text.into_owned())
}

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Found;
use super::files_list::FileView;
use crate::Result;
use crate::base::error::At;
use crate::base::id::FileId;
use crate::engine::action::{About, Attachment, Lookup, Permission, Reader, Risk};

/// Escaped or in base64, this still fits in a Lambda reply.
const MAX_INLINE_BYTES: usize = 1_500_000;

#[derive(Deserialize, JsonSchema)]
pub struct FileGet {
    /// Id or name.
    pub file: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Fetched {
    #[serde(flatten)]
    pub file: Described,
    /// The file's page, for a signed-in admin.
    pub url: String,
    /// Whether the contents come with this reply: as a content block over MCP, as contentBase64 over REST.
    pub attached: bool,
    /// Why they do not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<&'static str>,
    #[serde(skip)]
    attachment: Option<Attachment>,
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
            "Returns a file's contents: a picture as an image, anything else as a resource. A file that is over 1.5 MB, \
             or that no admin has shared, gives only a link for a signed-in admin.",
        )
        .example(r#"{"file": "<file>"}"#);
    type Output = Fetched;

    async fn run(self, club: &Reader) -> Result<Fetched> {
        let (roster, found) = tokio::try_join!(club.roster(), super::find(club, &self.file)).at("file")?;
        let (Found::File(super::File { id, .. }) | Found::Restricted { id }) = &found;
        let url = club.page_url(&format!("/dashboard/files/{id}"));
        let (file, contents) = match found {
            Found::Restricted { id } => {
                let reason = "This file is not shared. An admin can open it, or share it, at the url.";
                (Described::Restricted { id, restricted: true }, Err(reason))
            }
            Found::File(file) => {
                let contents = if file.size > MAX_INLINE_BYTES {
                    Err("This file is too large to attach. An admin can download it at the url.")
                } else {
                    Ok(Attachment {
                        uri: url.clone(),
                        media_type: file.media_type.clone(),
                        bytes: file.bytes(club).await?,
                    })
                };
                (Described::Shared(FileView::of(file, club, roster)), contents)
            }
        };
        let message = contents.as_ref().err().copied();
        Ok(Fetched { file, url, attached: contents.is_ok(), message, attachment: contents.ok() })
    }

    fn attachment(output: &mut Fetched) -> Option<Attachment> {
        output.attachment.take()
    }
}

//! Record ids: a prefix that names the kind, and ten random characters. Each kind has a type of its own.

/// The id of one kind of record. What a caller typed stays a `String` until it is known to be one.
pub trait Id: From<String> {
    const PREFIX: &'static str;
}

/// Declares an [`Id`] that is stored, sent, compared and looked up as its plain text.
#[macro_export]
macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(transparent)]
        pub struct $name(String);

        impl $name {
            pub const PREFIX: &'static str = $prefix;

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl $crate::base::id::Id for $name {
            const PREFIX: &'static str = $prefix;
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self(text)
            }
        }

        impl From<&str> for $name {
            fn from(text: &str) -> Self {
                Self(text.to_owned())
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl std::ops::Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }

        impl std::borrow::Borrow<str> for $name {
            fn borrow(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        $crate::id_type!(@equals $name, str, &str, String);
    };
    (@equals $name:ident, $($text:ty),*) => {$(
        impl PartialEq<$text> for $name {
            fn eq(&self, text: &$text) -> bool {
                self.0 == *text
            }
        }

        impl PartialEq<$name> for $text {
            fn eq(&self, id: &$name) -> bool {
                *self == id.0
            }
        }
    )*};
}

id_type!(TenantId, "ten_");
id_type!(AccountId, "acc_");
id_type!(ActivityId, "act_");
id_type!(KeyId, "key_");
id_type!(GrantId, "grant_");
id_type!(ExportId, "exp_");
id_type!(UploadId, "upl_");
id_type!(MemberId, "mem_");
id_type!(GroupId, "grp_");
id_type!(ClassId, "cls_");
id_type!(SessionId, "ses_");
id_type!(PlanId, "pln_");
id_type!(InvoiceId, "inv_");
id_type!(PaymentId, "pay_");
id_type!(FileId, "fil_");
id_type!(MessageId, "msg_");
id_type!(EventId, "evt_");

// A supporter organisation's ids have no prefix.
id_type!(ContactId, "");
id_type!(ClubId, "");
id_type!(MembershipId, "");
id_type!(DonationId, "");

/// Crockford's base 32, in sort order.
pub const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LENGTH: usize = 10;

/// Whether the text starts as an id does, of whatever kind.
pub fn has_prefix(text: &str) -> bool {
    text.split_once('_')
        .is_some_and(|(prefix, _)| prefix.len() == 3 && prefix.bytes().all(|byte| byte.is_ascii_lowercase()))
}

pub fn random(prefix: &str) -> String {
    from_bytes(prefix, &rand::random::<[u8; LENGTH]>())
}

pub(crate) fn from_bytes(prefix: &str, bytes: &[u8]) -> String {
    let tail = bytes.iter().take(LENGTH).map(|byte| char::from(ALPHABET[usize::from(byte % 32)]));
    prefix.chars().chain(tail).collect()
}

/// Splits random ids into about this many even spans, 32 at most, as the start of each one's first and last id.
pub(crate) fn spans(prefix: &str, count: usize) -> impl Iterator<Item = (String, String)> {
    let start = move |letter: u8| format!("{prefix}{}", char::from(letter));
    ALPHABET.chunks(ALPHABET.len().div_ceil(count)).map(move |span| (start(span[0]), start(span[span.len() - 1])))
}

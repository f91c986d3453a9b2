//! The stylesheet, the script and the icon. Their addresses change with their content, so browsers keep them for good.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use shared::base::secret::Digest;

use crate::Site;

const STYLES: &str = concat!(
    include_str!("../../assets/base.css"),
    include_str!("../../assets/layout.css"),
    include_str!("../../assets/components.css"),
    include_str!("../../assets/papers.css"),
    include_str!("../../assets/navigation.css"),
    include_str!("../../assets/schedule.css"),
);
const SCRIPT: &str = concat!(
    include_str!("../../assets/site.js"),
    include_str!("../../assets/door.js"),
    include_str!("../../assets/papers.js")
);
pub(super) const ICON: &str = include_str!("../../assets/icon.svg");

pub(super) static STYLES_URL: LazyLock<String> = LazyLock::new(|| versioned("/assets/site.css", STYLES));
pub(super) static SCRIPT_URL: LazyLock<String> = LazyLock::new(|| versioned("/assets/site.js", SCRIPT));
pub(super) static ICON_URL: LazyLock<String> = LazyLock::new(|| versioned("/assets/icon.svg", ICON));

pub(super) fn routes() -> Router<Site> {
    Router::new()
        .route("/assets/site.css", get(async || cached_for_good("text/css; charset=utf-8", STYLES)))
        .route("/assets/site.js", get(async || cached_for_good("text/javascript; charset=utf-8", SCRIPT)))
        .route("/assets/icon.svg", get(async || cached_for_good("image/svg+xml", ICON)))
}

fn versioned(path: &str, content: &str) -> String {
    format!("{path}?v={}", &Digest::of(content).as_str()[..10])
}

fn cached_for_good(media_type: &'static str, content: &'static str) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "public, max-age=31536000, immutable")], content)
}

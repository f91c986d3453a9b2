//! Components for moving between a subject's pages, and for taking something away from one.

use maud::{Markup, html};

use super::{TenantAdmin, ui};

impl TenantAdmin {
    /// Links to sibling pages, each a text and a path. The one at this address is marked.
    pub fn tabs(&self, label: &str, tabs: &[(&str, &str)]) -> Markup {
        let here = self.visit.uri.path();
        self::tabs(label, tabs.iter().map(|&(text, path)| (text, self.url(path), path == here)))
    }
}

/// Each tab is a text, an address, and whether it is this page.
pub fn tabs<'a>(label: &str, tabs: impl IntoIterator<Item = (&'a str, String, bool)>) -> Markup {
    html! {
        nav.tabs aria-label=(label) {
            @for (text, url, is_current) in tabs { a href=(url) aria-current=[is_current.then_some("page")] { (text) } }
        }
    }
}

/// The script reveals it. Without that, the browser's own menu prints the same.
pub fn print_button() -> Markup {
    html! { button.button.quiet type="button" data-print hidden { "Print" } }
}

/// A text with a button that copies it, which the script reveals.
pub fn copyable(text: &str, button: &str) -> Markup {
    html! {
        div.stack.copyable {
            (ui::code_block(text))
            div.actions { button.button.quiet type="button" hidden { (button) } span.muted role="status" {} }
        }
    }
}

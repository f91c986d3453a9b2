//! Drawing a form.

use maud::{Markup, html};

use super::controls::Controls;
use super::fields::{CSRF_FIELD, FILE_TOO_LARGE, MAX_UPLOAD_BYTES, TICKET_FIELD};
use super::ticket::Ticket;
use crate::shell::{Visit, ui};

impl Visit {
    /// Draw `fields` from what is stored. When the form comes back, it is given what was typed.
    pub fn form(&self, action: &str, fields: Markup) -> Markup {
        let controls = Controls::read(&fields);
        let mut ticket = Ticket::new(self.method.is_safe().then(|| self.target()), action, &controls);
        let returned = self.redraw.as_ref().and_then(|redraw| redraw.give_back(&mut ticket, &controls, &fields));
        let has_file = fields.0.contains("<input type=\"file\"");
        html! {
            form class=[returned.is_some().then_some("returned")] method="post" action=(action)
                enctype=[has_file.then_some("multipart/form-data")]
                data-upload-limit=[has_file.then_some(MAX_UPLOAD_BYTES)] data-over-limit=[has_file.then_some(FILE_TOO_LARGE)] {
                // First, so that they arrive even if a file does not.
                (self.csrf_field())
                (ui::hidden(TICKET_FIELD, &ticket.encoded()))
                (returned.unwrap_or(fields))
            }
        }
    }

    /// A row of filters, sent by GET.
    pub fn search_form(&self, path: &str, fields: Markup) -> Markup {
        let returned = self.redraw.as_ref().and_then(|redraw| redraw.give_search_back(&fields));
        html! { form.filters role="search" method="get" action=(path) { (returned.unwrap_or(fields)) } }
    }

    pub(super) fn csrf_field(&self) -> Markup {
        html! { @if let Some(token) = self.csrf_token() { (ui::hidden(CSRF_FIELD, token.as_str())) } }
    }
}

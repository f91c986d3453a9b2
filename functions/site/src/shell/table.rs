//! Tables, whose rows become labelled blocks on a phone, and their pager.

use maud::{Markup, Render, html};
use shared::engine::action::Paged;

use super::{ui, with_query};

#[must_use]
pub struct Table {
    headings: Vec<String>,
    rows: Vec<Vec<Markup>>,
    numeric: &'static [usize],
    empty: Markup,
}

/// An empty heading marks a column of buttons.
pub fn table(headings: &[&str], rows: impl IntoIterator<Item = impl IntoIterator<Item = Markup>>) -> Table {
    Table {
        headings: headings.iter().map(|&heading| heading.to_owned()).collect(),
        rows: rows.into_iter().map(|row| row.into_iter().collect()).collect(),
        numeric: &[],
        empty: "Nothing here yet.".render(),
    }
}

impl Table {
    /// Aligns these columns, counted from 0, to the right.
    pub fn numeric(self, numeric: &'static [usize]) -> Self {
        Self { numeric, ..self }
    }

    /// What stands in its place when it has no rows.
    pub fn empty(self, text: impl Render) -> Self {
        Self { empty: text.render(), ..self }
    }
}

impl Render for Table {
    fn render(&self) -> Markup {
        if self.rows.is_empty() {
            return ui::empty(&self.empty);
        }
        let class = |column: usize| match self.headings[column].as_str() {
            "" => Some("buttons"),
            _ => self.numeric.contains(&column).then_some("number"),
        };
        html! {
            table {
                thead { tr { @for (column, heading) in self.headings.iter().enumerate() {
                    th scope="col" class=[class(column)] {
                        @if heading.is_empty() { span.unseen { "Actions" } } @else { (heading) }
                    }
                } } }
                tbody { @for row in &self.rows {
                    tr { @for (column, (heading, cell)) in self.headings.iter().zip(row).enumerate() {
                        td data-label=(heading) class=[class(column)] { @if !cell.0.is_empty() { div { (cell) } } }
                    } }
                } }
            }
        }
    }
}

/// Links to `url` with another `offset`. `size` is the number of rows on a full page.
pub fn pager(url: &str, page: Paged, size: usize) -> Markup {
    let link =
        |text, offset: usize| ui::link_button(text, &with_query(url, &[("offset", &offset.to_string())])).small();
    let last = page.next_offset.unwrap_or(page.total);
    html! {
        @if page.offset > 0 || page.next_offset.is_some() {
            div.pager {
                span.muted { (page.offset.saturating_add(1).min(last)) "–" (last) " of " (page.total) }
                @if page.offset > 0 { (link("Previous", page.offset.min(page.total).saturating_sub(size))) }
                @if let Some(next) = page.next_offset { (link("Next", next)) }
            }
        }
    }
}

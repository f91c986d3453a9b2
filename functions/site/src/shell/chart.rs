//! A bar chart as inline SVG. Widths are percentages, so its text keeps its size on any screen.

use maud::{Markup, html};

const TOP: f64 = 22.0;
const BASELINE: f64 = 150.0;
/// More labels than this would collide on a phone.
const MOST_LABELS: usize = 6;

pub struct Bar {
    pub label: String,
    pub value: i64,
    /// The value as people read it.
    pub shown: String,
}

pub fn bar_chart(title: &str, bars: &[Bar]) -> Markup {
    let highest = bars.iter().max_by_key(|bar| bar.value).filter(|bar| bar.value > 0);
    let scale = highest.map_or(0.0, |bar| (BASELINE - TOP) / bar.value as f64);
    let slot = 100.0 / bars.len().max(1) as f64;
    let label_every = bars.len().div_ceil(MOST_LABELS).max(1);
    let percent = |slots: f64| format!("{:.2}%", slots * slot);
    let in_words: Vec<_> = bars.iter().map(|bar| format!("{}: {}", bar.label, bar.shown)).collect();
    html! {
        svg.chart width="100%" height="174" role="img" aria-label={ (title) ". " (in_words.join("; ")) } {
            @if let Some(highest) = highest {
                line.guide x1="0" x2="100%" y1=(TOP) y2=(TOP) {}
                text x="0" y=(TOP - 7.0) { (highest.shown) }
            }
            @for (index, (bar, words)) in bars.iter().zip(&in_words).enumerate() {
                @let height = (bar.value.max(0) as f64 * scale).round();
                rect x=(percent(index as f64 + 0.18)) width=(percent(0.64)) y=(BASELINE - height) height=(height) rx="3" {
                    title { (words) }
                }
                @if (bars.len() - 1 - index).is_multiple_of(label_every) {
                    text x=(percent(index as f64 + 0.5)) y=(BASELINE + 18.0) text-anchor="middle" { (bar.label) }
                }
            }
            line x1="0" x2="100%" y1=(BASELINE) y2=(BASELINE) {}
        }
    }
}

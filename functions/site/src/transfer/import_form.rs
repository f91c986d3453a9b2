//! The one form of an import's preview: its questions, its rows and its columns. Every button sends all of it.

use maud::{Markup, Render, html};
use serde::Deserialize;
use shared::formats::sheet::{self, Ambiguity};
use shared::transfer::import::{Import, Mapping, Options, Outcome, Question, Reading, Report, Subject, Topic};

use crate::shell::ui::{self, Tone};

pub const ROWS_SHOWN: usize = 50;

#[derive(Deserialize)]
pub struct Choices {
    /// Each as [`Options::answer`] takes it.
    #[serde(default)]
    answer: Vec<String>,
    only_club: Option<String>,
    /// The rows on the page, and those of them that are ticked.
    #[serde(default)]
    shown: Vec<usize>,
    #[serde(default)]
    skip: Vec<usize>,
    /// Of the page of rows to show next.
    pub offset: Option<usize>,
    /// The previewed outcome, which confirms it.
    pub previewed: Option<String>,
    pub discard: Option<String>,
}

impl Choices {
    pub fn applied_to(&self, mut options: Options) -> shared::Result<Options> {
        options.answer(&format!("{}={}", Topic::Club.key(), self.only_club.as_deref().unwrap_or_default()))?;
        self.answer.iter().try_for_each(|answer| options.answer(answer))?;
        for row in &self.shown {
            options.skipped.remove(row);
        }
        self.skip.iter().try_for_each(|row| options.skip(*row))?;
        Ok(options)
    }
}

pub struct ImportForm<'a> {
    pub subject: Subject,
    pub import: &'a Import,
    pub report: &'a Report,
    pub offset: usize,
}

impl ImportForm<'_> {
    pub fn update_button(&self) -> ui::Button {
        ui::button("Update the preview").sends("offset", &self.offset.to_string())
    }

    pub fn questions(&self) -> Markup {
        let body = html! {
            @for question in &self.report.questions {
                @match &question.topic {
                    Topic::Missing(_) => (ui::notice(Tone::Warning, &question.text)),
                    Topic::Club => (self.club(&question.text)),
                    Topic::Column(_) => (select(&self.with_every_field(question))),
                    _ => (select(question)),
                }
            }
            div.actions { (self.update_button().quiet()) }
        };
        html! { @if !self.report.questions.is_empty() { (ui::card("Questions about the file", body)) } }
    }

    pub fn rows(&self) -> Markup {
        let headings = [&["Row"], self.subject.shown(), &["What happens", "Leave out"]].concat();
        let rows = self.report.rows.iter().map(|reading| {
            let cells =
                (0..self.subject.shown().len()).map(|at| reading.cells.get(at).map_or("", String::as_str).render());
            let row = reading.row.to_string();
            let label = html! { span.unseen { "Leave out row " (row) } };
            let skip = ui::checkbox(label, "skip", &row, self.import.options.skipped.contains(&reading.row));
            let skip = html! { (skip) (ui::hidden("shown", &row)) };
            [html! { span.nowrap { (row) } }]
                .into_iter()
                .chain(cells)
                .chain([happens(reading), skip])
                .collect::<Vec<_>>()
        });
        let total = self.import.sheet.rows.len();
        let end = self.offset + self.report.rows.len();
        let turn = |text, offset: usize| ui::button(text).sends("offset", &offset.to_string()).small();
        let body = html! {
            p.muted { "Each row as it was read, with those to check first." }
            div.readings { (ui::table(&headings, rows).empty("The file has no rows.")) }
            div.pager {
                span.muted { ((self.offset + 1).min(end)) "–" (end) " of " (total) }
                @if self.offset > 0 { (turn("Previous", self.offset.saturating_sub(ROWS_SHOWN))) }
                @if end < total { (turn("Next", end)) }
                (self.update_button().small())
            }
        };
        ui::card("Rows", body)
    }

    pub fn columns(&self) -> shared::Result<Markup> {
        let Import { sheet, options, .. } = self.import;
        let mapping = Mapping::new(self.subject, sheet, options);
        // Choices that contradict each other are still shown, so that they can be corrected.
        let mapping = mapping.or_else(|_| Mapping::new(self.subject, sheet, &Options::default()))?;
        let columns = mapping.labels().enumerate().filter(|(column, _)| !self.asks(&Topic::Column(*column)));
        let columns = columns.map(|(column, read_as)| self.column(column, read_as));
        let order = settled(Ambiguity::DateOrder, "03/04 means", options.date_order);
        let mark = settled(Ambiguity::DecimalMark, "Decimal mark", options.decimal_mark);
        let habits = [Some(order), (self.subject == Subject::Donations).then_some(mark)];
        let body = html! {
            p { "Read as: " strong { (mapping.source.label) } ". Correct any column that was misread." }
            div.row {
                @for habit in habits.iter().flatten().filter(|habit| !self.asks(&habit.topic)) { (select(habit)) }
                @if options.only_club.is_some() && !self.asks(&Topic::Club) { (self.club("Your club's name in the list")) }
            }
            div.grid { @for column in columns { (column) } }
            div.actions { (self.update_button().quiet()) }
        };
        Ok(ui::card("Columns", body))
    }

    /// Only a correction is sent as an answer, so that one does not also fix every guess beside it.
    fn column(&self, column: usize, read_as: &str) -> ui::Field {
        let Import { sheet, options, .. } = self.import;
        let heading = &sheet.header[column];
        let chosen = options.columns.get(&column);
        let key = Topic::Column(column).key();
        let label =
            if heading.is_empty() { format!("Column {}", column + 1) } else { heading.chars().take(60).collect() };
        let value = |field: &str| format!("{key}={}", if chosen.is_none() && field == read_as { "" } else { field });
        let now = chosen.map_or(read_as, String::as_str);
        let select =
            ui::select(&label, "answer", self.subject.labels().map(|field| (value(field), field))).value(value(now));
        let example = sheet.rows.iter().take(100).map(|row| row.get(column)).find(|cell| !cell.is_empty());
        // A column that is ignored may hold passwords.
        match example.filter(|_| now != "Ignore" || self.subject == Subject::Donations) {
            Some(example) => select.hint(sheet::quoted(example)),
            None => select,
        }
    }

    fn club(&self, label: &str) -> ui::Field {
        ui::field(label, "only_club").maybe(self.import.options.only_club.as_ref()).max_length(200)
    }

    fn asks(&self, topic: &Topic) -> bool {
        self.report.questions.iter().any(|question| question.topic == *topic)
    }

    fn with_every_field(&self, question: &Question) -> Question {
        let others = self.subject.labels().filter(|label| question.choices.iter().all(|own| own.value != *label));
        others.fold(question.clone(), |question, label| question.choice(label, label))
    }
}

/// A habit of the whole file, which a person may settle though nothing asks them to.
fn settled(ambiguity: Ambiguity, label: &str, chosen: Option<impl serde::Serialize>) -> Question {
    let answer = serde_json::json!(chosen).as_str().map(str::to_owned);
    Question { answer, assumed: Some(String::new()), ..Question::of_ambiguity(ambiguity, label) }
}

fn select(question: &Question) -> ui::Field {
    let key = question.topic.key();
    let assumed = question.choices.iter().find(|choice| question.assumed.as_ref() == Some(&choice.value));
    let unanswered = match (assumed, &question.topic) {
        (Some(choice), _) => &choice.label,
        (None, Topic::Every { .. }) => "One by one",
        (None, _) if question.assumed.is_some() => "As the file shows",
        (None, _) => "Choose…",
    };
    let choices = question.choices.iter().filter(|choice| Some(*choice) != assumed || question.answer.is_some());
    let options = choices.map(|choice| (format!("{key}={}", choice.value), choice.label.as_str()));
    let withdrawn = (assumed.is_none() || question.answer.is_none()).then(|| (format!("{key}="), unanswered));
    ui::select(&question.text, "answer", withdrawn.into_iter().chain(options))
        .value(format!("{key}={}", question.answer.as_deref().unwrap_or_default()))
}

fn happens(reading: &Reading) -> Markup {
    let badge = match reading.outcome {
        _ if reading.is_open() => ui::badge(Tone::Warning, "Needs an answer"),
        Outcome::Rejected => ui::badge(Tone::Bad, reading.outcome.label()),
        Outcome::Waiting => ui::badge(Tone::Warning, reading.outcome.label()),
        Outcome::Updated => ui::badge(Tone::Info, reading.outcome.label()),
        Outcome::Created => ui::badge(Tone::Good, reading.outcome.label()),
        Outcome::Unchanged => ui::badge(Tone::Neutral, reading.outcome.label()),
    };
    html! {
        (badge)
        @for line in &reading.changes { p { (line) } }
        @for doubt in &reading.doubts { p.muted { (doubt) } }
        @for question in &reading.questions { (select(question)) }
    }
}

//! Results go to standard output and diagnostics to standard error. Neither lets users' text steer the terminal.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

use serde_json::Value as Json;
use unicode_width::UnicodeWidthStr;

/// A longer cell does not widen its column.
const MAX_COLUMN_WIDTH: usize = 80;

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) is_json: bool,
}

impl Output {
    pub(crate) fn result(self, json: &Json, text: impl Display) -> io::Result<()> {
        if self.is_json { writeln!(io::stdout(), "{json}") } else { writeln!(io::stdout(), "{}", harmless(text)) }
    }

    /// Each column is a heading and the field that fills it.
    pub(crate) fn list(self, items: &[Json], columns: &[(&str, &str)]) -> io::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.is_json {
            items.iter().try_for_each(|item| writeln!(out, "{item}"))?;
        } else {
            let heading = columns.iter().map(|(heading, _)| (*heading).to_owned()).collect();
            let rows = items.iter().map(|item| columns.iter().map(|(_, field)| plain(&item[field])).collect());
            writeln!(out, "{}", table(std::iter::once(heading).chain(rows)))?;
        }
        out.flush()
    }
}

pub(crate) fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let one_line = |cell: String| harmless(cell.replace(['\r', '\n', '\t'], " "));
    let rows: Vec<Vec<_>> = rows.into_iter().map(|row| row.into_iter().map(one_line).collect()).collect();
    let width_of = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(MAX_COLUMN_WIDTH);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width_of).collect();
    let line = |row: &Vec<String>| {
        let padded = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| cell.clone() + &" ".repeat(width.saturating_sub(cell.width()) + 2));
        padded.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Text without its quotes, and nothing for null.
pub(crate) fn plain(json: &Json) -> String {
    match json {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub(crate) fn diagnose(message: impl Display) {
    // There is nowhere left to report that standard error is closed.
    let _ = writeln!(io::stderr(), "{}", harmless(message));
}

pub(crate) fn harmless(text: impl Display) -> String {
    text.to_string().replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}

pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

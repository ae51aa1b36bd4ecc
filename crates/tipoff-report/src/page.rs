use minijinja::Environment;
use serde::Serialize;
use tipoff::{Cell, Table};

use crate::words;

/// The width at which terminal text wraps.
const LINE: usize = 88;

/// A page could not be rendered.
#[derive(Debug, thiserror::Error)]
#[error("the page could not be rendered: {0}")]
pub struct Error(String);

/// A report: one HTML file that needs no network, or text for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// The title.
    pub title: String,
    /// The sections, in order.
    pub sections: Vec<Section>,
}

/// A heading with sentences and tables under it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Section {
    /// The heading.
    pub title: String,
    /// Its paragraphs and tables, in order.
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Block {
    Paragraph(String),
    Grid(Grid),
}

/// A table as it is shown: rounded, and cut to a length.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Grid {
    columns: Vec<Column>,
    rows: Vec<Vec<String>>,
    /// Says how many rows are not shown.
    cut: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
struct Column {
    name: String,
    numeric: bool,
}

impl Grid {
    /// All of `table`.
    pub fn new(table: &Table) -> Self {
        let names: Vec<&str> = table.names().iter().map(String::as_str).collect();
        Self::pick(table, &names, 0..table.len(), usize::MAX)
    }

    /// The named `columns` of the first `most` of `rows`. Columns that the table
    /// lacks, or that are empty in all these rows, are left out.
    pub fn pick(
        table: &Table,
        columns: &[&str],
        rows: impl IntoIterator<Item = usize>,
        most: usize,
    ) -> Self {
        let mut rows = rows.into_iter();
        let shown: Vec<usize> = rows.by_ref().take(most).collect();
        let cells = |column: usize| shown.iter().filter_map(move |&row| table.cell(row, column));
        let position = |name: &&str| table.names().iter().position(|known| known == name);
        let filled = |&column: &usize| cells(column).any(|cell| cell != Cell::Empty);
        let picked: Vec<usize> = columns.iter().filter_map(position).filter(filled).collect();
        let column = |&column: &usize| Column {
            name: table.names()[column].replace('_', " "),
            numeric: cells(column).any(|cell| matches!(cell, Cell::Integer(_) | Cell::Number(_))),
        };
        let row =
            |&row: &usize| picked.iter().map(|&column| show(table.cell(row, column))).collect();
        let hidden = rows.count();
        Self {
            columns: picked.iter().map(column).collect(),
            rows: shown.iter().map(row).collect(),
            cut: (hidden > 0).then(|| {
                format!(
                    "The first {} of {} are shown.",
                    words::whole(shown.len()),
                    words::whole(shown.len() + hidden)
                )
            }),
        }
    }

    fn lines(&self) -> Vec<String> {
        let names: Vec<String> = self.columns.iter().map(|column| column.name.clone()).collect();
        let rows = || std::iter::once(&names).chain(&self.rows);
        let width =
            |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..names.len()).map(width).collect();
        let line = |row: &Vec<String>| {
            let cells = row.iter().zip(&self.columns).zip(&widths);
            let cells = cells.map(|((cell, column), width)| match column.numeric {
                true => format!("  {cell:>width$}"),
                false => format!("  {cell:<width$}"),
            });
            cells.collect::<String>().trim_end().to_string()
        };
        rows().map(line).chain(self.cut.iter().map(|cut| format!("  {cut}"))).collect()
    }
}

fn show(cell: Option<Cell>) -> String {
    match cell {
        None | Some(Cell::Empty) => String::new(),
        Some(Cell::Text(text)) => text.into(),
        Some(Cell::Integer(number)) => words::whole(number),
        Some(Cell::Number(number)) => words::number(number),
        Some(Cell::Bool(truth)) => if truth { "yes" } else { "no" }.into(),
    }
}

impl Section {
    /// An empty section.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Adds a paragraph.
    pub fn say(&mut self, paragraph: impl Into<String>) -> &mut Self {
        self.blocks.push(Block::Paragraph(paragraph.into()));
        self
    }

    /// Adds a table, unless it has no rows.
    pub fn show(&mut self, grid: Grid) -> &mut Self {
        self.blocks.extend((!grid.rows.is_empty()).then_some(Block::Grid(grid)));
        self
    }
}

impl Page {
    /// A page of those `sections` that are not empty.
    pub fn new(title: impl Into<String>, sections: impl IntoIterator<Item = Section>) -> Self {
        let sections = sections.into_iter().filter(|section| !section.blocks.is_empty());
        Self { title: title.into(), sections: sections.collect() }
    }

    /// The page as one HTML file.
    ///
    /// # Errors
    /// [`Error`] if the built-in template fails, which no content should cause.
    pub fn html(&self) -> Result<String, Error> {
        // The name's ending turns escaping on.
        let page = minijinja::value::Serde(self);
        let html =
            Environment::new().render_named_str("page.html", include_str!("page.html"), page);
        html.map_err(|error| Error(error.to_string()))
    }

    /// The sections as wrapped text for a terminal.
    pub fn text(&self) -> String {
        let section = |section: &Section| {
            let blocks = section.blocks.iter().flat_map(|block| match block {
                Block::Paragraph(text) => wrapped(text),
                Block::Grid(grid) => grid.lines(),
            });
            let lines = std::iter::once(section.title.clone())
                .chain(blocks.map(|line| format!("  {line}")));
            lines.map(|line| words::printable(&line) + "\n").collect::<String>()
        };
        self.sections.iter().map(section).collect::<Vec<_>>().join("\n")
    }
}

fn wrapped(paragraph: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in paragraph.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < LINE => *line += &format!(" {word}"),
            Some(_) => lines.push(format!("  {word}")),
            None => lines.push(word.into()),
        }
    }
    lines
}

//! SVG markup, and text that is measured before it is placed.

use minijinja::HtmlEscape;

use super::Figure;
use super::colour::{Colour, Ramp};
use crate::words::printable;

/// Fits a phone with its text still readable.
pub(super) const NARROW: f64 = 420.0;
pub(super) const WIDE: f64 = 860.0;
pub(super) const LINE: f64 = 16.0;
pub(super) const GRID: &str = "#e3e7ec";

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
}

pub(super) fn escaped(text: &str) -> String {
    HtmlEscape(&printable(text)).to_string()
}

/// A generous guess at the width of `text` in the figures' font.
pub(super) fn width_of(text: &str) -> f64 {
    let width = |letter| match letter {
        'i' | 'j' | 'l' | 't' | 'f' | 'I' | ' ' | '.' | ',' | ':' => 3.7,
        'r' | '(' | ')' | '-' => 4.5,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 11.4,
        'A'..='Z' => 9.0,
        ..'\u{370}' => 7.0,
        _ => 12.5,
    };
    text.chars().map(width).sum()
}

/// Drops the middle, as names in one table often share a start or an end.
pub(super) fn shortened(text: &str, room: f64) -> String {
    let letters: Vec<char> = text.chars().collect();
    let cut = |kept: usize| -> String {
        let (start, end) = (&letters[..kept - kept / 2], &letters[letters.len() - kept / 2..]);
        start.iter().chain(&['…']).chain(end).collect()
    };
    if width_of(text) <= room {
        return text.into();
    }
    let mut shorter = (0..letters.len().min(200)).rev().map(cut);
    shorter.find(|short| width_of(short) <= room).unwrap_or_default()
}

/// A drawing that grows downwards.
pub(super) struct Canvas {
    pub width: f64,
    /// Everything above this is taken.
    pub top: f64,
    title: String,
    body: String,
}

impl Canvas {
    pub fn new(title: &str, width: f64) -> Self {
        let mut canvas = Self { width, top: 2.0, title: escaped(title), body: String::new() };
        // Bold text is a tenth wider.
        canvas.add(r#"<g font-weight="bold">"#);
        canvas.paragraph(title, 4.0, Anchor::Start, (width - 8.0) / 1.1);
        canvas.add("</g>");
        canvas.top += 4.0;
        canvas
    }

    pub fn add(&mut self, markup: impl AsRef<str>) {
        self.body += markup.as_ref();
    }

    /// `y` is the middle of the line.
    pub fn text(&mut self, x: f64, y: f64, anchor: Anchor, text: &str) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        let (y, text) = (y + 4.0, escaped(text));
        self.add(format!(r#"<text x="{x:.0}" y="{y:.0}"{anchor}>{text}</text>"#));
    }

    /// Text that reads upwards.
    pub fn upright(&mut self, x: f64, y: f64, anchor: Anchor, text: &str) {
        self.add(r#"<g transform="rotate(-90)">"#);
        self.text(-y, x, anchor, text);
        self.add("</g>");
    }

    /// Wrapped text at the top of the free space.
    pub fn paragraph(&mut self, text: &str, x: f64, anchor: Anchor, room: f64) {
        for line in crate::words::wrapped(text, |line| width_of(line) <= room) {
            self.text(x, self.top + LINE / 2.0, anchor, &shortened(&line, room));
            self.top += LINE;
        }
    }

    pub fn stroke(&mut self, path: &str, colour: &str, more: &str) {
        if !path.is_empty() {
            self.add(format!(r#"<path d="{path}" fill="none" stroke="{colour}"{more}/>"#));
        }
    }

    pub fn fill(&mut self, path: &str, colour: &str, more: &str) {
        if !path.is_empty() {
            self.add(format!(r#"<path d="{path}" fill="{colour}"{more}/>"#));
        }
    }

    /// Rows of named swatches. `swatch` draws the entry at a position around a point.
    pub fn legend(&mut self, names: &[&str], swatch: impl Fn(&mut Self, usize, (f64, f64))) {
        let mut x = 4.0;
        for (position, name) in names.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            let name = shortened(name, self.width - 36.0);
            if x > 4.0 && x + 24.0 + width_of(&name) > self.width - 4.0 {
                (x, self.top) = (4.0, self.top + LINE);
            }
            let y = self.top + LINE / 2.0;
            swatch(self, position, (x + 10.0, y));
            self.text(x + 24.0, y, Anchor::Start, &name);
            x += 34.0 + width_of(&name);
        }
        self.top += if x > 4.0 { LINE + 2.0 } else { 0.0 };
    }

    /// One line: what colour means, and the steps between its two ends.
    pub fn colour_bar(&mut self, name: &str, ramp: Ramp, [low, high]: [&str; 2]) {
        let room = self.width - 130.0 - width_of(low) - width_of(high);
        let (label, y) = (format!("{}: {low}", shortened(name, room)), self.top + LINE / 2.0);
        let left = 10.0 + width_of(&label);
        self.text(left - 5.0, y, Anchor::End, &label);
        for (colour, step) in ramp.iter().zip(0..) {
            let swatch = rectangle(left + 11.0 * f64::from(step), y - 5.0, 11.0, 10.0);
            self.fill(&swatch, colour, r#" class="step""#);
        }
        self.text(left + 104.0, y, Anchor::Start, high);
        self.top += LINE + 2.0;
    }

    pub fn finish(self) -> Figure {
        let Self { width, top, title, body } = self;
        let (height, ink) = (top + 4.0, Colour::Ink.hex());
        let svg = format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" role="img" aria-label="{title}" font-family="Helvetica,Arial,'Liberation Sans',sans-serif" font-size="12" fill="{ink}" style="background:#fff">{body}</svg>"##
        );
        Figure { svg, width: width as u32 }
    }
}

/// A path around a rectangle.
pub(super) fn rectangle(x: f64, y: f64, width: f64, height: f64) -> String {
    let [x, y, width, height] = [x, y, width, height].map(tenths);
    format!("M{x} {y}h{width}v{height}H{x}z")
}

/// Rounded so that it prints short.
pub(super) fn tenths(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0 + 0.0
}

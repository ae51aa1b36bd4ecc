use minijinja::{Environment, Value};
use serde::Serialize;

use crate::Section;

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
    views: Vec<(String, Page)>,
}

impl Page {
    /// A page of those `sections` that are not empty.
    pub fn new(title: impl Into<String>, sections: impl IntoIterator<Item = Section>) -> Self {
        let sections = sections.into_iter().filter(|section| !section.is_empty());
        Self { title: title.into(), sections: sections.collect(), views: Vec::new() }
    }

    /// Adds a page within the page. While a link to `id` is followed, the browser shows
    /// and prints that view alone. Use letters, digits and hyphens for the id.
    pub fn view(&mut self, id: impl Into<String>, view: Page) -> &mut Self {
        self.views.push((id.into(), view));
        self
    }

    /// The page as one HTML file, in time linear in its size.
    ///
    /// # Errors
    /// [`Error`] if the built-in template fails, which no content should cause.
    pub fn html(&self) -> Result<String, Error> {
        let mut environment = Environment::new();
        let asset = |text: &str| Value::from_safe_string(text.into());
        environment.add_global("style", asset(include_str!("assets/page.css")));
        environment.add_global("script", asset(include_str!("assets/page.js")));
        // The name's ending turns escaping on.
        let template = include_str!("assets/page.html");
        let html =
            environment.render_named_str("page.html", template, minijinja::value::Serde(self));
        html.map_err(|error| Error(error.to_string()))
    }

    /// The sections as wrapped text for a terminal.
    pub fn text(&self) -> String {
        self.sections.iter().map(Section::text).collect::<Vec<_>>().join("\n")
    }
}

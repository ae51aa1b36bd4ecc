//! The words of a page.

use scraper::{ElementRef, Html, Node, Selector};

/// The elements at or below `root` that match one of our own selectors.
pub(super) fn select<'a>(root: ElementRef<'a>, selector: &str) -> Vec<ElementRef<'a>> {
    Selector::parse(selector).map_or(Vec::new(), |selector| root.select(&selector).collect())
}

/// The text, with a line for each paragraph and without menus or scripts.
pub(super) fn text(root: ElementRef) -> String {
    let (mut text, mut pending) = (String::new(), vec![Some(*root)]);
    // `None` stands for the end of a block.
    while let Some(next) = pending.pop() {
        match next.map(|node| (node, node.value())) {
            None => text.push('\n'),
            Some((_, Node::Text(words))) => {
                text.extend(words.chars().map(|c| if c.is_whitespace() { ' ' } else { c }))
            }
            Some((node, Node::Element(element))) => {
                if ["script", "style", "nav", "aside", "footer", "head"].contains(&element.name()) {
                    continue;
                }
                let is_block =
                    ["p", "div", "li", "tr", "h1", "h2", "h3", "h4"].contains(&element.name());
                pending.extend(is_block.then_some(None));
                text.extend((element.name() == "br").then_some(' '));
                pending.extend(node.children().rev().map(Some));
            }
            Some(_) => {}
        }
    }
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The text of a page's main part, or else of all of it.
pub(super) fn main_text(page: &str) -> String {
    let page = Html::parse_document(page);
    let main =
        ["main", "article"].into_iter().find_map(|part| select(page.root_element(), part).pop());
    text(main.unwrap_or(page.root_element()))
}

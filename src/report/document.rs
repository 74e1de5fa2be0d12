//! One document, written as Markdown and as a page.

use maud::html;

use super::{Table, html};
use crate::display::markdown_text;

pub enum Block {
    Heading(String),
    Text(String),
    /// Written by the user, to be read as Markdown. The page shows it as it is.
    Markdown(String),
    Table(Table),
    Figure {
        name: &'static str,
        file: String,
        svg: String,
    },
}

pub struct Document {
    pub title: String,
    pub blocks: Vec<Block>,
}

impl Document {
    pub fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("## {text}"),
            Block::Text(text) => markdown_text(text),
            Block::Markdown(text) => text.trim().to_owned(),
            Block::Table(table) => table.markdown().trim_end().to_owned(),
            Block::Figure { name, file, .. } => format!("![{name}]({file})"),
        };
        let blocks = self.blocks.iter().map(block).filter(|text| !text.is_empty());
        blocks.fold(format!("# {}\n", self.title), |all, text| format!("{all}\n{text}\n"))
    }

    pub fn html(&self) -> String {
        let body = html! {
            @for block in &self.blocks {
                @match block {
                    Block::Heading(text) => h2 { (text) },
                    Block::Text(text) | Block::Markdown(text) => p { (text) },
                    Block::Table(table) => (table.html()),
                    Block::Figure { svg, .. } => (html::figure(svg)),
                }
            }
        };
        html::page(&self.title, body)
    }
}

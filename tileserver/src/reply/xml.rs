//! Writes XML in which text stays text.

use std::fmt::{Display, Write};

use axum::http::header;
use axum::response::{IntoResponse, Response};

pub const XLINK: &str = "http://www.w3.org/1999/xlink";

pub type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

pub struct Xml(String);

impl Xml {
    pub fn new() -> Self {
        Self("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n".to_owned())
    }

    /// An element whose children `content` writes.
    pub fn parent(&mut self, name: &str, attributes: Attributes, content: impl FnOnce(&mut Self)) {
        self.start(name, attributes, ">\n");
        content(self);
        self.end(name);
    }

    /// Elements with no attributes, each inside the one before.
    pub fn nested(&mut self, names: &[&str], content: impl FnOnce(&mut Self)) {
        for name in names {
            self.start(name, &[], ">\n");
        }
        content(self);
        for name in names.iter().rev() {
            self.end(name);
        }
    }

    pub fn doctype(&mut self, root: &str, url: &str) {
        let _ = writeln!(self.0, "<!DOCTYPE {root} SYSTEM \"{url}\">");
    }

    /// An element that holds only text.
    pub fn text(&mut self, name: &str, text: impl Display) {
        self.text_with(name, &[], text);
    }

    pub fn text_with(&mut self, name: &str, attributes: Attributes, text: impl Display) {
        self.start(name, attributes, ">");
        self.0 += &escape(&text);
        self.end(name);
    }

    pub fn empty(&mut self, name: &str, attributes: Attributes) {
        self.start(name, attributes, "/>\n");
    }

    pub fn reply(self, content_type: &'static str) -> Response {
        ([(header::CONTENT_TYPE, content_type)], self.0).into_response()
    }

    fn start(&mut self, name: &str, attributes: Attributes, close: &str) {
        self.0.push('<');
        self.0 += name;
        for (key, value) in attributes {
            let _ = write!(self.0, " {key}=\"{}\"", escape(value));
        }
        self.0 += close;
    }

    fn end(&mut self, name: &str) {
        let _ = writeln!(self.0, "</{name}>");
    }
}

/// Escapes text for XML or HTML. XML has no way to write control characters, so they become spaces.
pub fn escape(text: &dyn Display) -> String {
    let is_unwritable = |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}');
    let text = text.to_string().replace(is_unwritable, " ");
    quick_xml::escape::escape(text).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_text_stays_text() {
        let mut xml = Xml::new();
        xml.text_with("a", &[("b", &"\"><c>")], "</a>\u{0}&");
        assert!(xml.0.ends_with("<a b=\"&quot;&gt;&lt;c&gt;\">&lt;/a&gt; &amp;</a>\n"), "{}", xml.0);
    }
}

//! A report as one page that needs no other file. maud escapes all text in it.

use ketboard_support::{format::Rows, text::plain};
use maud::{DOCTYPE, Markup, PreEscaped, Render, html};

/// A report's page may load nothing, and run nothing.
pub const PAGE_POLICY: &str = "default-src 'none'; img-src data:; style-src 'unsafe-inline'";

/// The first row is the header.
pub fn table(rows: Rows) -> Markup {
    styled_table(None, rows)
}

/// A [`table`] with a class of `report.css`.
pub fn styled_table(class: Option<&str>, rows: Rows) -> Markup {
    html! {
        div.scroll {
            table class=[class] {
                @for (index, row) in rows.iter().enumerate() {
                    tr {
                        @for cell in row {
                            @if index == 0 { th { (cell) } } @else { td { (cell) } }
                        }
                    }
                }
            }
        }
    }
}

/// A picture under its caption, and a smaller `detail` that may be empty.
pub fn figure(caption: &str, detail: &str, picture: impl Render) -> Markup {
    html! {
        figure {
            figcaption { (caption) " " small { (detail) } }
            (picture)
        }
    }
}

pub fn page(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta http-equiv="Content-Security-Policy" content=(PAGE_POLICY);
            title { (title) }
            style { (PreEscaped(include_str!("report.css"))) }
            main { (body) }
        }
    };
    // Escaping leaves control characters, and those that reverse the direction of text.
    page.into_string().lines().map(|line| plain(line) + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::plot;

    #[test]
    fn text_stays_text_in_every_part_of_a_page() {
        let name = "<img src=\"x\">&\u{1b}\u{202e}";
        let picture = plot::document(10.0, 10.0, name, &plot::label(0.0, 0.0, "", name));
        let body = html! {
            (table(vec![vec![name.into()], vec![name.into()]]))
            (figure(name, name, picture))
        };
        let page = page(name, body);
        assert_eq!(page.matches("&lt;img src=&quot;x&quot;&gt;&amp;").count(), 7);
        assert!(!page.contains("<img") && !page.contains(['\u{1b}', '\u{202e}']));
    }
}

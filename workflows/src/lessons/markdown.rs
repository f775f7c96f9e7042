//! A lesson's text as HTML that can run nothing and load nothing.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

pub fn html(markdown: &str) -> String {
    // Links cannot nest, except through an image.
    let mut kept_links = Vec::new();
    let events =
        Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                let is_kept = dest_url.starts_with("https://");
                kept_links.push(is_kept);
                is_kept.then_some(event)
            }
            Event::End(TagEnd::Link) => kept_links.pop()?.then_some(event),
            event => Some(event),
        });
    let mut html = String::new();
    push_html(&mut html, events);
    html
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_text_and_https_links_survive() {
        assert_eq!(
            html("*a* <b>b</b> ![c](https://x.org/c.png) [d](javascript:d) [e](https://x.org)"),
            "<p><em>a</em> &lt;b&gt;b&lt;/b&gt; c d <a href=\"https://x.org\">e</a></p>\n"
        );
        assert_eq!(html("<script>f()</script>"), "<p>&lt;script&gt;f()&lt;/script&gt;</p>\n");
    }
}

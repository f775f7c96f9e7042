//! A lesson's text as HTML that can run nothing and load nothing. TeX becomes MathML, and images
//! are copied in.

use std::{collections::BTreeSet, fs, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use ketboard_support::text::quote;
use math_core::MathDisplay;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

use super::mathml::mathml;

const MOST_IMAGE_BYTES: u64 = 2 << 20;
/// In all the variants of a lesson together.
const MOST_COPIED_BYTES: u64 = 64 << 20;
const IMAGE_TYPES: [(&str, &str); 6] = [
    ("png", "png"),
    ("jpg", "jpeg"),
    ("jpeg", "jpeg"),
    ("gif", "gif"),
    ("webp", "webp"),
    ("svg", "svg+xml"),
];

/// Turns one lesson's texts into HTML.
pub struct Renderer<'a> {
    /// That of the lesson's file. A built-in lesson has none.
    folder: Option<&'a Path>,
    copied: u64,
    /// What it had to leave as plain text, and why.
    pub warnings: BTreeSet<String>,
}

fn escaped(text: &str) -> String {
    let mut html = String::new();
    push_html(&mut html, [Event::Text(text.into())].into_iter());
    html
}

impl<'a> Renderer<'a> {
    pub fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, copied: 0, warnings: BTreeSet::new() }
    }

    /// The HTML of an event, if it is maths.
    fn maths(&mut self, event: &Event) -> Option<String> {
        let (tex, display, sign) = match event {
            Event::InlineMath(tex) => (tex, MathDisplay::Inline, "$"),
            Event::DisplayMath(tex) => (tex, MathDisplay::Block, "$$"),
            _ => return None,
        };
        Some(mathml(tex, display).unwrap_or_else(|cause| {
            self.warnings.insert(format!("the TeX `{}` is shown as it is: {cause}", quote(tex)));
            escaped(&format!("{sign}{tex}{sign}"))
        }))
    }

    /// An image of the lesson's folder, as an address that holds it.
    fn image(&mut self, address: &str) -> Result<String, String> {
        let outside = "it is not a file in the lesson's folder";
        let folder = self.folder.and_then(|folder| folder.canonicalize().ok()).ok_or(outside)?;
        let path = folder.join(&*percent_decode_str(address).decode_utf8_lossy()).canonicalize();
        let path =
            path.ok().filter(|path| path.starts_with(&folder) && path.is_file()).ok_or(outside)?;
        let is_its = |(ending, _): &&(&str, &str)| {
            path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
        };
        let (_, kind) =
            IMAGE_TYPES.iter().find(is_its).ok_or("it is not PNG, JPEG, GIF, WebP or SVG")?;
        let length = fs::metadata(&path).map_err(|error| error.to_string())?.len();
        if length > MOST_IMAGE_BYTES || self.copied + length > MOST_COPIED_BYTES {
            return Err(format!(
                "an image may have {} MiB, and those of all the variants {} MiB",
                MOST_IMAGE_BYTES >> 20,
                MOST_COPIED_BYTES >> 20
            ));
        }
        self.copied += length;
        let bytes = fs::read(&path).map_err(|error| error.to_string())?;
        Ok(format!("data:image/{kind};base64,{}", STANDARD.encode(bytes)))
    }

    pub fn markdown(&mut self, text: &str) -> String {
        // For each link or image that is open, whether it is kept.
        let mut kept = Vec::new();
        let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_MATH);
        let events = parser.filter_map(|event| match event {
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                Some(Event::InlineHtml(self.maths(&event)?.into()))
            }
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let copy = self.image(&dest_url).inspect_err(|cause| {
                    let address = quote(&dest_url);
                    self.warnings.insert(format!("the image `{address}` is left out: {cause}"));
                });
                kept.push(copy.is_ok());
                Some(Event::Start(Tag::Image { link_type, dest_url: copy.ok()?.into(), title, id }))
            }
            Event::Start(Tag::Link { ref dest_url, .. }) => {
                let is_kept = dest_url.starts_with("https://");
                kept.push(is_kept);
                is_kept.then_some(event)
            }
            Event::End(TagEnd::Link | TagEnd::Image) => kept.pop()?.then_some(event),
            event => Some(event),
        });
        let mut html = String::new();
        push_html(&mut html, events);
        html
    }

    /// Plain text, such as a hint, in which only TeX is marked up.
    pub fn plain_text(&mut self, text: &str) -> String {
        let mut html = String::new();
        let mut done = 0;
        for (event, place) in Parser::new_ext(text, Options::ENABLE_MATH).into_offset_iter() {
            if let Some(maths) = self.maths(&event) {
                html += &(escaped(&text[done..place.start]) + &maths);
                done = place.end;
            }
        }
        html + &escaped(&text[done..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn html(text: &str) -> String {
        Renderer::new(None).markdown(text)
    }

    #[test]
    fn only_text_and_https_links_survive() {
        assert_eq!(
            html("*a* <b>b</b> ![c](https://x.org/c.png) [d](javascript:d) [e](https://x.org)"),
            "<p><em>a</em> &lt;b&gt;b&lt;/b&gt; c d <a href=\"https://x.org\">e</a></p>\n"
        );
        assert_eq!(html("<script>f()</script>"), "<p>&lt;script&gt;f()&lt;/script&gt;</p>\n");
    }

    #[test]
    fn tex_becomes_mathml_and_all_else_stays_text() {
        assert!(
            html(r"$\frac{i}{\sqrt{2}}\ket{01}$").contains("<mfrac><mi>i</mi><msqrt><mn>2</mn>")
        );
        assert_eq!(html("It costs $5 or $10."), "<p>It costs $5 or $10.</p>\n");
        for tex in
            [r"$\text{<img src=x>}$", r"$a<b>c$", r"$\operatorname{<b>}$", r"$\nonsense{<b>}$"]
        {
            assert!(!html(tex).contains("<img") && !html(tex).contains("<b>"), "{}", html(tex));
        }
        assert!(
            html(&format!("${}x{}$", r"\sqrt{".repeat(20), "}".repeat(20))).contains("<msqrt>")
        );
        assert!(html(&format!("${}x{}$", "{".repeat(495), "}".repeat(495))).contains("<mi>x</mi>"));
        assert!(!html(&format!("${}x$", "{".repeat(995))).contains("<math"));
        let hint = Renderer::new(None).plain_text("*Not* <b>: $x^2$");
        assert!(hint.starts_with("*Not* &lt;b&gt;: <math><msup>"), "{hint}");
    }

    #[test]
    fn images_come_only_from_the_lessons_folder() {
        let outer = tempfile::tempdir().unwrap();
        let folder = outer.path().join("labs");
        fs::create_dir(&folder).unwrap();
        for path in
            [outer.path().join("private.png"), folder.join("a b.png"), folder.join("key.toml")]
        {
            fs::write(path, "abc").unwrap();
        }
        let mut renderer = Renderer::new(Some(&folder));
        let shown =
            renderer.markdown("![a](a%20b.png) ![b](../private.png) ![c](key.toml) ![d](no.png)");
        assert_eq!(shown, "<p><img src=\"data:image/png;base64,YWJj\" alt=\"a\" /> b c d</p>\n");
        assert_eq!(renderer.warnings.len(), 3);
    }
}

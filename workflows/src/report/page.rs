//! A report as one page that needs no other file. All text passes through `markup`.

use ketboard_support::{format::Rows, text::markup};

pub fn tag(name: &str, class: &str, text: &str) -> String {
    format!("<{name} class=\"{class}\">{}</{name}>\n", markup(text))
}

pub fn table(class: &str, rows: Rows) -> String {
    let line = |(index, row): (usize, Vec<String>)| {
        let name = if index == 0 { "th" } else { "td" };
        format!(
            "<tr>{}</tr>\n",
            row.iter().map(|cell| format!("<{name}>{}</{name}>", markup(cell))).collect::<String>()
        )
    };
    format!(
        "<div class=\"scroll\"><table class=\"{class}\">\n{}</table></div>\n",
        rows.into_iter().enumerate().map(line).collect::<String>()
    )
}

pub fn figure(caption: &str, aside: &str, svg: &str) -> String {
    format!(
        "<figure><figcaption>{} <small>{}</small></figcaption>{svg}</figure>\n",
        markup(caption),
        markup(aside)
    )
}

pub fn row(class: &str, figures: impl Iterator<Item = String>) -> String {
    format!("<div class=\"row {class}\">\n{}</div>\n", figures.collect::<String>())
}

pub fn page(title: &str, body: &str) -> String {
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>{}</style>
<main>
{body}</main>
</html>
"#,
        markup(title),
        include_str!("report.css"),
    )
}

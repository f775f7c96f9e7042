//! Circuits as SVG.

use ketboard_support::text::markup;

use super::{
    Drawing,
    layout::{Column, Layout, Mark, Segment, marks},
};
use crate::InvalidCircuit;

const ROW: usize = 42;
const CAPTION: usize = 22;
const INK: &str = "#1f2430";

/// Generous, since the reader's font is unknown.
fn text_width(text: &str, size: usize) -> usize {
    text.chars().count() * size * 62 / 100
}

fn mark_width(mark: &Mark) -> usize {
    match mark {
        Mark::Gate(name, angles) => (text_width(name, 13).max(text_width(angles, 9)) + 12).max(30),
        Mark::Measure(bit) => text_width(bit, 12) + 40,
        Mark::State(text) => text_width(text, 12) + 12,
        _ => 20,
    }
}

fn column_width(column: &Column) -> usize {
    marks(column).map(|(_, mark)| mark_width(mark)).max().unwrap_or(0) + 10
}

fn label(x: usize, y: usize, size: usize, anchor: &str, text: &str) -> String {
    format!(
        r#"<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}">{}</text>"#,
        markup(text)
    )
}

fn stroke(path: &str) -> String {
    format!(r#"<path d="{path}" fill="none" stroke="{INK}" stroke-width="1.3"/>"#)
}

fn paint(mark: &Mark, x: usize, y: usize) -> String {
    let width = mark_width(mark);
    let left = x - width / 2;
    let frame = |fill: &str| {
        format!(
            r#"<rect x="{left}" y="{}" width="{width}" height="30" rx="4" fill="{fill}" stroke="{INK}"/>"#,
            y - 15
        )
    };
    let disc = |radius: usize, fill: &str| {
        format!(
            r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{fill}" stroke="{INK}" stroke-width="1.3"/>"#
        )
    };
    match mark {
        Mark::Gate(name, angles) if angles.is_empty() => {
            frame(if name.contains("SWAP") { "#ffe2b8" } else { "#dbe9ff" })
                + &label(x, y + 5, 13, "middle", name)
        }
        Mark::Gate(name, angles) => {
            frame("#dbe9ff")
                + &label(x, y - 1, 13, "middle", name)
                + &label(x, y + 11, 9, "middle", angles)
        }
        Mark::Measure(bit) => {
            frame("#e6e6e6")
                + &stroke(&format!("M{} {}a9 9 0 0 1 18 0m-9 0l7-12", left + 7, y + 6))
                + &label(left + 32, y + 4, 12, "start", bit)
        }
        Mark::State(_) => String::new(),
        Mark::Control(on) => disc(4, if *on { INK } else { "#fff" }),
        Mark::Flip => disc(9, "#fff") + &stroke(&format!("M{x} {}v18m-9-9h18", y - 9)),
        Mark::Swap => stroke(&format!("M{} {}l12 12m0-12l-12 12", x - 6, y - 6)),
        Mark::Fence => format!(
            r##"<path d="M{x} {}v{ROW}" stroke="#8a90a0" stroke-width="5" stroke-dasharray="4 3"/>"##,
            y - ROW / 2
        ),
    }
}

fn paint_line(wires: &[String], line: &[Segment], margin: usize, top: usize) -> String {
    let y = |row: usize| top + CAPTION + row * ROW + ROW / 2;
    let mut behind = String::new();
    let mut front = String::new();
    let mut start = margin;
    for segment in line {
        if !segment.caption.is_empty() {
            let width = segment.width - 3;
            let height = CAPTION + wires.len() * ROW;
            behind += &format!(
                r##"<rect x="{}" y="{top}" width="{width}" height="{height}" rx="6" fill="#f3f4f8"/>"##,
                start + 1
            );
            behind += &label(start + 8, top + 16, 12, "start", segment.caption);
        }
        let mut left = start;
        for &(column, width) in &segment.columns {
            let x = left + width / 2;
            for item in column.iter().filter(|item| item.is_joined()) {
                front +=
                    &stroke(&format!("M{x} {}V{}", y(item.rows().start), y(item.rows().end - 1)));
            }
            for (item, text) in column.iter().filter_map(|item| Some((item, item.state()?))) {
                let [top, bottom] = [y(item.rows().start) - 15, y(item.rows().end - 1) + 15];
                front += &format!(
                    r##"<rect x="{}" y="{top}" width="{}" height="{}" rx="4" fill="#e9e2ff" stroke="{INK}"/>"##,
                    left + 5,
                    width - 10,
                    bottom - top
                );
                front += &label(x, (top + bottom) / 2 + 4, 12, "middle", text);
            }
            front.extend(marks(column).map(|(row, mark)| paint(mark, x, y(*row))));
            left += width;
        }
        start += segment.width;
    }
    for (row, wire) in wires.iter().enumerate() {
        behind += &(label(margin - 10, y(row) + 5, 13, "end", wire)
            + &stroke(&format!("M{} {}H{start}", margin - 4, y(row))));
    }
    behind + &front + "\n"
}

/// One picture of some circuits, one below another, wrapped to about `width` pixels.
pub fn svg<'a>(
    circuits: impl IntoIterator<Item = impl Into<Drawing<'a>>>,
    width: usize,
) -> Result<String, InvalidCircuit> {
    let mut body = String::new();
    let mut top = 8;
    let mut widest = 100;
    for circuit in circuits {
        let layout = Layout::of(circuit)?;
        if !layout.title.is_empty() {
            body += &label(10, top + 14, 14, "start", &layout.title);
            top += 26;
            widest = widest.max(text_width(&layout.title, 14) + 20);
        }
        let margin = layout.wires.iter().map(|wire| text_width(wire, 13)).max().unwrap_or(0) + 22;
        for line in layout.lines(width.saturating_sub(margin + 8), column_width, |caption| {
            text_width(caption, 12) + 18
        }) {
            body += &paint_line(&layout.wires, &line, margin, top);
            widest =
                widest.max(margin + line.iter().map(|segment| segment.width).sum::<usize>() + 8);
            top += CAPTION + layout.wires.len() * ROW + 14;
        }
        for note in &layout.notes {
            body += &label(10, top + 10, 12, "start", note);
            top += 18;
            widest = widest.max(text_width(note, 12) + 20);
        }
    }
    Ok(format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="A quantum circuit" width="{widest}" height="{top}" viewBox="0 0 {widest} {top}" font-family="sans-serif" fill="{INK}">
<rect width="100%" height="100%" fill="#fff"/>
{body}</svg>
"##
    ))
}

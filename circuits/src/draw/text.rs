//! Circuits in box-drawing characters.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

use super::{
    Drawing,
    layout::{Column, Layout, Mark, marks},
};
use crate::InvalidCircuit;

fn symbol(mark: &Mark) -> String {
    match mark {
        Mark::Gate(name, angles) if angles.is_empty() => format!("┤{name}├"),
        Mark::Gate(name, angles) => format!("┤{name}({angles})├"),
        Mark::Measure(bit) => format!("┤M→{bit}├"),
        Mark::Control(true) => "●".into(),
        Mark::Control(false) => "○".into(),
        Mark::Flip => "⊕".into(),
        Mark::Swap => "×".into(),
        Mark::Fence => "░".into(),
        Mark::State(text) => format!("┤{text}├"),
    }
}

/// The columns of a terminal that a text takes.
fn length(text: &str) -> usize {
    text.chars().filter_map(char::width).sum()
}

/// A text by columns. A wide character leaves its second one empty, and an accent joins its letter.
fn cells(text: &str) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    for character in text.chars() {
        let width = character.width().unwrap_or(0);
        if width > 0 {
            cells.push(character.into());
            cells.resize(cells.len() + width - 1, String::new());
        } else if let Some(last) = cells.last_mut() {
            last.push(character);
        }
    }
    cells
}

fn column_width(column: &Column) -> usize {
    marks(column).map(|(_, mark)| length(&symbol(mark))).max().unwrap_or(0) + 1
}

/// A drawing wrapped to `width` columns, with each move named above its gates.
pub fn text<'a>(circuit: impl Into<Drawing<'a>>, width: usize) -> Result<String, InvalidCircuit> {
    let layout = Layout::of(circuit)?;
    let margin = layout.wires.iter().map(|wire| length(wire)).max().unwrap_or(0) + 1;
    let lines = layout.lines(width.saturating_sub(margin + 2).max(10), column_width, |caption| {
        length(caption) + 2
    });
    let mut pages = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        // Row 0 holds the captions; wires and the gaps between them alternate below it.
        let full = line.iter().map(|segment| segment.width).sum::<usize>() + 1;
        let mut grid: Vec<Vec<Cow<str>>> =
            (0..2 * layout.wires.len()).map(|row| vec![[" ", "─"][row % 2].into(); full]).collect();
        let mut put = |row: usize, start: usize, text: &str| {
            for (cell, content) in grid[row][start..].iter_mut().zip(cells(text)) {
                *cell = content.into();
            }
        };
        let mut start = 1;
        for segment in line {
            put(0, start, segment.caption);
            let mut left = start;
            for &(column, width) in &segment.columns {
                let middle = left + (width - 2) / 2;
                for item in column {
                    if let Some(text) = item.state() {
                        let rows = 2 * item.rows().start + 1..2 * item.rows().end;
                        let blank = " ".repeat(length(text));
                        for row in rows.clone() {
                            let inside =
                                if row == (rows.start + rows.end) / 2 { text } else { &blank };
                            let [open, close] = [["│", "│"], ["┤", "├"]][row % 2];
                            put(row, left, &format!("{open}{inside}{close}"));
                        }
                        continue;
                    }
                    if item.is_joined() {
                        for row in 2 * item.rows().start + 2..2 * item.rows().end - 1 {
                            put(row, middle, ["│", "┼"][row % 2]);
                        }
                    }
                    for (index, (wire, mark)) in item.marks.iter().enumerate() {
                        let symbol = symbol(mark);
                        put(2 * wire + 1, middle - (length(&symbol) - 1) / 2, &symbol);
                        if *mark == Mark::Fence && index > 0 {
                            put(2 * wire, middle, &symbol);
                        }
                    }
                }
                left += width;
            }
            start += segment.width;
        }
        let more = if number + 1 < lines.len() { "»" } else { "" };
        let rows = grid.iter().enumerate().map(|(row, cells)| {
            let (name, end) =
                if row % 2 == 1 { (layout.wires[row / 2].as_str(), more) } else { ("", "") };
            let padding = " ".repeat(margin - length(name));
            format!("{name}{padding}{}{end}", cells.concat()).trim_end().to_owned() + "\n"
        });
        pages.push(rows.collect::<String>().trim_start_matches('\n').to_owned());
    }
    if !layout.notes.is_empty() {
        pages.push(layout.notes.join("\n") + "\n");
    }
    Ok(pages.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Applied, Circuit, Kind, Step};

    fn sample() -> Circuit {
        let mut circuit = Circuit::new("");
        for square in ["b4", "c3", "d4"] {
            circuit.add_qubit(square);
        }
        circuit.begin_step(1, "one");
        circuit.push(Applied::new(Kind::X, &[1]));
        circuit.push(Applied::new(Kind::SqrtISwap, &[0, 2]));
        circuit.begin_step(3, "two");
        circuit.push(Applied::cx(0, 1));
        circuit.measure_all();
        circuit
    }

    #[test]
    fn gates_stand_under_their_moves() {
        let drawing = "    1. one       3. two
b4 ─────┤√iSWAP├─●───────┤M→bit 0├─
           │     │
c3 ─┤X├────┼─────⊕───────┤M→bit 1├─
           │
d4 ─────┤√iSWAP├─────────┤M→bit 2├─
";
        assert_eq!(text(&sample(), 80).unwrap(), drawing);
    }

    #[test]
    fn wide_and_accented_labels_keep_the_wires_in_line() {
        let mut circuit = Circuit::new("");
        let wide = circuit.add_qubit("量子");
        let accented = circuit.add_qubit("e\u{301}");
        circuit.push(Applied::cx(wide, accented));
        circuit.measure_all();
        let drawing = text(&circuit, 80).unwrap();
        let lines: Vec<&str> = drawing.lines().collect();
        assert_eq!(lines, ["量子 ─●─┤M→bit 0├─", "      │", "e\u{301}    ─⊕─┤M→bit 1├─"]);
    }

    #[test]
    fn a_prepared_state_is_one_box_until_it_is_opened() {
        let mut circuit = sample();
        circuit.steps[0].text = Step::CHECKPOINT.into();
        let closed = "    1. checkpoint            3. two
b4 ─┤                      ├─●───────┤M→bit 0├─
    │                      │ │
c3 ─┤the state after move 1├─⊕───────┤M→bit 1├─
    │                      │
d4 ─┤                      ├─────────┤M→bit 2├─
";
        assert_eq!(text(&circuit, 80).unwrap(), closed);
        let open = text(Drawing { is_open: true, ..Drawing::from(&circuit) }, 80).unwrap();
        assert!(open.contains("√iSWAP") && !open.contains("the state"), "{open}");
    }

    #[test]
    fn a_range_of_moves_shows_only_its_wires() {
        let circuit = sample();
        let drawing = Drawing { moves: Some(2..=3), ..Drawing::from(&circuit) };
        let shown = "    3. two\nb4 ─●───────┤M→bit 0├─\n    │\nc3 ─⊕───────┤M→bit 1├─\n";
        assert_eq!(text(drawing, 80).unwrap(), shown);
    }

    #[test]
    fn long_circuits_wrap() {
        let drawing = text(&sample(), 26).unwrap();
        assert!(drawing.lines().all(|line| length(line) <= 26), "{drawing}");
        assert_eq!(drawing.matches("c3 ─").count(), 2);
    }
}

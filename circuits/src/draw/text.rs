//! Circuits in box-drawing characters.

use super::layout::{Column, Layout, Mark, marks};
use crate::Circuit;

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
    }
}

fn length(text: &str) -> usize {
    text.chars().count()
}

fn column_width(column: &Column) -> usize {
    marks(column).map(|(_, mark)| length(&symbol(mark))).max().unwrap_or(0) + 1
}

/// A drawing wrapped to `width` characters, with each move named above its gates.
pub fn text(circuit: &Circuit, width: usize) -> String {
    let layout = Layout::of(circuit);
    let margin = layout.wires.iter().map(|wire| length(wire)).max().unwrap_or(0) + 1;
    let lines = layout.lines(width.saturating_sub(margin + 2).max(10), column_width, |caption| {
        length(caption) + 2
    });
    let mut pages = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        // Row 0 holds the captions; wires and the gaps between them alternate below it.
        let full = line.iter().map(|segment| segment.width).sum::<usize>() + 1;
        let mut grid: Vec<Vec<char>> =
            (0..2 * layout.wires.len()).map(|row| vec![[' ', '─'][row % 2]; full]).collect();
        let mut put = |row: usize, start: usize, text: &str| {
            for (cell, c) in grid[row][start..].iter_mut().zip(text.chars()) {
                *cell = c;
            }
        };
        let mut start = 1;
        for segment in line {
            put(0, start, segment.caption);
            let mut left = start;
            for &(column, width) in &segment.columns {
                let middle = left + (width - 2) / 2;
                for item in column {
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
            format!("{name:margin$}{}{end}", cells.iter().collect::<String>()).trim_end().to_owned()
                + "\n"
        });
        pages.push(rows.collect::<String>().trim_start_matches('\n').to_owned());
    }
    pages.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Applied, Kind};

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
b4 ─────┤√iSWAP├─●───────┤M→c0 b4├─
           │     │
c3 ─┤X├────┼─────⊕───────┤M→c1 c3├─
           │
d4 ─────┤√iSWAP├─────────┤M→c2 d4├─
";
        assert_eq!(text(&sample(), 80), drawing);
    }

    #[test]
    fn long_circuits_wrap() {
        let drawing = text(&sample(), 26);
        assert!(drawing.lines().all(|line| length(line) <= 26), "{drawing}");
        assert_eq!(drawing.matches("c3 ─").count(), 2);
    }
}

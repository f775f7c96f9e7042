//! Circuits for LaTeX's quantikz package.

use super::{
    Drawing,
    layout::{Column, Layout, Mark, Segment, marks},
};
use crate::InvalidCircuit;

/// Text for LaTeX's text mode.
pub fn escaped(text: &str) -> String {
    let special = |c: char| match c {
        '\\' => r"\textbackslash{}".to_owned(),
        '^' | '~' => format!(r"\{c}{{}}"),
        '{' | '}' | '$' | '&' | '#' | '_' | '%' => format!(r"\{c}"),
        '<' | '>' | '|' => format!("${c}$"),
        '√' => r"$\surd$".to_owned(),
        '†' => r"$^\dagger$".to_owned(),
        'π' => r"$\pi$".to_owned(),
        '⟩' => r"$\rangle$".to_owned(),
        '…' => r"\ldots{}".to_owned(),
        c => c.to_string(),
    };
    text.chars().map(special).collect()
}

/// A column's cells, from the top wire down.
fn cells(column: &Column, wires: usize) -> Vec<String> {
    let mut cells = vec![r"\qw".to_owned(); wires];
    for (row, mark) in marks(column) {
        cells[*row] = match mark {
            Mark::Gate(name, angles) if angles.is_empty() => {
                format!(r"\gate{{\mbox{{{}}}}}", escaped(name))
            }
            Mark::Gate(name, angles) => {
                format!(r"\gate{{\mbox{{{}({})}}}}", escaped(name), escaped(angles))
            }
            Mark::Measure(bit) => format!(r"\meter{{\mbox{{\scriptsize {}}}}}", escaped(bit)),
            Mark::Control(true) => r"\control{}".to_owned(),
            Mark::Control(false) => r"\ocontrol{}".to_owned(),
            Mark::Flip => r"\targ{}".to_owned(),
            Mark::Swap => r"\targX{}".to_owned(),
            Mark::Fence => r"\qw".to_owned(),
            Mark::State(_) => String::new(),
        };
    }
    for (item, text) in column.iter().filter_map(|item| Some((item, item.state()?))) {
        cells[item.rows().start] =
            format!(r"\gate[{}]{{\mbox{{{}}}}}", item.rows().len(), escaped(text));
    }
    for item in column.iter().filter(|item| item.is_joined()) {
        for pair in item.marks.windows(2) {
            cells[pair[0].0] += &format!(r"\vqw{{{}}}", pair[1].0 - pair[0].0);
        }
    }
    if marks(column).any(|(_, mark)| *mark == Mark::Fence) {
        cells[0] += r"\slice{}";
    }
    cells
}

fn environment(wires: &[String], line: &[Segment]) -> String {
    let mut rows: Vec<Vec<String>> =
        wires.iter().map(|wire| vec![format!(r"\lstick{{{}}}", escaped(wire))]).collect();
    for segment in line {
        for (index, (column, _)) in segment.columns.iter().enumerate() {
            let mut cells = cells(column, wires.len());
            if index == 0 && !segment.caption.is_empty() {
                let height = wires.len();
                let steps = segment.columns.len();
                let caption = escaped(segment.caption);
                cells[0] += &format!(
                    r"\gategroup[wires={height},steps={steps},style={{dotted,rounded corners,inner xsep=0pt}}]{{\scriptsize {caption}}}"
                );
            }
            for (row, cell) in rows.iter_mut().zip(cells) {
                row.push(cell);
            }
        }
    }
    let rows: Vec<String> = rows.iter().map(|row| row.join(" & ") + r" & \qw").collect();
    format!("\\begin{{quantikz}}\n{}\n\\end{{quantikz}}\n", rows.join(" \\\\\n"))
}

/// `quantikz` environments for some circuits, each wrapped to the width of a page.
pub fn latex<'a>(
    circuits: impl IntoIterator<Item = impl Into<Drawing<'a>>>,
) -> Result<String, InvalidCircuit> {
    let column_width = |column: &Column| {
        let label = |mark: &Mark| match mark {
            Mark::Gate(name, angles) => name.chars().count() + angles.chars().count(),
            Mark::State(text) => text.len(),
            _ => 0,
        };
        marks(column).map(|(_, mark)| label(mark)).max().unwrap_or(0) + 4
    };
    let mut parts = vec!["% Needs \\usepackage{tikz} and \\usetikzlibrary{quantikz}.\n".to_owned()];
    for circuit in circuits {
        let layout = Layout::of(circuit)?;
        parts.push(format!("% {}\n", layout.title));
        parts.extend(
            layout
                .lines(60, column_width, |_| 0)
                .iter()
                .map(|line| environment(&layout.wires, line)),
        );
        if !layout.notes.is_empty() {
            let notes = Vec::from_iter(layout.notes.iter().map(|note| escaped(note)));
            parts.push(format!("{{\\small\\noindent {}\\par}}\n", notes.join(" \\newline\n")));
        }
    }
    Ok(parts.join("\n"))
}

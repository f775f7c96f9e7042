//! The board as SVG, for handouts and reports.

use ketboard_support::{format::short_percent, text::markup};

use super::Marks;
use crate::{Board, CellLayout, Piece, Side};

const SQUARE: usize = 48;
const MARGIN: usize = 20;
/// Of a named cell, which has its name above its pieces.
const CELL: usize = 72;
const NAME_LETTERS: usize = 11;

fn document(width: usize, height: usize, body: &str) -> String {
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The board" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" text-anchor="middle">
{body}
</svg>
"#
    )
}

/// The colour of a square on which these pieces may stand, if any of them is uncertain.
fn tint(pieces: &[&Piece]) -> Option<String> {
    let uncertain = pieces.iter().filter(|piece| piece.quantum);
    let heat = uncertain.map(|piece| piece.chance).sum::<f64>().min(1.0).sqrt();
    pieces.first()?.quantum.then(|| format!("hsl(252,55%,{:.0}%)", 96.0 - 30.0 * heat))
}

/// Some pieces on the square with this corner.
fn occupants(pieces: &[&Piece], x: usize, y: usize) -> String {
    let spots: &[_] = match pieces.len() {
        1 => &[(0.5, 0.5, 1.0)],
        2 => &[(0.3, 0.3, 0.62), (0.7, 0.7, 0.62)],
        _ => &[(0.25, 0.25, 0.55), (0.75, 0.75, 0.55), (0.75, 0.25, 0.55), (0.25, 0.75, 0.55)],
    };
    let mut drawn = String::new();
    for (piece, (across, down, scale)) in pieces.iter().zip(spots) {
        let [x, y] =
            [(x, across), (y, down)].map(|(edge, share)| edge as f64 + share * SQUARE as f64);
        drawn += &format!(
            r#"<g transform="translate({x:.1} {y:.1}) scale({scale})">{}</g>"#,
            piece.svg()
        );
    }
    drawn
}

impl Board {
    /// The board as an SVG image, with each uncertain piece's chance.
    pub fn svg(&self) -> String {
        self.marked_svg(&Marks::default())
    }

    /// The same, with marks on top.
    pub fn marked_svg(&self, marks: &Marks) -> String {
        match &self.layout {
            Some(layout) => self.cells(layout, marks),
            None => self.chessboard(marks),
        }
    }

    fn cells(&self, CellLayout { rows, .. }: &CellLayout, marks: &Marks) -> String {
        let mut body = String::new();
        for (rank, names) in rows.iter().enumerate() {
            for (file, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
                let [x, y] = [file * CELL, rank * CELL];
                let pieces = self.at(file, rank);
                let fill = tint(&pieces).unwrap_or("#eeeadb".into());
                let is_long = name.chars().count() > NAME_LETTERS;
                let squeeze = if is_long {
                    r#" textLength="66" lengthAdjust="spacingAndGlyphs""#
                } else {
                    ""
                };
                body += &format!(
                    r##"<rect x="{x}" y="{y}" width="{CELL}" height="{CELL}" fill="{fill}" stroke="#fff" stroke-width="2"/><text x="{}" y="{}" font-size="11" fill="#1f2430"{squeeze}>{}</text>"##,
                    x + CELL / 2,
                    y + 14,
                    markup(name)
                );
                body += &occupants(&pieces, x + (CELL - SQUARE) / 2, y + 20);
            }
        }
        body += &marks.svg(self, |file, rank| {
            [file * CELL + CELL / 2, rank * CELL + 20 + SQUARE / 2].map(|own| own as f64)
        });
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        document(width * CELL, rows.len() * CELL, &body)
    }

    fn chessboard(&self, marks: &Marks) -> String {
        let side = self.size * SQUARE;
        let mut body = String::new();
        for (file, rank) in
            (0..self.size).flat_map(|file| (0..self.size).map(move |rank| (file, rank)))
        {
            let x = MARGIN + file * SQUARE;
            let y = side - (rank + 1) * SQUARE;
            let mut pieces = self.at(file, rank);
            let fill = tint(&pieces).unwrap_or(["#8fa987", "#eeeadb"][(file + rank) % 2].into());
            // A cloud's faint squares show only as their tint.
            pieces.retain(|piece| piece.name.is_none() || piece.chance >= 0.04);
            body += &format!(
                r#"<rect x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}" fill="{fill}"/>"#
            );
            body += &occupants(&pieces, x, y);
        }
        for line in 0..self.size {
            let middle = line * SQUARE + SQUARE / 2;
            body += &format!(
                r##"<text x="{}" y="{}" fill="#666">{}</text>"##,
                MARGIN + middle,
                side + 15,
                Self::file_name(line)
            );
            body += &format!(
                r##"<text x="9" y="{}" fill="#666">{}</text>"##,
                side - middle + 4,
                line + 1
            );
        }
        body += &marks.svg(self, |file, rank| {
            [MARGIN + file * SQUARE + SQUARE / 2, side - rank * SQUARE - SQUARE / 2]
                .map(|own| own as f64)
        });
        document(side + MARGIN, side + MARGIN, &body)
    }
}

impl Piece {
    /// Drawn about the origin. A quantum one is in a ring, filled round as far as its chance.
    fn svg(&self) -> String {
        let own = if self.side == Side::White { "#ffffff" } else { "#1f2430" };
        let figure = |y: isize, size: usize, glyph: &str| {
            format!(
                r##"<text y="{y}" font-size="{size}" fill="{own}" stroke="#1f2430" stroke-width="1.6" paint-order="stroke">{}</text>"##,
                markup(glyph)
            )
        };
        // The selector keeps a pawn from being drawn as an emoji.
        let glyph =
            if self.glyph == '●' { String::new() } else { format!("{}\u{fe0e}", self.glyph) };
        match (self.quantum, self.glyph) {
            (false, '●') => {
                return format!(r##"<circle r="19" fill="{own}" stroke="#1f2430"/>"##);
            }
            (false, _) => return figure(15, 44, &glyph),
            _ => {}
        }
        let ring = format!(r#"<circle r="20" fill="none" stroke="{own}" stroke-width="4""#);
        let round = 40.0 * std::f64::consts::PI;
        let arc = format!(
            r#"{ring} opacity="0.25"/>{ring} stroke-dasharray="{:.1} {round:.1}" transform="rotate(-90)"/>"#,
            self.chance * round
        );
        let label = self.mark.clone().unwrap_or(short_percent(self.chance));
        let low = if glyph.is_empty() { 4 } else { 14 };
        arc + &figure(3, 23, &glyph)
            + &format!(
                r##"<text y="{low}" font-size="10" font-weight="bold" fill="#1f2430">{}</text>"##,
                markup(&label)
            )
    }
}

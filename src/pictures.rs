//! The board as SVG, for handouts and reports.

use std::collections::BTreeMap;

use ketboard_circuits::text::markup;

use crate::{
    format::short_percent,
    games::{Board, Piece, Side},
};

const SQUARE: usize = 48;
const MARGIN: usize = 20;

impl Board {
    /// The same board with other chances on some squares, such as measured ones.
    pub(crate) fn with_chances(&self, chances: &BTreeMap<String, f64>) -> Self {
        let changed = |piece: &Piece| {
            chances.get(&piece.square()).map_or(piece.clone(), |&chance| Piece {
                chance,
                quantum: true,
                ..piece.clone()
            })
        };
        Self {
            size: self.size,
            pieces: self.pieces.iter().map(changed).collect(),
            notes: Vec::new(),
        }
    }

    pub(crate) fn svg(&self) -> String {
        let (side, mut body) = (self.size * SQUARE, String::new());
        for (file, rank) in
            (0..self.size).flat_map(|file| (0..self.size).map(move |rank| (file, rank)))
        {
            let (x, y, piece) =
                (MARGIN + file * SQUARE, side - (rank + 1) * SQUARE, self.at(file, rank));
            let fill = match piece {
                Some(piece) if piece.quantum => "#a99be0",
                _ => ["#8fa987", "#eeeadb"][(file + rank) % 2],
            };
            body += &format!(
                r#"<rect x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}" fill="{fill}"/>"#
            );
            body.extend(piece.map(|piece| piece.svg(x + SQUARE / 2, y + SQUARE / 2)));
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
        let full = side + MARGIN;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="The board" width="{full}" height="{full}" viewBox="0 0 {full} {full}" font-family="sans-serif" font-size="12" text-anchor="middle">
{body}
</svg>
"#
        )
    }
}

impl Piece {
    /// A disc. A quantum one is a ring, filled round as far as its chance.
    fn svg(&self, x: usize, y: usize) -> String {
        let (own, other) =
            if self.side == Side::White { ("#ffffff", "#1f2430") } else { ("#1f2430", "#ffffff") };
        let text = |dy: isize, size: usize, ink: &str, text: &str| {
            format!(
                r#"<text x="{x}" y="{}" font-size="{size}" font-weight="bold" fill="{ink}">{}</text>"#,
                y.saturating_add_signed(dy),
                markup(text)
            )
        };
        let glyph = if self.glyph == '●' { String::new() } else { self.glyph.to_string() };
        if !self.quantum {
            return format!(
                r##"<circle cx="{x}" cy="{y}" r="18" fill="{own}" stroke="#1f2430"/>"##
            ) + &text(7, 22, other, &glyph);
        }
        let ring = format!(
            r#"<circle cx="{x}" cy="{y}" r="19" fill="none" stroke="{own}" stroke-width="5""#
        );
        let round = 38.0 * std::f64::consts::PI;
        let arc = format!(
            r#"{ring} opacity="0.25"/>{ring} stroke-dasharray="{:.1} {round:.1}" transform="rotate(-90 {x} {y})"/>"#,
            self.chance * round
        );
        arc + &text(-3, 13, own, &glyph)
            + &text(
                if glyph.is_empty() { 4 } else { 9 },
                11,
                "#1f2430",
                &short_percent(self.chance),
            )
    }
}

//! The board as SVG, for handouts and reports.

use ketboard_support::{format::short_percent, text::markup};

use crate::{Board, Piece, Side};

const SQUARE: usize = 48;
const MARGIN: usize = 20;

impl Board {
    /// The board as an SVG image, with each uncertain piece's chance.
    pub fn svg(&self) -> String {
        let side = self.size * SQUARE;
        let mut body = String::new();
        for (file, rank) in
            (0..self.size).flat_map(|file| (0..self.size).map(move |rank| (file, rank)))
        {
            let x = MARGIN + file * SQUARE;
            let y = side - (rank + 1) * SQUARE;
            let mut pieces = self.at(file, rank);
            let heat = pieces
                .iter()
                .filter(|piece| piece.quantum)
                .map(|piece| piece.chance)
                .sum::<f64>()
                .min(1.0)
                .sqrt();
            let fill = match pieces.first() {
                Some(piece) if piece.quantum => format!("hsl(252,55%,{:.0}%)", 96.0 - 30.0 * heat),
                _ => ["#8fa987", "#eeeadb"][(file + rank) % 2].into(),
            };
            // A cloud's faint squares show only as their tint.
            pieces.retain(|piece| piece.name.is_none() || piece.chance >= 0.04);
            body += &format!(
                r#"<rect x="{x}" y="{y}" width="{SQUARE}" height="{SQUARE}" fill="{fill}"/>"#
            );
            let spots: &[_] = match pieces.len() {
                1 => &[(0.5, 0.5, 1.0)],
                2 => &[(0.3, 0.3, 0.62), (0.7, 0.7, 0.62)],
                _ => &[
                    (0.25, 0.25, 0.55),
                    (0.75, 0.75, 0.55),
                    (0.75, 0.25, 0.55),
                    (0.25, 0.75, 0.55),
                ],
            };
            for (piece, (across, down, scale)) in pieces.into_iter().zip(spots) {
                let [x, y] = [(x, across), (y, down)]
                    .map(|(edge, share)| edge as f64 + share * SQUARE as f64);
                body += &format!(
                    r#"<g transform="translate({x:.1} {y:.1}) scale({scale})">{}</g>"#,
                    piece.svg()
                );
            }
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

//! A small SVG plot: axes, and marks placed by their values. All text passes through `markup`.

use ketboard_support::text::markup;
use maud::Render;

pub const INK: &str = "#1f2430";
pub const GREY: &str = "#6b7280";
pub const INVALID: &str = "#c62f2f";

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub fn colour(series: usize) -> &'static str {
    const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#8c6d31"];
    COLOURS[series % COLOURS.len()]
}

/// Each series has a shape as well as a colour.
pub fn marker(series: usize, x: f64, y: f64) -> String {
    const SHAPES: [&str; 4] = [
        "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
        "m-4-4h8v8h-8z",
        "m0-5.5l5 9h-10z",
        "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
    ];
    format!(
        r##"<path d="M{x:.1} {y:.1}{}" fill="{}" stroke="#fff" stroke-width="0.8"/>"##,
        SHAPES[series % SHAPES.len()],
        colour(series)
    )
}

pub fn label(x: f64, y: f64, attributes: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{}</text>"#, markup(text))
}

/// A whole picture, whose text has been escaped.
pub struct Svg {
    width: f64,
    height: f64,
    source: String,
}

impl Render for Svg {
    fn render_to(&self, page: &mut String) {
        page.push_str(&self.source);
    }
}

/// A plot, and what it shows.
pub struct Captioned {
    pub caption: String,
    pub svg: Svg,
}

pub fn document(width: f64, height: f64, description: &str, body: &str) -> Svg {
    let width = width.round_ties_even();
    let height = height.round_ties_even();
    let source = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{}" width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}" font-family="sans-serif" font-size="12" fill="{INK}">{body}</svg>"#,
        markup(description)
    );
    Svg { width, height, source }
}

/// Round values from 0 to the first that reaches `largest`.
pub fn ticks(largest: f64, least_step: f64) -> Vec<f64> {
    let rough = (largest.min(1e12) / 6.0).max(least_step);
    let unit = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .into_iter()
        .map(|multiple| multiple * unit)
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * unit);
    (0..=((largest.min(1e12) / step - 1e-9).ceil() as usize).max(1))
        .map(|index| (index as f64 * step * 1e9).round() / 1e9)
        .collect()
}

pub struct Plot {
    size: [f64; 2],
    /// The room under the x axis.
    bottom: f64,
    x: [f64; 2],
    y: [f64; 2],
    body: String,
}

const LEFT: f64 = 58.0;

impl Plot {
    /// Empty axes, with x over a range and y from 0 to at least `largest`.
    pub fn new(size: [f64; 2], bottom: f64, x: [f64; 2], largest: f64, y_title: &str) -> Self {
        Self::spanning(size, bottom, x, [0.0, largest], y_title)
    }

    /// [`Plot::new`], with y from at most `least`, which is not above 0.
    pub fn spanning(
        size: [f64; 2],
        bottom: f64,
        x: [f64; 2],
        [least, largest]: [f64; 2],
        y_title: &str,
    ) -> Self {
        let mut ticks = ticks(largest, 1e-4);
        while ticks[0] > least && ticks.len() < 40 {
            ticks.insert(0, 2.0 * ticks[0] - ticks[1]);
        }
        let mut plot =
            Self { size, bottom, x, y: [ticks[0], ticks[ticks.len() - 1]], body: String::new() };
        for tick in ticks {
            plot.line(
                &[[x[0], tick], [x[1], tick]],
                if tick == 0.0 { GREY } else { "#e5e7eb" },
                "",
            );
            plot.body += &label(
                LEFT - 6.0,
                plot.at([0.0, tick])[1] + 4.0,
                r#"text-anchor="end""#,
                &tick.to_string(),
            );
        }
        plot.body += &label(
            (bottom - size[1]) / 2.0,
            13.0,
            r#"text-anchor="middle" transform="rotate(-90)""#,
            y_title,
        );
        plot
    }

    fn at(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let across = (x - self.x[0]) / (self.x[1] - self.x[0]);
        let up = (y - self.y[0]) / (self.y[1] - self.y[0]);
        [
            LEFT + across * (self.size[0] - LEFT - 16.0),
            10.0 + (1.0 - up) * (self.size[1] - self.bottom - 10.0),
        ]
    }

    pub fn x_axis(&mut self, title: &str, ticks: impl IntoIterator<Item = (f64, String)>) {
        for (x, text) in ticks {
            let [x, y] = self.at([x, self.y[0]]);
            self.body += &label(x, y + 17.0, r#"text-anchor="middle""#, &text);
        }
        self.body += &label(
            (LEFT + self.size[0]) / 2.0,
            self.size[1] - 5.0,
            r#"text-anchor="middle""#,
            title,
        );
    }

    /// A label under a bar, slanted so that long ones fit.
    pub fn bar_label(&mut self, x: f64, ink: &str, text: &str) {
        let [x, y] = self.at([x, self.y[0]]);
        self.body += &label(
            x + 4.0,
            y + 12.0,
            &format!(
                r#"fill="{ink}" text-anchor="end" transform="rotate(-50 {:.1} {:.1})""#,
                x + 4.0,
                y + 12.0
            ),
            text,
        );
    }

    pub fn line(&mut self, points: &[[f64; 2]], ink: &str, attributes: &str) {
        let points: Vec<String> = points
            .iter()
            .map(|&point| self.at(point))
            .map(|[x, y]| format!("{x:.1},{y:.1}"))
            .collect();
        self.body += &format!(
            r#"<polyline points="{}" fill="none" stroke="{ink}" {attributes}/>"#,
            points.join(" ")
        );
    }

    pub fn bar(&mut self, x: f64, height: f64, attributes: &str) {
        let [left, top] = self.at([x - 0.36, height]);
        let [right, base] = self.at([x + 0.36, 0.0]);
        self.body += &format!(
            r#"<rect x="{left:.1}" y="{top:.1}" width="{:.1}" height="{:.1}" {attributes}/>"#,
            right - left,
            base - top
        );
    }

    pub fn error_bar(&mut self, x: f64, [low, high]: [f64; 2], ink: &str) {
        if high.is_nan() {
            return;
        }
        let [_, high] = self.at([x, high]);
        let [x, low] = self.at([x, low]);
        self.body += &format!(
            r#"<path d="M{:.1} {low:.1}h6m-3 0V{high:.1}m-3 0h6" fill="none" stroke="{ink}"/>"#,
            x - 3.0
        );
    }

    pub fn point(&mut self, series: usize, [x, y]: [f64; 2], interval: [f64; 2], title: &str) {
        self.error_bar(x, interval, colour(series));
        let [x, y] = self.at([x, y]);
        self.body += &format!("<g><title>{}</title>{}</g>", markup(title), marker(series, x, y));
    }

    /// Names a series, in a list at the top left.
    pub fn key(&mut self, series: usize, text: &str) {
        let y = 22.0 + 16.0 * series as f64;
        self.body += &(marker(series, LEFT + 12.0, y) + &label(LEFT + 22.0, y + 4.0, "", text));
    }

    pub fn note(&mut self, at: [f64; 2], text: &str) {
        let [x, y] = self.at(at);
        self.body += &label(x, y - 6.0, &format!(r#"text-anchor="middle" fill="{GREY}""#), text);
    }

    pub fn finish(self, description: &str) -> Svg {
        document(self.size[0], self.size[1], description, &self.body)
    }
}

/// A plot, and under it the name of each series.
pub fn with_key(plot: Svg, description: &str, names: &[String]) -> Svg {
    let mut body = plot.source;
    let mut y = plot.height;
    for (series, name) in names.iter().enumerate() {
        y += 17.0;
        body += &(marker(series, LEFT + 6.0, y - 4.0) + &label(LEFT + 18.0, y, "", name));
    }
    document(plot.width, y + 8.0, description, &body)
}

/// Each plot as a picture of its own, with a file name that is made from its caption.
pub fn files(rows: Vec<Vec<Captioned>>) -> Vec<(String, String)> {
    let file = |(number, plot): (usize, Captioned)| {
        let caption = plot.caption.to_lowercase();
        let words =
            caption.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        (format!("{number}-{:.60}.svg", Vec::from_iter(words).join("-")), sheet(&[vec![plot]]))
    };
    (1..).zip(rows.into_iter().flatten()).map(file).collect()
}

/// Rows of captioned plots as one picture, on white.
pub fn sheet(rows: &[Vec<Captioned>]) -> String {
    const CAPTION: f64 = 26.0;
    let mut body = String::from(r##"<rect width="100%" height="100%" fill="#fff"/>"##);
    let mut width = 0.0_f64;
    let mut y = 0.0;
    for row in rows {
        let mut x = 0.0;
        for Captioned { caption, svg } in row {
            body += &label(x + LEFT, y + 20.0, r#"font-size="14" font-weight="bold""#, caption);
            body += &format!(r#"<g transform="translate({x} {})">{}</g>"#, y + CAPTION, svg.source);
            x += svg.width.max(LEFT + 8.6 * caption.chars().count() as f64);
        }
        width = width.max(x);
        y += CAPTION + row.iter().map(|plot| plot.svg.height).fold(0.0, f64::max);
    }
    let captions: Vec<&str> = rows.iter().flatten().map(|plot| plot.caption.as_str()).collect();
    document(width, y, &captions.join("; "), &body).source + "\n"
}

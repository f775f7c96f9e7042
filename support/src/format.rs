//! Numbers, times and tables as people read and write them.

use std::time::Duration;

use num_complex::Complex64;
use unicode_width::UnicodeWidthStr;

/// `90s`, `10m`, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    if let Ok(seconds) = text.trim().parse()
        && let Ok(duration) = Duration::try_from_secs_f64(seconds)
    {
        return Ok(duration);
    }
    humantime::parse_duration(text).map_err(|_| "give a time such as 90s, 10m or 2h".into())
}

/// A chance in at most three digits. Nothing uncertain is rounded to 0% or 100%.
pub fn percent(chance: f64) -> String {
    match chance * 100.0 {
        share if share < 1e-10 => "0%".into(),
        share if share < 0.05 => "<0.1%".into(),
        share if (99.95..100.0 - 1e-10).contains(&share) => ">99.9%".into(),
        share => format!("{}%", format!("{share:.1}").trim_end_matches(".0")),
    }
}

/// A chance in at most four characters.
pub fn short_percent(chance: f64) -> String {
    match chance * 100.0 {
        share if (1e-10..0.5).contains(&share) => "<1%".into(),
        share if (99.5..100.0 - 1e-10).contains(&share) => ">99%".into(),
        share => format!("{share:.0}%"),
    }
}

/// A complex number to four places, without the parts that are zero.
pub fn amplitude(number: Complex64) -> String {
    let digits = |part: f64| {
        format!("{:.4}", part.abs()).trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let re = digits(number.re);
    let im = digits(number.im);
    let sign = |part: f64, plus| if part < 0.0 { "-" } else { plus };
    match (re.as_str(), im.as_str()) {
        ("0", "0") => "0".into(),
        (_, "0") => format!("{}{re}", sign(number.re, "")),
        ("0", "1") => format!("{}i", sign(number.im, "")),
        ("0", _) => format!("{}{im}i", sign(number.im, "")),
        _ => format!("{}{re}{}{im}i", sign(number.re, ""), sign(number.im, "+")),
    }
}

/// A bar that is `width` characters long at a share of 1.
pub fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * 8.0 * width as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// A table whose first row is its header.
pub type Rows = Vec<Vec<String>>;

/// Some rows under a header.
pub fn headed(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Rows {
    let header: Vec<String> = header.iter().map(|&name| name.to_owned()).collect();
    [header].into_iter().chain(rows).collect()
}

/// Lines of aligned columns. Each character of `align` is `<` or `>`, for one column.
pub fn text_table(align: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..align.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).zip(align.chars()).map(|((cell, &width), align)| {
            let padding = " ".repeat(width - cell.width());
            if align == '>' { format!("  {padding}{cell}") } else { format!("  {cell}{padding}") }
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_chances_do_not_look_impossible() {
        assert_eq!(
            [0.0, 1e-6, 0.125, 0.5, 0.99999, 1.0].map(percent),
            ["0%", "<0.1%", "12.5%", "50%", ">99.9%", "100%"]
        );
        assert_eq!(
            [0.0, 1e-6, 0.5, 0.999, 1.0].map(short_percent),
            ["0%", "<1%", "50%", ">99%", "100%"]
        );
    }

    #[test]
    fn columns_line_up_under_wide_and_combining_characters() {
        let rows = ["量子", "e\u{301}"].map(|name| vec![name.to_owned(), "1".to_owned()]);
        assert_eq!(text_table("<>", rows), "  量子  1\n  e\u{301}     1\n");
    }

    #[test]
    fn amplitudes_drop_what_is_zero() {
        let texts = [(0.5, -0.5), (-1e-17, 1.0), (-1.0, 0.0), (0.0, -0.25)]
            .map(|(re, im)| amplitude(Complex64::new(re, im)));
        assert_eq!(texts, ["0.5-0.5i", "i", "-1", "-0.25i"]);
    }
}

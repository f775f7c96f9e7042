//! Amplitudes as a textbook writes them, such as i/√2.

use num_complex::Complex64;

use crate::format::amplitude;

/// A number (a + bi)/(whole·√root), all in small whole numbers.
struct Surd {
    parts: [i64; 2],
    whole: u32,
    root: u32,
}

impl Surd {
    fn of(number: Complex64) -> Option<Self> {
        (1..=4096_u32).find_map(|square| {
            let scaled = number * f64::from(square).sqrt();
            let parts = [scaled.re, scaled.im];
            let is_small_whole =
                |part: &f64| (part - part.round()).abs() < 1e-9 && part.abs() < 16.5;
            parts.iter().all(is_small_whole).then(|| {
                let whole =
                    (1..=square.isqrt()).rfind(|whole| square % (whole * whole) == 0).unwrap_or(1);
                Self {
                    parts: parts.map(|part| part.round() as i64),
                    whole,
                    root: square / (whole * whole),
                }
            })
        })
    }

    /// Its sign, what is above the line, and whether that is a sum.
    fn top(&self) -> (&'static str, String, bool) {
        let [re, im] = self.parts;
        let sign = if re < 0 || re == 0 && im < 0 { -1 } else { 1 };
        let top = amplitude(Complex64::new((re * sign) as f64, (im * sign) as f64));
        let top = top.replace("+1i", "+i").replace("-1i", "-i");
        (if sign < 0 { "-" } else { "" }, top, re != 0 && im != 0)
    }

    /// What is below the line, with a root as `root` writes it.
    fn bottom(&self, root: impl Fn(u32) -> String) -> String {
        let whole = if self.whole > 1 { self.whole.to_string() } else { String::new() };
        whole + &if self.root > 1 { root(self.root) } else { String::new() }
    }
}

/// A sum in brackets, so that it can stand before a ket.
fn decimals(number: Complex64) -> String {
    let text = amplitude(number);
    if text[1..].contains(['+', '-']) { format!("({text})") } else { text }
}

/// An exact form if it has a simple one, or else four decimals.
pub fn text(number: Complex64) -> String {
    let Some(surd) = Surd::of(number) else { return decimals(number) };
    let (sign, top, is_sum) = surd.top();
    let top = if is_sum { format!("({top})") } else { top };
    match surd.bottom(|root| format!("√{root}")) {
        bottom if bottom.is_empty() => format!("{sign}{top}"),
        bottom if surd.whole > 1 && surd.root > 1 => format!("{sign}{top}/({bottom})"),
        bottom => format!("{sign}{top}/{bottom}"),
    }
}

/// The same for LaTeX's maths mode.
pub fn latex(number: Complex64) -> String {
    let Some(surd) = Surd::of(number) else { return decimals(number) };
    let (sign, top, _) = surd.top();
    match surd.bottom(|root| format!(r"\sqrt{{{root}}}")) {
        bottom if bottom.is_empty() => text(number),
        bottom => format!(r"{sign}\frac{{{top}}}{{{bottom}}}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_amplitudes_are_exact() {
        let half = 0.5_f64.sqrt();
        for (re, im, plain, tex) in [
            (0.0, half, "i/√2", r"\frac{i}{\sqrt{2}}"),
            (-0.5, 0.5, "-(1-i)/2", r"-\frac{1-i}{2}"),
            (0.0, -half / 2.0, "-i/(2√2)", r"-\frac{i}{2\sqrt{2}}"),
            ((2.0_f64 / 3.0).sqrt(), 0.0, "2/√6", r"\frac{2}{\sqrt{6}}"),
            (-1.0, 1e-17, "-1", "-1"),
            (0.0, 0.0, "0", "0"),
            (0.3_f64.cos(), -0.3_f64.sin(), "(0.9553-0.2955i)", "(0.9553-0.2955i)"),
        ] {
            let number = Complex64::new(re, im);
            assert_eq!((text(number).as_str(), latex(number).as_str()), (plain, tex));
        }
    }
}

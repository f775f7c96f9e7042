//! TeX as MathML, which browsers set by themselves.

use std::thread;

use ketboard_support::text::plain;
use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

const MOST_BYTES: usize = 1000;
/// The converter recurses, at worst for each byte, and a stack overflow cannot be caught.
const STACK_BYTES: usize = MOST_BYTES << 17;
const ELEMENTS: &str = "math mi mn mo mtext mspace mrow mfrac msqrt mroot msub msup msubsup munder \
    mover munderover mmultiscripts mprescripts mtable mtr mtd mpadded mphantom mstyle menclose span";
const ATTRIBUTES: &str = "display displaystyle scriptlevel mathvariant lspace rspace stretchy form \
    symmetric largeop movablelimits minsize maxsize accent accentunder linethickness width height \
    depth voffset columnspan notation class style";

pub fn mathml(tex: &str, display: MathDisplay) -> Result<String, String> {
    if tex.len() > MOST_BYTES {
        return Err(format!("it is over {MOST_BYTES} bytes long"));
    }
    thread::scope(|scope| {
        let roomy = thread::Builder::new().stack_size(STACK_BYTES);
        let thread = roomy
            .spawn_scoped(scope, || convert(tex, display))
            .map_err(|error| error.to_string())?;
        thread.join().unwrap_or(Err("the converter failed".into()))
    })
}

fn convert(tex: &str, display: MathDisplay) -> Result<String, String> {
    let converter = LatexToMathML::new(MathCoreConfig::default()).map_err(|_| String::new())?;
    let converted = converter.convert_with_local_state(tex, display);
    let markup = converted.map_err(|error| plain(&error.to_string()))?.mathml;
    // The converter copies some arguments as they are, such as that of `\operatorname`.
    if markup.split('<').skip(1).all(opens_with_plain_tag) {
        Ok(markup)
    } else {
        Err("it would put HTML in the page".into())
    }
}

/// Whether what follows a `<` is a tag that can run nothing and load nothing.
fn opens_with_plain_tag(text: &str) -> bool {
    let is_among = |name: &str, names: &str| names.split_whitespace().any(|own| own == name);
    let Some((tag, _)) = text.split_once('>') else { return false };
    let tag = tag.trim_matches('/');
    let (name, mut rest) = tag.split_once(' ').unwrap_or((tag, ""));
    while let Some((attribute, more)) = rest.split_once("=\"") {
        let Some((value, more)) = more.split_once('"') else { return false };
        if !is_among(attribute.trim(), ATTRIBUTES) || value.contains(['(', '\\', '&']) {
            return false;
        }
        rest = more;
    }
    is_among(name, ELEMENTS) && rest.trim().is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_courses_maths_is_set_and_no_other_markup_gets_through() {
        for tex in [
            r"\begin{pmatrix} 1 & 0 \\ 0 & e^{i\phi} \end{pmatrix} \otimes \hat{H}^\dagger",
            r"\langle\psi|\phi\rangle \le 1 < \left|\frac{a}{b}\right|^2 \quad \text{if } x > 0",
            r"\begin{aligned} S &= -\sum_i p_i \log_2 p_i \\ &\approx \sqrt[3]{2}\,\mathrm{bits} \end{aligned}",
            r"\operatorname{Tr}\rho = \begin{cases} \mathbb{1} & \bra{0} \\ \tfrac12 & \overline{z} \end{cases}",
            r"\braket{0|1} \color{red}\underbrace{\big(a\big)}_{n} \mathbf{v} \binom{n}{k}",
        ] {
            assert!(
                mathml(tex, MathDisplay::Block).is_ok(),
                "{tex}: {:?}",
                mathml(tex, MathDisplay::Block)
            );
        }
        assert!(mathml(r"\operatorname{<img/src=x>}", MathDisplay::Inline).is_err());
        for tag in
            ["mi onclick=\"f\">", "mi onclick=f>", "mi style=\"background:url(x)\">", "!--", "a>"]
        {
            assert!(!opens_with_plain_tag(tag), "{tag}");
        }
    }
}

//! Ekert's Bell test (CHSH), without an eavesdropper and then with one:
//! `cargo run --example bell_test [BACKEND]`.
#![expect(clippy::print_stdout, reason = "an example reports what it does")]

mod lab;

fn main() -> Result<(), ketboard::Error> {
    let mut backend = lab::backend()?;
    for eavesdropper in ["off", "on"] {
        // At 45 degrees, Bob's axes lie midway between Alice's, and S is greatest.
        let controls = [("eavesdropper", eavesdropper), ("angle", "45"), ("shots", "1000")];
        println!("{}", ketboard::run_protocol("chsh", controls, &mut *backend, 1)?);
    }
    Ok(())
}

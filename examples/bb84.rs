//! BB84, without an eavesdropper and then with one: `cargo run --example bb84 [BACKEND]`.
#![expect(clippy::print_stdout, reason = "an example reports what it does")]

mod lab;

fn main() -> Result<(), ketboard::Error> {
    let mut backend = lab::backend()?;
    for eavesdropper in ["off", "on"] {
        let controls = [("eavesdropper", eavesdropper), ("shots", "2000")];
        println!("{}", ketboard::run_protocol("bb84", controls, &mut *backend, 1)?);
    }
    Ok(())
}

//! From three moves to a circuit, in each mode and for a real processor.
#![expect(clippy::print_stdout, reason = "an example reports what it does")]

use ketboard::{Device, Mode, Session, qasm};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut game = Session::new("checkers", [("level", 3)])?;
    for text in ["c3^b4d4", "h6-g5", "b4d4^c5"] {
        game.play(text)?;
    }
    let fez = Device::built_in("ibm_fez");
    for (mode, device) in
        [(Mode::Literal, None), (Mode::Faithful, None), (Mode::Faithful, fez.as_deref())]
    {
        game = game.with_mode(mode);
        for readout in game.circuits(device)? {
            println!("{}", qasm::write(readout.circuit(), qasm::Version::Three)?);
        }
    }
    Ok(())
}

//! What the two protocols' examples share: a backend from the command line.

use std::io;

use ketboard::{Backend, BackendError, Terms, User};

/// The backend that the first argument names, or else `sim`.
pub fn backend() -> Result<Box<dyn Backend>, BackendError> {
    let name = std::env::args().nth(1).unwrap_or("sim".into());
    ketboard::open_backend(&name, &Terms::of(Asked))
}

/// Is asked before anything is bought.
struct Asked;

impl User for Asked {
    fn agree(&self, quote: &[(&str, String)]) -> Result<(), BackendError> {
        for (name, value) in quote {
            println!("{name}: {value}");
        }
        println!("This may cost money. Type yes to send both jobs.");
        match io::stdin().lines().next() {
            Some(Ok(line)) if line.trim() == "yes" => Ok(()),
            _ => Err(BackendError::Declined("nothing was sent".into())),
        }
    }
}

//! The `ketboard` command.

fn main() -> std::process::ExitCode {
    ketboard::command_line(&[])
}

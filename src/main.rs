//! The `ketboard` command.

fn main() -> std::process::ExitCode {
    ketboard::run_command_line(std::env::args_os()).into()
}

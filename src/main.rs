//! The `labelprune` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    labelprune::cli::main(std::env::args_os()).into()
}

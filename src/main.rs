//! The `labelprune` command.

use labelprune_system::allocator::{self, Allocator};

#[global_allocator]
static ALLOCATOR: Allocator = allocator::ALLOCATOR;

fn main() -> std::process::ExitCode {
    labelprune::cli::main(std::env::args_os()).into()
}

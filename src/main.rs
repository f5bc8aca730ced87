//! The `labelprune` command.

use labelprune_system::allocator::Guarded;
use mimalloc::MiMalloc;

#[global_allocator]
static ALLOCATOR: Guarded<MiMalloc> = Guarded(MiMalloc);

fn main() -> std::process::ExitCode {
    labelprune::cli::main(std::env::args_os()).into()
}

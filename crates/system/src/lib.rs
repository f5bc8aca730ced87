//! What labelprune asks of the operating system: how much memory it may have, and files that leave
//! nothing behind.

pub mod allocator;
mod gauge;
pub mod memory;
mod pending;
#[cfg(target_os = "linux")]
mod remapping;
#[cfg(target_os = "linux")]
mod trimming;
mod unnamed;

pub use pending::{PendingFile, remove_unfinished};

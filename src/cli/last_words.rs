//! Ends the process with a plain message where the work cannot return an error.

use super::console::tell;
use super::{FAILURE, STOPPED};
use labelprune_system::allocator;
use labelprune_system::memory::{Lookout, Shortage};
use std::fmt::Arguments;
use std::io::IsTerminal;

/// It allocates nothing.
fn end(status: u8, message: Arguments) -> ! {
    // Any other thread that comes here waits, so that there is one message.
    let stderr = std::io::stderr().lock();
    labelprune_system::remove_unfinished();
    let after_progress = if stderr.is_terminal() { "\n" } else { "" };
    tell(format_args!("{after_progress}{message}\n"));
    std::process::exit(status.into())
}

pub(super) fn stopped() {
    end(STOPPED, format_args!("labelprune: stopped; earlier files are unchanged"))
}

fn out_of_memory(shortage: Shortage) -> ! {
    end(FAILURE, format_args!("error: {shortage}"))
}

pub(super) fn handle_failed_allocations() {
    allocator::on_failure(|bytes| out_of_memory(Shortage::Refused(bytes)));
}

/// Ends the process just before the system would, which gives no reason.
pub(super) fn watch_memory() -> std::io::Result<()> {
    let watch = || {
        let mut lookout = Lookout::default();
        loop {
            std::thread::sleep(lookout.pause());
            if let Err(shortage) = lookout.check() {
                out_of_memory(shortage);
            }
        }
    };
    std::thread::Builder::new().name("memory".into()).spawn(watch).map(drop)
}

/// The only file that is mapped is the model, and reading past its end raises SIGBUS.
#[cfg(unix)]
pub(super) fn handle_lost_mapping() {
    extern "C" fn report(_signal: libc::c_int) {
        const MESSAGE: &str = "error: the model's file was overwritten or became unreadable while in use; \
            run again, and replace a model by renaming a new file over it\n";
        static IS_REPORTED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
        while IS_REPORTED.swap(true, std::sync::atomic::Ordering::Relaxed) {
            std::hint::spin_loop();
        }
        // SAFETY: a signal handler may make both calls, and the length is the message's own.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(FAILURE.into());
        }
    }
    // SAFETY: the handler takes no lock, allocates nothing and never returns.
    unsafe { libc::signal(libc::SIGBUS, report as *const () as libc::sighandler_t) };
}

/// Windows lets nobody shorten a mapped file.
#[cfg(not(unix))]
pub(super) fn handle_lost_mapping() {}

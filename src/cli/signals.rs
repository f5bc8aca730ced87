//! Handles the signals that ask the process to stop.
//!
//! A signal that the parent left ignored stays ignored: `nohup` does that to SIGHUP, and a script to the
//! SIGINT of its background jobs.

use std::io;

#[derive(Clone, Copy)]
pub(super) enum Signal {
    Interrupt,
    Terminate,
    HangUp,
}

#[cfg(unix)]
impl Signal {
    fn number(self) -> libc::c_int {
        match self {
            Self::Interrupt => libc::SIGINT,
            Self::Terminate => libc::SIGTERM,
            Self::HangUp => libc::SIGHUP,
        }
    }

    fn is_ignored(self) -> bool {
        // SAFETY: `sigaction` is a plain C struct, for which all zeros is a value.
        let mut current: libc::sigaction = unsafe { std::mem::zeroed() };
        // SAFETY: with no new action the call changes nothing, and only fills `current`.
        let status = unsafe { libc::sigaction(self.number(), std::ptr::null(), &mut current) };
        status == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Calls `action` on a thread of its own whenever one of these signals comes.
#[cfg(unix)]
pub(super) fn handle(signals: &[Signal], action: impl Fn() + Send + 'static) -> io::Result<()> {
    let numbers = signals.iter().filter(|signal| !signal.is_ignored()).map(|signal| signal.number());
    let mut arrivals = signal_hook::iterator::Signals::new(numbers)?;
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for _ in arrivals.forever() {
            action();
        }
    })?;
    Ok(())
}

/// Calls `action` on a thread of its own at Ctrl-C, or when the console closes.
#[cfg(not(unix))]
pub(super) fn handle(_signals: &[Signal], action: impl Fn() + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(action).map_err(io::Error::other)
}

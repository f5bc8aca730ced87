//! Follows a job from the interpreter's thread, and stops it at a signal or when memory runs out.
//!
//! A failed allocation can neither return an error nor unwind. So its thread sleeps for good, the job's
//! other threads are stopped, and the caller gets an exception. That is why a job borrows nothing.

use labelprune_core::{Message, Watch};
use labelprune_system::memory::{Lookout, Shortage};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;
use std::cell::OnceCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// How often Python gets to run its signal handlers during a job.
const SIGNAL_CHECKS: Duration = Duration::from_millis(50);

thread_local! {
    /// That of the job which this thread works for.
    static FOLLOWER: OnceCell<Arc<Follower>> = const { OnceCell::new() };
}

/// What a job's threads share with its caller.
#[derive(Default)]
pub struct Follower {
    is_stopped: AtomicBool,
    /// The allocation that failed, after which the job can never end.
    refused: OnceLock<Shortage>,
    notes: Mutex<Vec<Message>>,
}

/// The allocator's handler. On a thread that works for no job, the failure takes its course.
pub fn abandon_job(bytes: usize) {
    _ = FOLLOWER.try_with(|follower| {
        let Some(follower) = follower.get() else { return };
        follower.stop();
        _ = follower.refused.set(Shortage::Refused(bytes));
        loop {
            std::thread::sleep(Duration::MAX);
        }
    });
}

impl Follower {
    /// Makes the calling thread one of its job's.
    pub fn enlist(self: &Arc<Self>) {
        FOLLOWER.with(|follower| _ = follower.set(self.clone()));
    }

    fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn take_notes(&self) -> Vec<Message> {
        self.notes.lock().map(|mut notes| std::mem::take(&mut *notes)).unwrap_or_default()
    }

    /// Waits for the job's outcome. One that is stopped is waited for too, so that its memory is free.
    pub fn wait<T>(&self, outcome: Receiver<T>) -> PyResult<T> {
        let mut lookout = Lookout::default();
        let mut verdict = Ok(());
        loop {
            let pause = if verdict.is_ok() { lookout.pause().min(SIGNAL_CHECKS) } else { SIGNAL_CHECKS };
            match outcome.recv_timeout(pause) {
                Ok(outcome) => return verdict.map(|()| outcome),
                Err(RecvTimeoutError::Disconnected) => return Err(PyRuntimeError::new_err("the job failed")),
                Err(RecvTimeoutError::Timeout) => {}
            }
            if let Some(shortage) = self.refused.get() {
                let message = format!("{shortage}. What the call held stays taken until Python ends");
                return Err(PyMemoryError::new_err(message));
            }
            verdict = verdict
                .and_then(|()| {
                    lookout.check().map_err(|shortage| PyMemoryError::new_err(shortage.to_string()))
                })
                .and_then(|()| Python::attach(|py| py.check_signals()))
                .inspect_err(|_| self.stop());
        }
    }
}

impl Watch for Follower {
    fn note(&self, note: Message) {
        if let Ok(mut notes) = self.notes.lock() {
            notes.push(note);
        }
    }

    fn advance(&self, _steps: u64) -> labelprune_core::Result<()> {
        if self.is_stopped.load(Ordering::Relaxed) { Err(labelprune_core::Error::Stopped) } else { Ok(()) }
    }
}

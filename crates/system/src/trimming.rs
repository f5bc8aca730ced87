//! Hands back to the kernel what the C library's allocator holds free.
//!
//! That allocator keeps freed blocks that lie between used ones. Large arrays cannot reuse them, so a table
//! that is gathered in pieces would take its room twice for the rest of a run.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Less is not worth the faults that come when it is used again.
pub(crate) const LEAST_IDLE: usize = 48 << 20;
/// Trimming visits every free block, so it waits for this share of the blocks to be idle.
const ONE_IN: usize = 8;

/// The bytes in use, and their most since the last trim.
#[derive(Default)]
struct Usage {
    now: AtomicUsize,
    most: AtomicUsize,
}

impl Usage {
    fn add(&self, bytes: usize) {
        self.most.fetch_max(self.now.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }

    /// Tells whether it is time to trim.
    fn remove(&self, bytes: usize) -> bool {
        let now = self.now.fetch_sub(bytes, Relaxed) - bytes;
        let most = self.most.load(Relaxed);
        most.saturating_sub(now) > LEAST_IDLE.max(most / ONE_IN)
            && self.most.compare_exchange(most, now, Relaxed, Relaxed).is_ok()
    }
}

static USAGE: Usage = Usage { now: AtomicUsize::new(0), most: AtomicUsize::new(0) };

fn counted(pointer: *mut u8, bytes: usize) -> *mut u8 {
    if !pointer.is_null() {
        USAGE.add(bytes);
    }
    pointer
}

fn freed(bytes: usize) {
    if USAGE.remove(bytes) {
        #[cfg(target_env = "gnu")]
        // SAFETY: it touches only memory that the C library holds free, under that library's locks.
        unsafe {
            libc::malloc_trim(0);
        }
    }
}

/// The C library's allocator, trimmed whenever much of it has become idle.
pub(crate) struct Trimmed;

// SAFETY: each call and its result pass unchanged to and from the system's allocator, and nothing unwinds.
unsafe impl GlobalAlloc for Trimmed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        counted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        counted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(pointer, layout) };
        freed(layout.size());
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        let moved = counted(unsafe { System.realloc(pointer, layout, size) }, size);
        if !moved.is_null() {
            freed(layout.size());
        }
        moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trim_is_due_once_much_is_idle_and_not_for_blocks_that_come_and_go() {
        let usage = Usage::default();
        usage.add(3 * LEAST_IDLE);
        for _ in 0..10 {
            assert!(!usage.remove(LEAST_IDLE / 2));
            usage.add(LEAST_IDLE / 2);
        }
        assert!(usage.remove(2 * LEAST_IDLE));
        assert!(!usage.remove(1));
    }
}

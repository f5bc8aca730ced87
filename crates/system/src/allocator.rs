//! Lets a program decide what happens when an allocation fails, where Rust would abort.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::RwLock;

/// Gets the bytes that were asked for. If it returns, the allocation fails as usual.
pub type Handler = fn(usize);

static HANDLER: RwLock<Handler> = RwLock::new(|_| ());

/// Has `handler` called, on the thread in question, whenever a [`Guarded`] allocator fails. It should
/// not allocate.
pub fn on_failure(handler: Handler) {
    if let Ok(mut current) = HANDLER.write() {
        *current = handler;
    }
}

/// A panic cannot leave a function of this ABI, as it must not leave an allocator.
#[cold]
extern "C" fn fail(bytes: usize) {
    let Ok(handler) = HANDLER.read().map(|handler| *handler) else { return };
    handler(bytes);
}

#[inline(always)]
fn checked(pointer: *mut u8, bytes: usize) -> *mut u8 {
    if pointer.is_null() {
        fail(bytes);
    }
    pointer
}

#[cfg(target_os = "linux")]
use {crate::remapping::Remapping, mimalloc::MiMalloc};

/// The allocator for labelprune's programs.
#[cfg(target_os = "linux")]
pub type Allocator = Guarded<Remapping<MiMalloc>>;
/// Its one value.
#[cfg(target_os = "linux")]
pub const ALLOCATOR: Allocator = Guarded(Remapping(MiMalloc));

/// The allocator for labelprune's programs.
#[cfg(not(target_os = "linux"))]
pub type Allocator = Guarded<mimalloc::MiMalloc>;
/// Its one value.
#[cfg(not(target_os = "linux"))]
pub const ALLOCATOR: Allocator = Guarded(mimalloc::MiMalloc);

/// Has the C library keep freed blocks until many are idle, where it would fault them in again and again.
/// This holds for the whole process, so it is not for a library to call.
pub fn keep_freed_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these only set numbers that the C library reads under its own locks.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, crate::remapping::LEAST_LARGE as libc::c_int);
        libc::mallopt(libc::M_TRIM_THRESHOLD, crate::trimming::LEAST_IDLE as libc::c_int);
    }
}

/// An allocator whose failures go to the handler. It counts nothing, so it costs one comparison.
pub struct Guarded<A>(pub A);

// SAFETY: each call and its result pass unchanged to and from the inner allocator, and nothing unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Guarded<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { self.0.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { self.0.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        checked(unsafe { self.0.realloc(pointer, layout, size) }, size)
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { self.0.dealloc(pointer, layout) }
    }
}

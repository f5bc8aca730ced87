//! Overlaps cache misses.

use std::ops::Range;

/// Asks the processor to start loading `slice[index]`; any index is harmless.
#[inline(always)]
pub fn prefetch<T>(slice: &[T], index: usize) {
    let address = slice.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults and changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// The same for as much of a slice as it takes the processor to see the pattern by itself.
#[inline]
pub fn prefetch_start<T>(slice: &[T]) {
    const LINE: usize = 64;
    const MOST_LINES: usize = 12;
    for index in (0..slice.len()).step_by(LINE / size_of::<T>()).take(MOST_LINES) {
        prefetch(slice, index);
    }
}

/// The same for a few values, which may lie across two lines.
#[inline(always)]
pub fn prefetch_ends<T>(slice: &[T], span: Range<usize>) {
    prefetch(slice, span.start);
    prefetch(slice, span.end);
}

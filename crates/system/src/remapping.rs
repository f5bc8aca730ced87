//! Gives large arrays mappings of their own.
//!
//! An allocator that is built for small objects copies a large array each time that it grows, and keeps
//! room for each size apart. The kernel grows a mapping without copying, and takes it back at once.

use crate::trimming::Trimmed;
use std::alloc::{GlobalAlloc, Layout};

/// A huge page. A mapping is a whole number of them, which spares the processor most misses on addresses.
const PAGE: usize = 2 << 20;
/// From this size on, the C library's allocator is used, which reuses a freed block for any size.
const LEAST_MEDIUM: usize = 8 << 10;
pub(crate) const LEAST_LARGE: usize = 2 * PAGE;
/// The alignment that any mapping has.
const ALIGNMENT: usize = 4096;

/// An allocator that leaves only the small allocations to another.
pub struct Remapping<A>(pub A);

#[derive(PartialEq)]
enum Class {
    Small,
    Medium,
    Large,
}

#[inline]
fn class(size: usize, layout: Layout) -> Class {
    match size {
        _ if size < LEAST_MEDIUM => Class::Small,
        _ if size < LEAST_LARGE || layout.align() > ALIGNMENT => Class::Medium,
        _ => Class::Large,
    }
}

fn mapped_size(size: usize) -> usize {
    size.next_multiple_of(PAGE)
}

fn or_null(mapping: *mut libc::c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED { std::ptr::null_mut() } else { mapping.cast() }
}

/// New memory, which is all zeros.
fn map(size: usize) -> *mut u8 {
    let size = mapped_size(size);
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: an anonymous mapping at an address of the kernel's choice touches no other memory, and the
    // advice changes no content. It is merely refused if the mapping failed.
    unsafe {
        let mapping =
            libc::mmap(std::ptr::null_mut(), size, access, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0);
        libc::madvise(mapping, size, libc::MADV_HUGEPAGE);
        or_null(mapping)
    }
}

// SAFETY: a block's class follows from its layout, so each is resized and freed by what allocated it.
// Mappings are large enough and aligned, and nothing unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Remapping<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe {
            match class(layout.size(), layout) {
                Class::Small => self.0.alloc(layout),
                Class::Medium => Trimmed.alloc(layout),
                Class::Large => map(layout.size()),
            }
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        unsafe {
            match class(layout.size(), layout) {
                Class::Small => self.0.alloc_zeroed(layout),
                Class::Medium => Trimmed.alloc_zeroed(layout),
                Class::Large => map(layout.size()),
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: the caller gives up a block of this layout, which is a whole mapping if it is large.
        unsafe {
            match class(layout.size(), layout) {
                Class::Small => self.0.dealloc(pointer, layout),
                Class::Medium => Trimmed.dealloc(pointer, layout),
                Class::Large => _ = libc::munmap(pointer.cast(), mapped_size(layout.size())),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller gives a block of this layout, and a size that is valid with its alignment. The
        // old block is freed only once there is a new one, and no more is copied than both hold.
        unsafe {
            match (class(layout.size(), layout), class(size, layout)) {
                (Class::Small, Class::Small) => self.0.realloc(pointer, layout, size),
                (Class::Medium, Class::Medium) => Trimmed.realloc(pointer, layout, size),
                (Class::Large, Class::Large) => {
                    let old_size = mapped_size(layout.size());
                    or_null(libc::mremap(pointer.cast(), old_size, mapped_size(size), libc::MREMAP_MAYMOVE))
                }
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(pointer, size.min(layout.size()));
                        self.dealloc(pointer, layout);
                    }
                    moved
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::alloc::System;

    #[test]
    fn a_block_keeps_its_bytes_through_every_class() {
        let allocator = Remapping(System);
        let layout = |size| Layout::from_size_align(size, 64).unwrap();
        let mut size = 100;
        // SAFETY: each block is used within its size, and handed back with its layout.
        unsafe {
            let mut block = allocator.alloc_zeroed(layout(size));
            for next in [1000, 100_000, 300_000, 5 << 20, 9 << 20, 5 << 20, 100_000, 9 << 20, 10] {
                block.write_bytes(next as u8 | 1, size);
                block = allocator.realloc(block, layout(size), next);
                assert!(block.addr().is_multiple_of(64));
                assert!(
                    std::slice::from_raw_parts(block, size.min(next))
                        .iter()
                        .all(|&byte| byte == next as u8 | 1)
                );
                size = next;
            }
            allocator.dealloc(block, layout(size));
        }
    }
}

//! mimalloc for batches and scratch space, and the system's allocator for whole tables.
//!
//! The system's hands each batch's buffers back, to be faulted in again for the next. mimalloc
//! keeps them, but it would keep table-sized blocks too, and double a job's peak memory.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

/// From this size a block is the system's. NumPy asks for huge pages from the same size.
const LARGE: usize = 4 << 20;

struct BySize;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

// SAFETY: a block's size decides its allocator, and every call is told that size. A block that
// grows or shrinks across the limit moves from one to the other.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match layout.size() {
            ..LARGE => unsafe { MiMalloc.alloc(layout) },
            size => with_huge_pages(unsafe { System.alloc(layout) }, size),
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match layout.size() {
            ..LARGE => unsafe { MiMalloc.alloc_zeroed(layout) },
            size => with_huge_pages(unsafe { System.alloc_zeroed(layout) }, size),
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match layout.size() {
            ..LARGE => unsafe { MiMalloc.dealloc(block, layout) },
            _ => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (layout.size(), size) {
            (..LARGE, ..LARGE) => unsafe { MiMalloc.realloc(block, layout, size) },
            (LARGE.., LARGE..) => unsafe { System.realloc(block, layout, size) },
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn with_huge_pages(block: *mut u8, size: usize) -> *mut u8 {
    let before = block.addr() % 4096;
    // SAFETY: the advice changes no contents, and fails harmlessly for a null or unaligned address.
    unsafe { libc::madvise(block.wrapping_sub(before).cast(), before + size, libc::MADV_HUGEPAGE) };
    block
}

#[cfg(not(target_os = "linux"))]
fn with_huge_pages(block: *mut u8, _: usize) -> *mut u8 {
    block
}

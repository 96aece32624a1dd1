//! Room for the cells of a large matrix.
//!
//! The system takes longer to hand out fresh pages than we take to fill them. So large buffers ask
//! for huge pages, and the last few that were dropped are kept for the next job of their size.

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use memmap2::MmapMut;
pub use pulp::bytemuck::Pod;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::readable_bytes;
use crate::{Error, Result};

/// From this size a buffer is a mapping of its own.
const MAPPED_BYTES: usize = 1 << 20;
/// A spare up to this size stays as it is, as in `malloc`. A larger one is kept only where the
/// system can take it back whenever it needs the memory.
const HELD_BYTES: usize = 32 << 20;
const MAX_SPARES: usize = 3;
const SMALLEST_PAGE: usize = 4096;

/// Never waited for: a forked child may inherit it locked.
static SPARES: Mutex<Vec<MmapMut>> = Mutex::new(Vec::new());

/// Cells that are used as a slice.
#[derive(Default)]
pub struct Buffer<T> {
    small: Vec<T>,
    /// In place of `small`: a mapping, and the bytes of it that are used.
    large: Option<(MmapMut, usize)>,
}

impl<T: Pod> Buffer<T> {
    /// `count` cells of arbitrary values, for a caller that writes each before it reads it.
    pub fn unwritten(count: usize) -> Result<Self> {
        let bytes = count.saturating_mul(size_of::<T>());
        if bytes < MAPPED_BYTES {
            return Ok(vec![T::zeroed(); count].into());
        }
        let mapping = spare(bytes).map_or_else(|| fresh(bytes), Ok)?;
        Ok(Self { small: Vec::new(), large: Some((mapping, bytes)) })
    }

    /// The same cells, for a library that shares bytes.
    pub fn into_bytes(self) -> impl AsRef<[u8]> {
        struct Bytes<T>(Buffer<T>);
        impl<T: Pod> AsRef<[u8]> for Bytes<T> {
            fn as_ref(&self) -> &[u8] {
                cast_slice(&self.0)
            }
        }
        Bytes(self)
    }

    /// The cells, without a copy if they came from a vector.
    pub fn into_vec(mut self) -> Vec<T> {
        if self.large.is_some() { self.to_vec() } else { std::mem::take(&mut self.small) }
    }
}

/// A spare of about `bytes`. If there is none the others go, so that they never add to a peak.
fn spare(bytes: usize) -> Option<MmapMut> {
    let mut spares = SPARES.try_lock().ok()?;
    match spares.iter().rposition(|it| it.len() >= bytes && it.len() - bytes <= bytes / 4) {
        Some(at) => return Some(taken_back(spares.remove(at))),
        None => spares.clear(),
    }
    None
}

/// Writes to each page that was offered back, after which the system leaves it alone.
fn taken_back(mut mapping: MmapMut) -> MmapMut {
    if mapping.len() > HELD_BYTES {
        mapping.iter_mut().step_by(SMALLEST_PAGE).for_each(|byte| *byte = 0);
    }
    mapping
}

fn fresh(bytes: usize) -> Result<MmapMut> {
    let mapping = MmapMut::map_anon(bytes).map_err(|cause| {
        Error::TooLarge(format!("cannot allocate {}: {cause}", readable_bytes(bytes as f64)))
    })?;
    #[cfg(target_os = "linux")]
    let _ = mapping.advise(memmap2::Advice::HugePage);
    Ok(mapping)
}

/// Gives the spares back to the system.
pub(super) fn release_spares() {
    if let Ok(mut spares) = SPARES.try_lock() {
        spares.clear();
    }
}

/// Lets the system reclaim the pages until they are next written; false if it cannot.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn offer_back(mapping: &MmapMut) -> bool {
    // SAFETY: a page may turn to zeros until it is written. Nothing borrows the mapping now, and
    // `taken_back` writes each page before anything does again.
    unsafe { mapping.unchecked_advise(memmap2::UncheckedAdvice::Free) }.is_ok()
}

#[cfg(not(target_os = "linux"))]
fn offer_back(_: &MmapMut) -> bool {
    false
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Some((mapping, _)) = self.large.take()
            && (mapping.len() <= HELD_BYTES || offer_back(&mapping))
            && let Ok(mut spares) = SPARES.try_lock()
        {
            let excess = (spares.len() + 1).saturating_sub(MAX_SPARES);
            spares.drain(..excess);
            spares.push(mapping);
        }
    }
}

impl<T> From<Vec<T>> for Buffer<T> {
    fn from(small: Vec<T>) -> Self {
        Self { small, large: None }
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        self.large.as_ref().map_or(&self.small, |(mapping, bytes)| cast_slice(&mapping[..*bytes]))
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.large {
            Some((mapping, bytes)) => cast_slice_mut(&mut mapping[..*bytes]),
            None => &mut self.small,
        }
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self[..].fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn live_buffers_never_share_cells() -> Result<()> {
        let mut live = Vec::new();
        for (round, count) in
            [0, 9, 300_000, 290_000, 9 << 20, 8 << 20, 300_000].repeat(2).into_iter().enumerate()
        {
            let mut buffer = Buffer::<u32>::unwritten(count)?;
            assert_eq!(buffer.len(), count);
            buffer.fill(round as u32);
            live.extend((round % 2 == 1).then_some((round as u32, buffer)));
        }
        assert!(live.iter().all(|(round, buffer)| buffer.iter().all(|cell| cell == round)));
        assert!(matches!(Buffer::<f64>::unwritten(usize::MAX / 9), Err(Error::TooLarge(_))));
        Ok(())
    }
}

//! Counting before allocating, and allocating.

mod buffer;

pub use buffer::{Buffer, Pod};
use sysinfo::System;

use crate::{Error, Result};

/// Asking the system costs more than a small job does.
const ALWAYS_FITS: f64 = (256 << 20) as f64;

/// Refuses a job whose `bytes` exceed the available memory. `what` names the thing that needs
/// them and `way_out` tells the user what to change.
pub fn ensure_fits(bytes: f64, what: impl FnOnce() -> String, way_out: &str) -> Result<()> {
    if bytes <= ALWAYS_FITS || bytes <= available_bytes() {
        return Ok(());
    }
    buffer::release_spares();
    let available = available_bytes();
    if bytes <= available {
        return Ok(());
    }
    Err(Error::TooLarge(format!(
        "{} would take {}, and {} of memory is available; {way_out}",
        what(),
        readable_bytes(bytes),
        readable_bytes(available),
    )))
}

/// Infinite where the system does not say.
fn available_bytes() -> f64 {
    let mut system = System::new();
    system.refresh_memory();
    // A container's own free figure counts reclaimable file cache as used.
    let container = system.cgroup_limits().map(|it| it.total_memory.saturating_sub(it.rss));
    let available = system.available_memory().min(container.unwrap_or(u64::MAX));
    if system.total_memory() == 0 { f64::INFINITY } else { available as f64 }
}

/// A size such as `1.5 GB`.
pub fn readable_bytes(bytes: f64) -> String {
    match bytes {
        ..1e9 => format!("{:.0} MB", bytes / 1e6),
        ..1e12 => format!("{:.1} GB", bytes / 1e9),
        _ => format!("{:.1} TB", bytes / 1e12),
    }
}

/// A count such as `49,995,000`.
pub fn readable_count(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", readable_count(count / 1000), count % 1000),
    }
}

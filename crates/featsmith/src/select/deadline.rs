//! A time limit that is shared out among the stages of a search.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// When a stage must end; by default never.
#[derive(Debug, Clone, Default)]
pub(super) struct Deadline {
    start: Option<Instant>,
    end: Option<Instant>,
    cut_short: Arc<AtomicBool>,
}

impl Deadline {
    pub fn after(seconds: Option<f64>) -> Self {
        let end = |seconds| Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?);
        Self { start: Some(Instant::now()), end: seconds.and_then(end), ..Self::default() }
    }

    /// The deadline of a stage that may use `share` of the time that is left.
    pub fn share(&self, share: f64) -> Self {
        let now = Instant::now();
        let end = self.end.map(|end| now + end.saturating_duration_since(now).mul_f64(share));
        Self { end, ..self.clone() }
    }

    /// The seconds since the whole search began.
    pub fn elapsed(&self) -> f64 {
        self.start.map_or(0.0, |start| start.elapsed().as_secs_f64())
    }

    pub fn is_set(&self) -> bool {
        self.end.is_some()
    }

    /// Whether to stop. Ask only while there is work left, since a yes is remembered.
    pub fn passed(&self) -> bool {
        let passed = self.end.is_some_and(|end| Instant::now() >= end);
        if passed {
            self.cut_short.store(true, Ordering::Relaxed);
        }
        passed
    }

    /// Whether any stage had to leave work undone.
    pub fn cut_short(&self) -> bool {
        self.cut_short.load(Ordering::Relaxed)
    }
}

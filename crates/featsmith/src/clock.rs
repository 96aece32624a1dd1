//! The two reasons to stop early: an interruption and the time limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::{Context, Error, Result};

/// When a search, or one stage of it, must end.
#[derive(Clone)]
pub(crate) struct Clock<'a> {
    pub context: &'a Context,
    start: Instant,
    end: Option<Instant>,
    ran_out: Arc<AtomicBool>,
}

impl<'a> Clock<'a> {
    /// A clock without a limit.
    pub fn start(context: &'a Context) -> Self {
        Self { context, start: Instant::now(), end: None, ran_out: Arc::default() }
    }

    /// A clock that runs out after the user's `time_limit`.
    pub fn with_limit(context: &'a Context, time_limit: Option<f64>) -> Result<Self> {
        if let Some(seconds) = time_limit.filter(|it| it.is_nan() || *it <= 0.0) {
            return Err(Error::setting("time_limit", "a positive number of seconds", seconds));
        }
        let clock = Self::start(context);
        let end = |seconds| clock.start.checked_add(Duration::try_from_secs_f64(seconds).ok()?);
        Ok(Self { end: time_limit.and_then(end), ..clock })
    }

    /// The clock of a stage that may use `share` of the time that is left.
    pub fn share(&self, share: f64) -> Self {
        let now = Instant::now();
        let end = self.end.map(|end| now + end.saturating_duration_since(now).mul_f64(share));
        Self { end, ..self.clone() }
    }

    /// The clock of a stage that must be finished, however late it is.
    pub fn unlimited(&self) -> Self {
        Self { end: None, ..self.clone() }
    }

    pub fn is_limited(&self) -> bool {
        self.end.is_some()
    }

    /// The seconds since the whole search began.
    pub fn elapsed(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// Whether the time limit has passed; fails if the search was interrupted. Ask only while
    /// there is work left, since a yes is remembered.
    pub fn is_up(&self) -> Result<bool> {
        self.context.check()?;
        let is_up = self.end.is_some_and(|end| Instant::now() >= end);
        if is_up {
            self.ran_out.store(true, Ordering::Relaxed);
        }
        Ok(is_up)
    }

    /// Whether any stage left work undone for lack of time.
    pub fn timed_out(&self) -> bool {
        self.ran_out.load(Ordering::Relaxed)
    }
}

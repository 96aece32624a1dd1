//! The two reasons to stop early: an interruption and the time limit.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::{Context, Result};

pub(super) struct Clock<'a> {
    pub context: &'a Context,
    start: Instant,
    seconds: Option<f64>,
    ran_out: AtomicBool,
}

impl<'a> Clock<'a> {
    pub fn start(context: &'a Context, seconds: Option<f64>) -> Self {
        Self { context, start: Instant::now(), seconds, ran_out: AtomicBool::new(false) }
    }

    /// Whether the time limit has passed; fails if the search was interrupted.
    pub fn is_up(&self) -> Result<bool> {
        self.context.check()?;
        if self.seconds.is_some_and(|limit| self.start.elapsed().as_secs_f64() >= limit) {
            self.ran_out.store(true, Ordering::Relaxed);
        }
        Ok(self.cut_short())
    }

    /// Whether any work was left undone for lack of time.
    pub fn cut_short(&self) -> bool {
        self.ran_out.load(Ordering::Relaxed)
    }
}

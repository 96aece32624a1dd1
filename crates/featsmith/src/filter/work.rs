//! Sharing work among threads, except where waking them would take longer than the job.

use rayon::prelude::*;

use crate::{Context, Result};

/// About a tenth of a millisecond of multiplications.
const SMALL_JOB: usize = 1 << 18;

/// Runs `job`, which takes about `steps` multiplications, on the context's threads if it is large.
pub(super) fn run<T: Send>(
    context: &Context,
    steps: usize,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if steps < SMALL_JOB { job() } else { context.run(job) }
}

/// The results of `task` in the order of `items`; in parallel inside a large [`run`].
pub(super) fn map<I: Send, T: Send>(
    items: impl IntoIterator<Item = I>,
    task: impl Fn(I) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    if rayon::current_thread_index().is_none() {
        return items.into_iter().map(task).collect();
    }
    Vec::from_iter(items).into_par_iter().with_max_len(1).map(task).collect()
}

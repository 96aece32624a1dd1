//! The progress bar and Ctrl-C.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use featsmith::{Context, Progress};
use indicatif::{ProgressBar, ProgressStyle};

/// Quick jobs show no bar.
const DELAY: Duration = Duration::from_millis(400);
const INTERRUPTED: i32 = 130;

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// A context that shows progress on a terminal and stops on Ctrl-C.
pub fn context(jobs: Option<i64>) -> featsmith::Result<Context> {
    // Only a second run in one process fails here, and the first one's handler then serves.
    drop(ctrlc::set_handler(stop));
    let start = Instant::now();
    let observer = move |progress: Progress| {
        if start.elapsed() > DELAY && !progress.stage.is_empty() {
            show(progress);
        }
        true
    };
    Ok(Context::default().with_jobs(jobs)?.with_observer(Arc::new(observer)))
}

/// Ends the process at once, since a job that waits for a pipe would never notice a request.
fn stop() {
    clear();
    featsmith_io::discard_drafts_and_exit(INTERRUPTED);
}

/// Removes the bar, so that text can be printed.
pub fn clear() {
    if let Some(bar) = BAR.lock().unwrap_or_else(PoisonError::into_inner).take() {
        bar.finish_and_clear();
    }
}

fn show(Progress { stage, done, total }: Progress) {
    let mut bar = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    let bar = bar.get_or_insert_with(ProgressBar::no_length);
    let template = if total == 0 { "{msg} {human_pos}" } else { "{msg} [{bar:30}] {percent}%" };
    if let Ok(style) = ProgressStyle::with_template(template) {
        bar.set_style(style.progress_chars("=> "));
    }
    bar.set_message(stage);
    bar.set_length(total as u64);
    bar.set_position(done as u64);
}

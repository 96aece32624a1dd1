//! Threads, progress and interruption: how a job runs, never what it computes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// Room for the recursion over the deepest formula allowed.
const STACK_BYTES: usize = 16 << 20;

/// How far a job has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// What is being done; empty until the job first reports.
    pub stage: &'static str,
    /// Units finished.
    pub done: usize,
    /// The most units that the stage can take.
    pub total: usize,
}

/// Called twenty times a second on the thread that started a job. Returning `false` stops the job
/// with [`Error::Interrupted`].
pub type Observer = Arc<dyn Fn(Progress) -> bool + Send + Sync>;

/// Where a job runs and who watches it. The default uses every available core.
#[derive(Clone, Default)]
pub struct Context {
    threads: Option<usize>,
    observer: Option<Observer>,
    shared: Arc<Shared>,
    quiet: bool,
}

#[derive(Default)]
struct Shared {
    interrupted: AtomicBool,
    progress: Mutex<Progress>,
}

impl Context {
    /// Sets the threads as joblib counts them: `-1` is all cores and `-2` all but one. `None` is
    /// all cores, or `OMP_NUM_THREADS` where that is set.
    pub fn with_jobs(mut self, n_jobs: Option<i64>) -> Result<Self> {
        self.threads = match n_jobs {
            None => None,
            Some(jobs @ 1..=1024) => Some(jobs as usize),
            Some(jobs @ ..=-1) => Some((cores() as i64 + 1 + jobs).max(1) as usize),
            Some(jobs) => {
                return Err(Error::setting("n_jobs", "from 1 to 1024, or negative", jobs));
            }
        };
        Ok(self)
    }

    /// Sets who is told of progress and may interrupt.
    pub fn with_observer(mut self, observer: Observer) -> Self {
        self.observer = Some(observer);
        self
    }

    /// The same context for a part of a job, whose own progress would only confuse.
    pub fn quiet(&self) -> Self {
        Self { quiet: true, ..self.clone() }
    }

    /// The number of threads that work will use.
    pub fn threads(&self) -> usize {
        let limit = || std::env::var("OMP_NUM_THREADS").ok()?.trim().parse::<usize>().ok();
        let default = || limit().map_or(cores(), |limit| limit.clamp(1, cores()));
        self.threads.unwrap_or_else(default)
    }

    /// Runs `job` on this context's threads while the calling thread serves the observer.
    ///
    /// Use rayon only inside `job`: its global pool hangs in a forked child. Calls may nest.
    pub fn run<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = pool(self.threads())?;
        let Some(observer) =
            self.observer.as_ref().filter(|_| pool.current_thread_index().is_none())
        else {
            return pool.install(job);
        };
        let (sender, receiver) = mpsc::channel();
        pool.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(job())));
            loop {
                match receiver.recv_timeout(POLL_INTERVAL) {
                    Ok(result) => return self.check().and(result),
                    // The job panicked, and the scope passes that on.
                    Err(RecvTimeoutError::Disconnected) => return Err(Error::Interrupted),
                    Err(RecvTimeoutError::Timeout) => {
                        let progress = *lock(&self.shared.progress);
                        if self.check().is_ok() && !observer(progress) {
                            self.shared.interrupted.store(true, Ordering::Relaxed);
                        }
                    }
                }
            }
        })
    }

    /// Fails if the job was interrupted. Cheap enough for any loop.
    pub fn check(&self) -> Result<()> {
        match self.shared.interrupted.load(Ordering::Relaxed) {
            true => Err(Error::Interrupted),
            false => Ok(()),
        }
    }

    /// Records progress for the observer, and fails if the job was interrupted.
    pub fn report(&self, stage: &'static str, done: usize, total: usize) -> Result<()> {
        if !self.quiet {
            *lock(&self.shared.progress) = Progress { stage, done, total };
        }
        self.check()
    }
}

fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// This process's pool of `threads` threads. Those inherited through `fork` have no threads left.
fn pool(threads: usize) -> Result<&'static ThreadPool> {
    static POOLS: Mutex<Vec<((u32, usize), &'static ThreadPool)>> = Mutex::new(Vec::new());
    let key = (std::process::id(), threads);
    let mut pools = lock(&POOLS);
    if let Some(&(_, pool)) = pools.iter().find(|(other, _)| *other == key) {
        return Ok(pool);
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .build()
        .map_err(|cause| Error::TooLarge(format!("cannot start {threads} threads: {cause}")))?;
    let pool = Box::leak(Box::new(pool));
    pools.push((key, pool));
    Ok(pool)
}

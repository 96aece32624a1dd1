//! Running the library with the GIL released, while Ctrl-C and a progress bar still work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use featsmith::{Context, Progress};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::OrRaise;

/// Python's `Job`: the threads as joblib counts them, and a progress bar.
#[derive(FromPyObject)]
pub(crate) struct Job(Option<i64>, Option<Py<PyAny>>);

impl Job {
    /// Runs `work` on this thread without the GIL. Ctrl-C and the bar are served whenever `work`
    /// is inside [`Context::run`].
    pub(crate) fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&Context) -> featsmith::Result<T> + Send,
    ) -> PyResult<T> {
        let Self(n_jobs, bar) = self;
        let raised = Arc::new(OnceLock::new());
        let observer = {
            let (raised, bar) = (raised.clone(), bar.as_ref().map(|bar| bar.clone_ref(py)));
            move |progress| {
                let outcome = Python::attach(|py| observe(py, bar.as_ref(), progress));
                outcome.map_err(|error| raised.set(error)).is_ok()
            }
        };
        let context = Context::default().with_jobs(*n_jobs).or_raise()?;
        let context = context.with_observer(Arc::new(observer));
        let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| work(&context))));
        if let Some(bar) = bar {
            bar.call_method0(py, "close")?;
        }
        if let Some(error) = raised.get() {
            return Err(error.clone_ref(py));
        }
        outcome.map_err(|panic| internal_error(&*panic))?.or_raise()
    }
}

fn observe(py: Python, bar: Option<&Py<PyAny>>, progress: Progress) -> PyResult<()> {
    py.check_signals()?;
    if let Some(bar) = bar.filter(|_| !progress.stage.is_empty()) {
        bar.call_method1(py, "show", (progress.stage, progress.done, progress.total))?;
    }
    Ok(())
}

/// PyO3's own `PanicException` would pass through `except Exception`.
fn internal_error(panic: &(dyn std::any::Any + Send)) -> PyErr {
    let message = panic.downcast_ref::<String>().map(String::as_str);
    let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unknown cause");
    PyRuntimeError::new_err(format!("internal error in featsmith, please report it: {message}"))
}

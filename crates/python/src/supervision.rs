//! The target, weights, groups and splits of a supervised step.

use featsmith::subjects::Subjects;
use featsmith::supervision::{Cv, Fold};
use featsmith::{Column, Supervision, Target, Task};
use featsmith_report::wording;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::OrRaise;
use crate::table::{Block, TableInput};

type Rows<'py> = Bound<'py, PyArray1<isize>>;

/// A number of folds, or the rows to train and test on in each.
#[derive(FromPyObject)]
enum Splits<'py> {
    Count(usize),
    Given(Vec<(PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, usize>)>),
}

/// What a supervised step knows of the rows besides their columns.
#[pyclass(frozen, name = "Supervision", module = "featsmith._core")]
pub(crate) struct PySupervision(pub(crate) Supervision);

#[pymethods]
impl PySupervision {
    #[new]
    fn new(
        target: Block,
        task: &str,
        weights: Option<PyReadonlyArray1<f64>>,
        balanced: bool,
        groups: Option<PyReadonlyArray1<u32>>,
        cv: Splits,
    ) -> PyResult<Self> {
        let task: Task = serde_json::from_value(task.into())
            .map_err(|cause| PyValueError::new_err(format!("task: {cause}")))?;
        let column = target.columns()?.pop().unwrap_or(Column::Opaque);
        let fold = |(train, test): &(PyReadonlyArray1<usize>, PyReadonlyArray1<usize>)| Fold {
            train: train.as_array().to_vec(),
            test: test.as_array().to_vec(),
        };
        let supervision = Supervision {
            target: Target::from_column(&column, task).or_raise()?,
            weights: weights.map(|weights| weights.as_array().to_vec()),
            groups: groups.map(|groups| groups.as_array().to_vec()),
            cv: match cv {
                Splits::Count(folds) => Cv::Shuffled(folds),
                Splits::Given(folds) => Cv::Given(folds.iter().map(fold).collect()),
            },
        };
        let no_columns = featsmith::Table::new(supervision.rows(), Vec::new()).or_raise()?;
        supervision.check(&no_columns).or_raise()?;
        Ok(Self(if balanced { supervision.with_balanced_classes() } else { supervision }))
    }

    /// "classification" or "regression".
    #[getter]
    fn task(&self) -> &'static str {
        match self.0.target {
            Target::Classes { .. } => "classification",
            Target::Quantity(_) => "regression",
        }
    }

    /// Each row's weight, class weights included and averaging 1; `None` if none were given.
    fn weights<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        self.0.weights.as_ref().map(|_| self.0.unit_weights().into_pyarray(py))
    }

    /// If a column of `table` marks subjects, a sentence that says so, and each row's subject.
    fn subjects<'py>(
        &self,
        py: Python<'py>,
        table: TableInput,
    ) -> PyResult<Option<(String, Bound<'py, PyArray1<u32>>)>> {
        let found = Subjects::in_table(&table.table()?, &self.0);
        Ok(found.map(|it| (wording::grouping(&it), it.groups.into_pyarray(py))))
    }

    /// The rows to train and test on in each fold.
    fn folds<'py>(&self, py: Python<'py>, seed: u64) -> PyResult<Vec<(Rows<'py>, Rows<'py>)>> {
        let rows = |rows: &[usize]| PyArray1::from_iter(py, rows.iter().map(|&row| row as isize));
        let folds = self.0.folds(seed).or_raise()?;
        Ok(folds.iter().map(|fold| (rows(&fold.train), rows(&fold.test))).collect())
    }
}

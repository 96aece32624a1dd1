//! The native side of `Recipe`.

use std::io::Write;
use std::path::PathBuf;

use featsmith::Recipe;
use featsmith::recipe::{Entry, Inputs, Outputs, Step};
use featsmith_io::WholeFile;
use pyo3::prelude::*;

use crate::error::OrRaise;

/// An ordered list of named formulas.
#[pyclass(frozen, name = "Recipe", module = "featsmith._core")]
pub(crate) struct PyRecipe(pub(crate) Recipe);

#[pymethods]
impl PyRecipe {
    #[staticmethod]
    fn from_json(text: &str) -> PyResult<Self> {
        Recipe::from_json(text).or_raise().map(Self)
    }

    #[staticmethod]
    fn from_formulas(
        formulas: Vec<(Option<String>, String)>,
        columns: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let formulas = formulas.iter().map(|(name, text)| (name.as_deref(), text.as_str()));
        Recipe::from_formulas(formulas, columns.as_deref()).or_raise().map(Self)
    }

    /// The recipe that passes these columns through.
    #[staticmethod]
    fn identity(names: Vec<String>, named: bool) -> PyResult<Self> {
        let entries = (0..names.len()).map(|j| featsmith::Formula::Column(j).into()).collect();
        Recipe::new(Inputs { names: names.into(), named }, entries, Vec::new()).or_raise().map(Self)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        let mut file = WholeFile::create(&path)?;
        file.write_all(self.0.to_json().as_bytes())?;
        Ok(file.commit()?)
    }

    fn to_json(&self) -> String {
        self.0.to_json()
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn __len__(&self) -> usize {
        self.0.width()
    }

    fn inputs(&self) -> &[String] {
        &self.0.inputs().names
    }

    fn is_named(&self) -> bool {
        self.0.inputs().named
    }

    fn needed(&self) -> &[usize] {
        self.0.needed()
    }

    /// The inputs that formulas read.
    fn numeric_inputs(&self) -> &[usize] {
        self.0.numeric_inputs(Outputs::Computed)
    }

    /// The other inputs that formulas read, which may hold labels.
    fn label_inputs(&self) -> &[usize] {
        self.0.label_inputs(Outputs::Computed)
    }

    /// The outputs that are inputs passed through, and those inputs.
    fn passed_through(&self) -> (Vec<usize>, Vec<usize>) {
        let place = |next: &mut usize, entry: &Entry| {
            let output = std::mem::replace(next, *next + entry.width());
            Some(entry.passed_through().map(|j| (output, j)))
        };
        self.0.entries().iter().scan(0, place).flatten().unzip()
    }

    #[pyo3(signature = (inputs=None))]
    fn names(&self, inputs: Option<Vec<String>>) -> PyResult<Vec<String>> {
        self.0.names_from(inputs.as_deref().unwrap_or(self.inputs())).or_raise()
    }

    fn formulas(&self) -> PyResult<Vec<String>> {
        self.0.ensure_expandable().or_raise()?;
        Ok(self.0.formulas().map(|formula| formula.full_form(self.inputs())).collect())
    }

    fn steps(&self) -> String {
        serde_json::json!(self.0.steps()).to_string()
    }

    fn then(&self, next: &Self) -> PyResult<Self> {
        self.0.then(&next.0).or_raise().map(Self)
    }

    fn then_by_position(&self, next: &Self) -> PyResult<Self> {
        self.0.then_by_position(&next.0).or_raise().map(Self)
    }

    fn beside(&self, others: Vec<PyRef<Self>>) -> PyResult<Self> {
        let others: Vec<&Recipe> = others.iter().map(|other| &other.0).collect();
        self.0.beside(&others).or_raise().map(Self)
    }

    fn without(&self, outputs: Vec<String>) -> PyResult<Self> {
        self.0.without(&outputs).or_raise().map(Self)
    }

    fn renamed(&self, changes: Vec<(String, String)>) -> PyResult<Self> {
        self.0.renamed(&changes).or_raise().map(Self)
    }

    fn with_inputs_renamed(&self, changes: Vec<(String, String)>) -> PyResult<Self> {
        self.0.with_inputs_renamed(&changes).or_raise().map(Self)
    }

    fn also_keeping(&self, columns: Vec<String>) -> PyResult<Self> {
        self.0.also_keeping(&columns).or_raise().map(Self)
    }

    /// The same steps, with these names for the outputs.
    fn with_names(&self, names: Vec<Option<String>>) -> PyResult<Self> {
        Ok(Self(self.0.relabelled(&names).or_raise()?.with_steps(self.0.steps().to_vec())))
    }

    /// The same formulas as the work of one step from outside the library, or of none.
    fn as_step(&self, kind: Option<&str>, saw_target: bool) -> Self {
        let step = kind.map(|kind| Step::new(kind, &serde_json::Map::new(), saw_target));
        Self(self.0.clone().with_steps(step.into_iter().collect()))
    }
}

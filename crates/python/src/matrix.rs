//! A computed matrix as a NumPy array, and as Arrow columns that share its memory.

use std::sync::Arc;

use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema};
use arrow_array::types::{Float32Type, Float64Type};
use arrow_array::{Array, ArrayRef, ArrowPrimitiveType, PrimitiveArray, StructArray};
use arrow_buffer::{BooleanBuffer, NullBuffer, ScalarBuffer};
use arrow_schema::{Field, Fields};
use bytes::Bytes;
use featsmith::linalg::Real;
use featsmith::memory::{Buffer, Pod};
use featsmith::table::Layout;
use numpy::ndarray::{ArrayViewMut2, Axis, ShapeBuilder};
use numpy::{Element, PyArray2, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::error::OrRaise;

/// A float type of both the library and NumPy.
pub(crate) trait Cell: Real + Pod + Element {}
impl<T: Real + Pod + Element> Cell for T {}

/// The base of an array. Arrow's users free it from any thread, so it holds no Python object.
#[pyclass(frozen)]
struct Memory(Bytes);

/// The array that takes over `cells`.
#[allow(unsafe_code)]
pub(crate) fn into_array<T: Cell>(
    py: Python<'_>,
    mut cells: Buffer<T>,
    shape: (usize, usize),
    layout: Layout,
) -> PyResult<Bound<'_, PyArray2<T>>> {
    let view = view(&mut cells, shape, layout)?.raw_view_mut();
    let memory = Bound::new(py, Memory(Bytes::from_owner(cells.into_bytes())))?;
    // SAFETY: moving a buffer leaves its cells in place, and `memory` holds them as long as the
    // array lives.
    Ok(unsafe { PyArray2::borrow_from_array(&view.deref_into_view_mut(), memory.into_any()) })
}

fn view<T>(
    cells: &mut [T],
    shape: (usize, usize),
    layout: Layout,
) -> PyResult<ArrayViewMut2<'_, T>> {
    ArrayViewMut2::from_shape(shape.set_f(layout == Layout::ColumnMajor), cells).map_err(invalid)
}

/// Named columns behind Arrow's capsule interface, which Polars and PyArrow read in one call.
#[pyclass(module = "featsmith._core")]
pub(crate) struct ArrowColumns(pub(crate) StructArray);

#[pymethods]
impl ArrowColumns {
    /// The columns of a matrix that is used no further. If `missing`, each NaN becomes a null.
    #[new]
    fn new(matrix: &Bound<PyAny>, names: Vec<String>, missing: bool) -> PyResult<Self> {
        let (columns, rows) = match matrix.cast() {
            Ok(single) => columns::<Float32Type>(single, missing)?,
            Err(_) => columns::<Float64Type>(matrix.cast()?, missing)?,
        };
        let field = |(name, it): (_, &ArrayRef)| Field::new(name, it.data_type().clone(), true);
        let fields: Fields = names.into_iter().zip(&columns).map(field).collect();
        StructArray::try_new_with_length(fields, columns, None, rows).map(Self).map_err(invalid)
    }

    /// The interface lets a producer ignore the schema that is asked for.
    #[pyo3(signature = (requested_schema=None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        drop(requested_schema);
        let schema = FFI_ArrowSchema::try_from(self.0.data_type()).map_err(invalid)?;
        let array = FFI_ArrowArray::new(&self.0.to_data());
        Ok((
            PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
            PyCapsule::new_with_value(py, array, c"arrow_array")?,
        ))
    }
}

fn columns<A: ArrowPrimitiveType<Native: Cell>>(
    matrix: &Bound<PyArray2<A::Native>>,
    missing: bool,
) -> PyResult<(Vec<ArrayRef>, usize)> {
    let (rows, width) = (matrix.shape()[0], matrix.shape()[1]);
    let cells = arrow_buffer::Buffer::from(by_column(matrix)?);
    let column = |j: usize| {
        let values = ScalarBuffer::<A::Native>::new(cells.clone(), j * rows, rows);
        let nulls =
            missing.then(|| NullBuffer::new(present(&values))).filter(|it| it.null_count() > 0);
        Arc::new(PrimitiveArray::<A>::new(values, nulls)) as ArrayRef
    };
    Ok(((0..width).map(column).collect(), rows))
}

/// The cells column after column: shared if they are ours and lie so, and copied otherwise.
fn by_column<T: Cell>(matrix: &Bound<PyArray2<T>>) -> PyResult<Bytes> {
    /// Rows copied at a time, which stay in the cache while their columns are read.
    const RUN: usize = 256;
    if let Ok(memory) = matrix.getattr("base")?.cast::<Memory>()
        && matrix.is_fortran_contiguous()
    {
        return Ok(memory.get().0.clone());
    }
    let source = matrix.readonly();
    let source = source.as_array();
    let mut cells = Buffer::unwritten(source.len()).or_raise()?;
    let mut copy = view(&mut cells, source.dim(), Layout::ColumnMajor)?;
    let runs = copy.axis_chunks_iter_mut(Axis(0), RUN).zip(source.axis_chunks_iter(Axis(0), RUN));
    for (mut copy, source) in runs {
        copy.columns_mut()
            .into_iter()
            .zip(source.columns())
            .for_each(|(mut to, from)| to.assign(&from));
    }
    Ok(Bytes::from_owner(cells.into_bytes()))
}

fn present<T: Cell>(values: &[T]) -> BooleanBuffer {
    let mut words = vec![0_u64; values.len().div_ceil(64)];
    featsmith::simd::mark(values, &mut words, |value| !value.into().is_nan());
    words.iter_mut().for_each(|word| *word = word.to_le());
    BooleanBuffer::new(arrow_buffer::Buffer::from_vec(words), 0, values.len())
}

fn invalid(cause: impl ToString) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

//! Python's columns as a table, without copying numbers.

use featsmith::table::{Categories, Cells, Layout, matrix_columns};
use featsmith::{Column, Table};
use numpy::{PyReadonlyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::OrRaise;

/// One or more columns: a contiguous float array of one or two dimensions, or codes with levels.
pub(crate) enum Block<'py> {
    F64(PyReadonlyArrayDyn<'py, f64>),
    F32(PyReadonlyArrayDyn<'py, f32>),
    Labels(Categories),
}

impl<'py> FromPyObject<'_, 'py> for Block<'py> {
    type Error = PyErr;

    fn extract(block: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if block.is_instance_of::<PyTuple>() {
            let (codes, levels): (PyReadonlyArray1<i64>, Vec<String>) = block.extract()?;
            let known = 0..levels.len() as i64;
            let code = |code| if known.contains(code) { *code as u32 } else { Categories::MISSING };
            let codes = codes.as_slice()?.iter().map(code).collect();
            return Ok(Self::Labels(Categories { codes, levels: levels.into() }));
        }
        block.extract().map(Self::F64).or_else(|_| block.extract().map(Self::F32))
    }
}

impl Block<'_> {
    pub(crate) fn columns(&self) -> PyResult<Vec<Column<'_>>> {
        let (cells, shape, by_column) = match self {
            Self::F64(it) => (Cells::F64(it.as_slice()?), it.shape(), it.is_fortran_contiguous()),
            Self::F32(it) => (Cells::F32(it.as_slice()?), it.shape(), it.is_fortran_contiguous()),
            Self::Labels(categories) => return Ok(vec![Column::Categorical(categories.clone())]),
        };
        let shape = match *shape {
            [rows] => (rows, 1),
            [rows, width] => (rows, width),
            _ => return Err(PyValueError::new_err("a block has one or two dimensions")),
        };
        let layout = if by_column { Layout::ColumnMajor } else { Layout::RowMajor };
        matrix_columns(cells, shape, layout).or_raise()
    }
}

/// A block with the positions of its columns; without positions it is the whole table.
type Placed<'py> = (Option<Vec<usize>>, Block<'py>);

/// What `Frame.table()` gives: the shape, the names and the blocks. Other columns are opaque.
#[derive(FromPyObject)]
pub(crate) struct TableInput<'py>(usize, usize, Option<Vec<String>>, Vec<Placed<'py>>);

impl TableInput<'_> {
    /// The table, which borrows Python's memory.
    pub(crate) fn table(&self) -> PyResult<Table<'_>> {
        let Self(rows, width, names, blocks) = self;
        let columns = match &blocks[..] {
            [(None, block)] => block.columns()?,
            _ => place(blocks, *width)?,
        };
        let table = Table::new(*rows, columns).or_raise()?;
        match names {
            Some(names) => table.with_names(&names[..]).or_raise(),
            None => Ok(table),
        }
    }
}

fn place<'a>(blocks: &'a [Placed], width: usize) -> PyResult<Vec<Column<'a>>> {
    let mut columns = vec![Column::Opaque; width];
    for (positions, block) in blocks {
        for (&j, column) in positions.iter().flatten().zip(block.columns()?) {
            let beyond = || PyValueError::new_err(format!("there is no column {j} among {width}"));
            *columns.get_mut(j).ok_or_else(beyond)? = column;
        }
    }
    Ok(columns)
}

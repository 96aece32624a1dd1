//! Reading Parquet in batches of any size, several columns at a time.

use std::sync::Arc;

use arrow_array::ArrayRef;
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use featsmith::memory::readable_count;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use rayon::prelude::*;

use crate::input::Stored;
use crate::{Error, MAX_COLUMNS, Result};

pub struct ParquetFile {
    stored: Stored,
    /// The types that the file gives its columns.
    schema: SchemaRef,
    /// With text as views, which point into pages and dictionaries instead of copying them.
    metadata: ArrowReaderMetadata,
    file: String,
}

/// One pass over the file, by readers that each have some of the columns.
pub struct Arrays<'f> {
    readers: Vec<ParquetRecordBatchReader>,
    file: &'f str,
}

impl ParquetFile {
    pub fn open(stored: Stored, file: &str) -> Result<Self> {
        let mut metadata = ArrowReaderMetadata::load(&stored, Default::default())
            .map_err(|it| damaged(file, it))?;
        if !(1..=MAX_COLUMNS).contains(&metadata.schema().fields().len()) {
            let limit = readable_count(MAX_COLUMNS);
            return Err(Error::Content(format!(
                "{file} must have from 1 to the limit of {limit} columns"
            )));
        }
        let schema = metadata.schema().clone();
        if schema.fields().iter().any(|field| field.data_type().is_string()) {
            let viewed = |field: &FieldRef| match field.data_type().is_string() {
                true => Arc::new(field.as_ref().clone().with_data_type(DataType::Utf8View)),
                false => field.clone(),
            };
            let viewed = Schema::new(Vec::from_iter(schema.fields().iter().map(viewed)));
            let options = ArrowReaderOptions::new().with_schema(Arc::new(viewed));
            metadata = ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)
                .map_err(|it| damaged(file, it))?;
        }
        Ok(Self { stored, schema, metadata, file: file.into() })
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    pub fn rows(&self) -> usize {
        self.metadata.metadata().file_metadata().num_rows() as usize
    }

    /// The mean size of a row once it is decompressed.
    pub fn row_bytes(&self) -> usize {
        let groups = self.metadata.metadata().row_groups().iter();
        groups.map(|group| group.total_byte_size().max(0) as usize).fold(0, usize::saturating_add)
            / self.rows().max(1)
            + 1
    }

    /// Starts a pass of `rows` rows at a time, which `tasks` threads can share.
    pub fn arrays(&self, rows: usize, tasks: usize) -> Result<Arrays<'_>> {
        let width = self.schema().fields().len();
        let share = width.div_ceil(tasks);
        let reader = |first: usize| {
            let mask = ProjectionMask::roots(
                self.metadata.parquet_schema(),
                first..width.min(first + share),
            );
            ParquetRecordBatchReaderBuilder::new_with_metadata(
                self.stored.clone(),
                self.metadata.clone(),
            )
            .with_projection(mask)
            .with_batch_size(rows)
            .build()
            .map_err(|cause| damaged(&self.file, cause))
        };
        Ok(Arrays {
            readers: (0..width).step_by(share).map(reader).collect::<Result<_>>()?,
            file: &self.file,
        })
    }
}

impl Arrays<'_> {
    /// The next rows of every column.
    pub fn next(&mut self) -> Result<Option<Vec<ArrayRef>>> {
        let parts: Vec<_> = match self.readers.as_mut_slice() {
            [only] => vec![only.next()],
            readers => readers.par_iter_mut().map(Iterator::next).collect(),
        };
        let (mut arrays, mut lengths) = (Vec::new(), Vec::new());
        for part in parts {
            let part = part.transpose().map_err(|cause| damaged(self.file, cause))?;
            lengths.push(part.as_ref().map(|it| it.num_rows()));
            arrays.extend(part.iter().flat_map(|it| it.columns()).cloned());
        }
        if lengths.iter().any(|length| *length != lengths[0]) {
            return Err(damaged(self.file, "its columns differ in length"));
        }
        Ok(lengths[0].map(|_| arrays))
    }
}

fn damaged(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::Content(format!("cannot read {file} as Parquet: {cause}"))
}

//! Parquet output, a row group for each batch, with the columns encoded in parallel.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, StringArray};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use rayon::prelude::*;

use super::{Layout, Origin};
use crate::batch::{Batch, with_nulls};
use crate::cells::boolean;
use crate::source::Body;
use crate::{Kind, Result};

pub type Writer<'w> = SerializedFileWriter<&'w mut (dyn Write + Send)>;

pub struct Encoder {
    schema: SchemaRef,
    factory: ArrowRowGroupWriterFactory,
}

pub(super) fn start<'w>(
    layout: &Layout,
    out: &'w mut (dyn Write + Send),
) -> Result<(Encoder, Writer<'w>)> {
    let fields = layout
        .names
        .iter()
        .zip(&layout.origins)
        .map(|(name, &origin)| field(layout, origin).with_name(name));
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_write_batch_size(8192);
    // Measurements rarely repeat, and trying a dictionary on them takes most of the time.
    for field in schema.fields().iter().filter(|field| field.data_type().is_floating()) {
        properties = properties.set_column_dictionary_enabled(field.name().as_str().into(), false);
    }
    let (writer, factory) = ArrowWriter::try_new(out, schema.clone(), Some(properties.build()))?
        .into_serialized_writer()?;
    Ok((Encoder { schema, factory }, writer))
}

fn field(layout: &Layout, origin: Origin) -> Field {
    let stored = match (origin, &layout.source.body) {
        (Origin::Source(j), Body::Parquet(file)) => return file.schema().field(j).clone(),
        (Origin::Source(j), Body::Text(_)) => {
            let column = &layout.source.columns[j];
            match column.kind {
                Kind::Whole if !column.is_doubtful => DataType::Int64,
                Kind::Number if !column.is_doubtful => DataType::Float64,
                Kind::Boolean => DataType::Boolean,
                _ => DataType::Utf8,
            }
        }
        (Origin::Computed(_), _) if layout.is_single => DataType::Float32,
        (Origin::Computed(_), _) => DataType::Float64,
    };
    Field::new("", stored, true)
}

impl Encoder {
    pub(super) fn row_group(
        &self,
        layout: &Layout,
        batch: &Batch,
        computed: Vec<f64>,
    ) -> Result<Vec<ArrowColumnChunk>> {
        let (rows, computed) = (batch.rows(), Float64Array::from(computed));
        if rows == 0 {
            return Ok(Vec::new());
        }
        let leaves = |(field, origin): (&Arc<Field>, &Origin)| {
            let array = match *origin {
                Origin::Source(j) => source_array(batch, j, field.data_type())?,
                Origin::Computed(k) => {
                    cast(&with_nulls(computed.slice(k * rows, rows)), field.data_type())?
                }
            };
            Ok(compute_leaves(field, &array)?)
        };
        let leaves: Vec<Vec<_>> = self
            .schema
            .fields()
            .par_iter()
            .zip(&layout.origins)
            .map(leaves)
            .collect::<Result<_>>()?;
        let leaves: Vec<_> = leaves.into_iter().flatten().collect();
        // The row group's number matters only to encryption.
        let writers = self.factory.create_column_writers(0)?.into_par_iter().with_max_len(1);
        let chunks = writers
            .zip(leaves)
            .map(|(mut writer, leaf)| writer.write(&leaf).and_then(|()| writer.close()));
        Ok(chunks.collect::<std::result::Result<_, _>>()?)
    }
}

pub fn append(
    writer: &mut Writer,
    chunks: Vec<ArrowColumnChunk>,
) -> std::result::Result<(), ParquetError> {
    if chunks.is_empty() {
        return Ok(());
    }
    let mut group = writer.next_row_group()?;
    chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
    group.close().map(drop)
}

/// The system's own error, where the library has wrapped one.
pub fn cause(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |it| *it),
        other => io::Error::other(other),
    }
}

fn source_array(batch: &Batch, j: usize, stored: &DataType) -> Result<ArrayRef> {
    if let Some(array) = batch.stored(j) {
        return Ok(array.clone());
    }
    let texts = batch.texts(j)?;
    let cells = (0..batch.rows()).map(|row| texts.get(row));
    Ok(match stored {
        DataType::Float64 => Arc::new(with_nulls(batch.numbers(j)?.to_vec().into())),
        DataType::Int64 => Arc::new(
            batch
                .numbers(j)?
                .iter()
                .map(|it| (!it.is_nan()).then_some(it as i64))
                .collect::<Int64Array>(),
        ),
        DataType::Boolean => {
            Arc::new(cells.map(|cell| boolean(cell.trim())).collect::<BooleanArray>())
        }
        _ => Arc::new(
            cells.map(|cell| Some(cell).filter(|it| !it.is_empty())).collect::<StringArray>(),
        ),
    })
}

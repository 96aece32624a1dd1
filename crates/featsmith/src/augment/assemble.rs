//! Adding the explained and the residual parts, and undoing the preprocessing.

use rayon::prelude::*;

use super::held_out::HeldOut;
use super::model::{Model, lift};
use super::prepare::Prepared;
use super::residual::fill_normal;
use super::rows::{Rows, add_product, length, product, rescale, view_mut};
use crate::linalg::{Real, Reborrow, ReborrowMut};
use crate::random::Stream;
use crate::{Context, Error, Result};

/// A direction has vanished if projection leaves less than this share of it.
const VANISHED: f64 = 1e-10;

/// Writes a PV-set whose residuals point along `held_out.residuals`, to the cells `slots` of the
/// rows `out`. The directions are either in the coordinates of `data` or in its original columns.
pub(super) fn write<T: Real>(
    data: &Prepared,
    held_out: &HeldOut,
    stream_of_row: impl Fn(usize) -> Stream + Sync,
    slots: &[usize],
    out: &mut [&mut [T]],
    context: &Context,
) -> Result<()> {
    let (width, components) = (held_out.residuals.width, held_out.model.components());
    let lifted;
    let (model, basis) = match &data.basis {
        Some(basis) if width == data.columns() => {
            lifted = held_out.model.lifted(basis);
            (&lifted, None)
        }
        basis => (&held_out.model, basis.as_ref()),
    };
    let places = held_out.partition.places();
    // Blocks fit the cache where they can, but each reads the whole basis, so not too many.
    let block_rows = ((1 << 15) / data.columns()).max(out.len().div_ceil(4).min(64)).min(256);
    out.par_chunks_mut(block_rows).zip(places.par_chunks(block_rows)).try_for_each(
        |(out, places)| {
            context.check()?;
            let mut scores = Rows::with_capacity(places.len(), components);
            places.iter().for_each(|&place| scores.push(held_out.scores.row(place)));
            let mut rows = match components == data.columns() {
                true => Rows::zeros(places.len(), width),
                false => residual_part(model, held_out, places, &stream_of_row),
            };
            add_product(rows.view_mut(), 1.0, scores.view(), model.loadings.view());
            if let Some(basis) = basis {
                rows = lift(&rows, basis);
            }
            rows.iter_mut().zip(out).try_for_each(|(row, out)| restore(data, row, slots, out))
        },
    )
}

fn residual_part(
    model: &Model,
    held_out: &HeldOut,
    places: &[usize],
    stream_of_row: impl Fn(usize) -> Stream,
) -> Rows {
    let mut rows = Rows::with_capacity(places.len(), held_out.residuals.width);
    places.iter().for_each(|&place| rows.push(held_out.residuals.row(place)));
    project(&mut rows.cells, model);
    for (row, &place) in rows.iter_mut().zip(places) {
        let mut left = length(row);
        if left <= VANISHED * length(held_out.residuals.row(place)) {
            fill_normal(row, &mut stream_of_row(place));
            project(row, model);
            left = length(row);
        }
        rescale(row, if left > 0.0 { held_out.q[place].sqrt() / left } else { 0.0 });
    }
    rows
}

/// Removes from `rows` all that the model would explain; twice, to remove the rounding too.
fn project(rows: &mut [f64], model: &Model) {
    let mut rows = view_mut(rows, model.weights.width);
    let mut scores = Rows::zeros(rows.nrows(), model.components());
    for _ in 0..2 {
        product(scores.view_mut(), rows.rb(), model.weights.view().transpose());
        add_product(rows.rb_mut(), -1.0, scores.view(), model.loadings.view());
    }
}

fn restore<T: Real>(
    data: &Prepared,
    row: &mut [f64],
    slots: &[usize],
    out: &mut [T],
) -> Result<()> {
    let mut fits = true;
    for ((cell, shift), divisor) in row.iter_mut().zip(&data.x.shifts).zip(&data.x.divisors) {
        *cell = *cell * divisor + shift;
        fits &= cell.abs() <= T::LARGEST;
    }
    if slots.len() == out.len() {
        out.iter_mut().zip(row).for_each(|(out, cell)| *out = T::from_f64(*cell));
    } else {
        slots.iter().zip(row).for_each(|(&slot, cell)| out[slot] = T::from_f64(*cell));
    }
    let overflow = || Error::Data("a generated value overflows its type; rescale the data".into());
    fits.then_some(()).ok_or_else(overflow)
}

//! Computing chosen correlations of complete columns exactly, in one pass and without a copy.

use std::ops::Range;

use crate::filter::correlation::spread::{Spread, tidy};
use crate::filter::work;
use crate::linalg::{self, Accum, Mat, MatRef};
use crate::table::{Numbers, read_columns};
use crate::{Context, Result, simd};

/// Rows read at a time.
const RUN: usize = 256;
/// Columns read at a time: long stretches of a row-major table, which still fit the cache.
const GROUP: usize = 128;
/// Standardised columns this close have equal sums of |r| but for rounding.
const COPY_DISTANCE: f64 = 2e-14;

pub(super) struct Exact<'e> {
    pub columns: &'e [&'e Numbers<'e>],
    pub spreads: Vec<Spread>,
    pub rows: usize,
    pub context: &'e Context,
}

/// Two columns, the earlier first, and the estimate of their correlation.
pub(super) struct Edge {
    pub pair: [usize; 2],
    pub r: f64,
}

/// Sums over some of the rows.
struct Part {
    /// For each edge, the squared distance between its standardised columns once their signs
    /// agree. That is 2 − 2|r|, and tells a copy from a near copy where r cannot.
    distances: Vec<f64>,
    /// Every column (down) with each chosen one (across).
    products: Mat<f64>,
}

impl Exact<'_> {
    /// Makes `edges` and the whole rows of the `chosen` columns exact in `matrix`. Returns the
    /// edges whose columns are copies of each other.
    pub fn correct<'g>(
        &self,
        matrix: &mut [f64],
        edges: &'g [Edge],
        chosen: &[usize],
    ) -> Result<Vec<&'g Edge>> {
        let width = self.columns.len();
        let mut needed = vec![!chosen.is_empty(); width];
        edges.iter().flat_map(|edge| edge.pair).for_each(|j| needed[j] = true);
        let needed: Vec<usize> = (0..width).filter(|&j| needed[j]).collect();
        // As many parts as fit in 64 MB, whatever the number of threads.
        let count = ((1 << 23) / (width * chosen.len() + edges.len() + 1)).clamp(2, 16) / 2 * 2;
        let count = count.min(self.rows.div_ceil(8 * RUN).next_power_of_two().max(2));
        let rows = |part: usize| part * self.rows / count..(part + 1) * self.rows / count;
        let parts = work::map(0..count, |part| self.part(rows(part), &needed, edges, chosen))?;
        let mut set = |[a, b]: [usize; 2], r: f64| {
            (matrix[a * width + b], matrix[b * width + a]) = (tidy(r), tidy(r));
        };
        for (k, &a) in chosen.iter().enumerate() {
            (0..width).for_each(|b| set([a, b], parts.iter().map(|it| it.products[(b, k)]).sum()));
        }
        let mut copies = Vec::new();
        for (k, edge) in edges.iter().enumerate() {
            let squared: f64 = parts.iter().map(|it| it.distances[k]).sum();
            set(edge.pair, edge.r.signum() * (1.0 - squared / 2.0));
            copies.extend((squared.sqrt() < COPY_DISTANCE).then_some(edge));
        }
        Ok(copies)
    }

    fn part(
        &self,
        rows: Range<usize>,
        needed: &[usize],
        edges: &[Edge],
        chosen: &[usize],
    ) -> Result<Part> {
        let mut distances = vec![0.0; edges.len()];
        let mut products = Mat::zeros(self.columns.len(), chosen.len());
        // A short last run leaves zeros, which add nothing.
        let mut values = Mat::zeros(RUN, self.columns.len());
        for first in rows.clone().step_by(RUN) {
            self.context.check()?;
            self.read(needed, first..rows.end.min(first + RUN), &mut values);
            add_distances(&mut distances, edges, &values);
            let across: Vec<f64> =
                chosen.iter().flat_map(|&j| values.col_as_slice(j)).copied().collect();
            let across = MatRef::from_column_major_slice(&across, RUN, chosen.len());
            linalg::multiply_into(products.as_mut(), Accum::Add, values.transpose(), across, 1.0);
        }
        Ok(Part { distances, products })
    }

    /// Writes some rows of the standardised `columns` to those columns of `out`.
    fn read(&self, columns: &[usize], rows: Range<usize>, out: &mut Mat<f64>) {
        let mut raw = vec![0.0; GROUP * RUN];
        for members in columns.chunks(GROUP) {
            let numbers: Vec<&Numbers> = members.iter().map(|&j| self.columns[j]).collect();
            read_columns(&numbers, rows.clone(), &mut raw);
            for (&j, raw) in members.iter().zip(raw.chunks(rows.len())) {
                let Spread { count, anchor, offset, deviation } = self.spreads[j];
                let scale = 1.0 / (deviation * count.sqrt());
                let (values, rest) = out.col_as_slice_mut(j).split_at_mut(rows.len());
                rest.fill(0.0);
                simd::vectorized(
                    #[inline(always)]
                    || {
                        values
                            .iter_mut()
                            .zip(raw)
                            .for_each(|(z, x)| *z = ((x - anchor) - offset) * scale)
                    },
                );
            }
        }
    }
}

fn add_distances(sums: &mut [f64], edges: &[Edge], values: &Mat<f64>) {
    simd::vectorized(
        #[inline(always)]
        || {
            for (sum, Edge { pair: [a, b], r }) in sums.iter_mut().zip(edges) {
                let (a, b, sign) = (values.col_as_slice(*a), values.col_as_slice(*b), r.signum());
                *sum += simd::sum_pairs(a, b, |a, b| (a - sign * b) * (a - sign * b));
            }
        },
    );
}

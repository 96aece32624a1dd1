//! One output of the model in a form that scores candidates by matrix products.
//!
//! With `X` the model's columns, `W` the working weights and `L·Lᵀ = XᵀWX + λI`, the basis is
//! `Q = √W·X·L⁻ᵀ`. For a candidate `z` and `a = √W·z`, the part that the model cannot express is
//! `ã = a − Q·Qᵀa`, and adding `z` lowers the deviance by `(aᵀρ)² / (aᵀa − ‖Qᵀa‖² + λ)`, where `ρ`
//! holds the residuals divided by `√W`.

use super::super::screen::Signal;
use super::fit::{Fit, Output};
use crate::linalg::{self, Accum, Mat, MatMut, MatRef, column, product_cells};
use crate::models::penalised_factor;
use crate::supervision::pick;
use crate::{Result, simd};

/// Rows that hold less than this share of the mean information are left out of a class's block.
const NEGLIGIBLE: f64 = 0.1;

/// A robust block holds residuals within this many standard deviations.
const RESIDUAL_LIMIT: f64 = 3.0;

pub(super) struct Block {
    /// The lens's rows that matter to this output.
    rows: Vec<usize>,
    /// The same, among the rows of the search.
    pub source: Vec<usize>,
    /// Whether those are all of them.
    complete: bool,
    roots: Vec<f32>,
    /// `Q`, and then `ρ`, column after column.
    basis: Vec<f32>,
    width: usize,
    penalty: f64,
    /// `ρᵀρ` with the penalty: the deviance that is left in these rows, for a quantity.
    pub unexplained: f64,
    /// For each of the model's columns, how much the deviance would rise without it.
    pub importance: Vec<f64>,
    /// The correlation of residuals within a group.
    pub group_correlation: f64,
}

/// What a candidate does for one output.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Effect {
    pub slope: f64,
    pub curvature: f64,
}

impl Effect {
    pub fn drop(self) -> f64 {
        self.slope * self.slope / self.curvature
    }
}

impl Block {
    /// The block of `output` within the given rows of the search.
    pub fn new(fit: &Fit, output: &Output, lens_rows: &[usize], robust: bool) -> Result<Self> {
        let information = |row: usize| output.weights[row] + output.residuals[row].powi(2);
        let floor = match fit.is_gaussian() {
            true => 0.0,
            false => {
                NEGLIGIBLE * lens_rows.iter().map(|&row| information(row)).sum::<f64>()
                    / lens_rows.len() as f64
            }
        };
        let rows: Vec<usize> =
            (0..lens_rows.len()).filter(|&at| information(lens_rows[at]) >= floor).collect();
        let source = pick(lens_rows, &rows);
        let (count, width) = (rows.len(), fit.design.width());
        // A confidently wrong row has next to no weight, and would have no limit on its residual.
        let least =
            |row: usize| if fit.is_gaussian() { 0.0 } else { 0.01 * output.residuals[row].abs() };
        let roots: Vec<f64> = source
            .iter()
            .map(|&row| output.weights[row].max(least(row)).max(1e-20).sqrt())
            .collect();
        let mut residuals: Vec<f64> =
            source.iter().zip(&roots).map(|(&row, root)| output.residuals[row] / root).collect();
        let mut cells = Vec::with_capacity(count * width);
        for values in (0..width).map(|j| fit.design.column(j)) {
            cells.extend(source.iter().zip(&roots).map(|(&row, root)| values[row] * root));
        }
        let x = MatRef::from_column_major_slice(&cells, count, width);

        let share = (simd::dot(&roots, &roots) / simd::sum(&output.weights)).min(1.0);
        let penalty = |j: usize| share * fit.penalty_on(j);
        let mut inverse = Mat::identity(width, width);
        linalg::solve_lower(penalised_factor(linalg::gram(x), penalty)?.as_ref(), inverse.as_mut());

        // One Newton step makes the fit optimal for just these rows.
        let mut gradient = product_cells(x.transpose(), column(&residuals));
        gradient
            .iter_mut()
            .enumerate()
            .for_each(|(j, it)| *it -= penalty(j) * output.coefficients[j]);
        let solve = |gradient: &[f64]| {
            product_cells(
                inverse.transpose(),
                column(&product_cells(inverse.as_ref(), column(gradient))),
            )
        };
        let step = solve(&gradient);
        simd::add_scaled(&mut residuals, -1.0, &product_cells(x, column(&step)));
        let held: f64 =
            (0..width).map(|j| penalty(j) * (output.coefficients[j] + step[j]).powi(2)).sum();

        if robust && fit.is_gaussian() {
            let limit = RESIDUAL_LIMIT * (simd::dot(&residuals, &residuals) / count as f64).sqrt();
            let change: Vec<f64> =
                residuals.iter().map(|it| it.max(-limit).min(limit) - it).collect();
            simd::add_scaled(&mut residuals, 1.0, &change);
            simd::add_scaled(
                &mut residuals,
                -1.0,
                &product_cells(x, column(&solve(&product_cells(x.transpose(), column(&change))))),
            );
        }

        let mut basis = vec![0.0; count * (width + 1)];
        const STRIPE: usize = 256;
        for first in (0..count).step_by(STRIPE) {
            let length = STRIPE.min(count - first);
            let stripe = product_cells(x.subrows(first, length), inverse.transpose());
            for (out, values) in basis.chunks_mut(count).zip(stripe.chunks(length)) {
                out[first..].iter_mut().zip(values).for_each(|(out, &value)| *out = value as f32);
            }
        }
        basis[count * width..]
            .iter_mut()
            .zip(&residuals)
            .for_each(|(out, &value)| *out = value as f32);
        let variance = |j: usize| simd::dot(inverse.col_as_slice(j), inverse.col_as_slice(j));
        let clustering = |terms: &[f32]| fit.problem.clustering(&source, terms);
        let most = clustering(&vec![1.0; count]);
        let group_correlation =
            if most > 0.0 { (clustering(&basis[count * width..]) / most).min(1.0) } else { 0.0 };
        Ok(Self {
            group_correlation,
            complete: count == lens_rows.len(),
            rows,
            source,
            roots: roots.iter().map(|&root| root as f32).collect(),
            basis,
            width,
            penalty: penalty(1),
            unexplained: simd::dot(&residuals, &residuals) + held,
            importance: (0..width).map(|j| output.coefficients[j].powi(2) / variance(j)).collect(),
        })
    }

    /// `ρ`.
    pub fn residuals(&self) -> &[f32] {
        &self.basis[self.rows.len() * self.width..]
    }

    pub fn signal(&self) -> Signal<'_> {
        Signal { rows: &self.source, roots: &self.roots, residuals: self.residuals() }
    }

    /// Weighs candidates, each given in all the lens's rows, and projects them on the basis.
    pub fn project<'c>(
        &self,
        candidates: impl ExactSizeIterator<Item = &'c [f32]>,
        work: &mut Projection,
    ) {
        let (count, batch) = (self.rows.len(), candidates.len());
        work.weighted.resize(count * batch, 0.0);
        work.along.resize((self.width + 1) * batch, 0.0);
        work.effects.clear();
        simd::vectorized(
            #[inline(always)]
            || {
                for (out, values) in work.weighted.chunks_mut(count).zip(candidates) {
                    if self.complete {
                        out.iter_mut()
                            .zip(values)
                            .zip(&self.roots)
                            .for_each(|((out, value), root)| *out = value * root);
                    } else {
                        out.iter_mut()
                            .zip(&self.rows)
                            .zip(&self.roots)
                            .for_each(|((out, &row), root)| *out = values[row] * root);
                    }
                    let length = f64::from(simd::sum_pairs(out, out, |a, b| a * b));
                    work.effects.push(Effect { slope: 0.0, curvature: length });
                }
            },
        );
        linalg::multiply_into(
            MatMut::from_column_major_slice_mut(&mut work.along, self.width + 1, batch),
            Accum::Replace,
            MatRef::from_row_major_slice(&self.basis, self.width + 1, count),
            MatRef::from_column_major_slice(&work.weighted, count, batch),
            1.0,
        );
        for (effect, along) in work.effects.iter_mut().zip(work.along.chunks(self.width + 1)) {
            let explained: f64 = along[..self.width].iter().map(|&it| f64::from(it).powi(2)).sum();
            let rounding = 2e-6 * effect.curvature;
            effect.slope = f64::from(along[self.width]);
            effect.curvature = (effect.curvature - explained).max(rounding) + self.penalty;
        }
    }

    /// Keeps only the `wanted` candidates of a projection, and turns each `a` into `ã`.
    pub fn residualise(&self, wanted: &[usize], work: &mut Projection) {
        let (count, height) = (self.rows.len(), self.width + 1);
        for (to, &from) in wanted.iter().enumerate().filter(|(to, from)| to != *from) {
            work.weighted.copy_within(from * count..(from + 1) * count, to * count);
            work.along.copy_within(from * height..(from + 1) * height, to * height);
            work.effects[to] = work.effects[from];
        }
        let batch = wanted.len();
        work.weighted.truncate(count * batch);
        linalg::multiply_into(
            MatMut::from_column_major_slice_mut(&mut work.weighted, count, batch),
            Accum::Add,
            MatRef::from_column_major_slice(&self.basis[..count * self.width], count, self.width),
            MatRef::from_column_major_slice(&work.along[..height * batch], height, batch)
                .subrows(0, self.width),
            -1.0,
        );
    }
}

/// A batch of candidates as one block sees them.
#[derive(Default)]
pub(super) struct Projection {
    /// `a` or `ã`, candidate after candidate.
    pub weighted: Vec<f32>,
    along: Vec<f32>,
    pub effects: Vec<Effect>,
}

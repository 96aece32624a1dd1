//! Cross-validation: what each row looks like to a model that has not seen it.

use super::model::Model;
use super::prepare::{Prepared, standardize};
use super::rows::{Rows, add_product, apply, product, view_mut};
use super::segments::Partition;
use super::{AugmentSettings, Method, Scope, remainder};
use crate::linalg::{Reborrow, ReborrowMut};
use crate::{Context, Error, Result, simd};

/// The outcome for every row, in the order of the partition's segments.
pub(super) struct HeldOut {
    pub partition: Partition,
    /// The global model, cut to the components that every local model has.
    pub model: Model,
    /// One row per segment.
    pub d: Rows,
    /// The local scores, times D.
    pub scores: Rows,
    /// The local residuals.
    pub residuals: Rows,
    /// Their squared lengths.
    pub q: Vec<f64>,
}

/// One segment's share of a [`HeldOut`].
struct Share<'h> {
    d: &'h mut [f64],
    scores: &'h mut [f64],
    residuals: &'h mut [f64],
    /// The components that its local model reached.
    components: usize,
}

/// What every local model of one table has in common.
pub(super) struct Validator<'v> {
    pub data: &'v Prepared,
    pub method: Method,
    pub settings: &'v AugmentSettings,
    pub context: &'v Context,
}

impl Validator<'_> {
    /// Holds out each segment in turn.
    pub fn run(&self, global: &Model, partition: Partition) -> Result<HeldOut> {
        let (count, width) = (self.data.rows.count(), self.data.x_range().len());
        let mut components = global.components().min(partition.most_components());
        while components > 0 {
            let model = global.truncated(components);
            let mut d = Rows::zeros(partition.count(), components);
            let mut scores = Rows::zeros(count, components);
            let mut residuals = Rows::zeros(count, width);
            let parts = partition.split(&mut scores.cells, components).into_iter();
            let parts = d.iter_mut().zip(parts.zip(partition.split(&mut residuals.cells, width)));
            let mut shares: Vec<Share> = parts
                .map(|(d, (scores, residuals))| Share { d, scores, residuals, components })
                .collect();
            let passes = if self.method == Method::Pls { 2 * components } else { width / 6 };
            let visit = |segment, share: &mut Share, remainder| {
                self.hold_out(&model, &partition, segment, remainder, share)
            };
            remainder::for_each(&self.data.rows, &partition, passes, &mut shares, visit)?;
            let reached = shares.iter().map(|share| share.components).min().unwrap_or(0);
            if reached == components {
                let q = residuals.iter().map(|row| simd::dot(row, row)).collect();
                return Ok(HeldOut { partition, model, d, scores, residuals, q });
            }
            components = reached;
        }
        Err(Error::Data(format!(
            "holding out one of the {} segments leaves too little to fit a component: the other \
             rows are fewer than 2, or do not vary, or do not vary with the target",
            partition.count()
        )))
    }

    fn hold_out(
        &self,
        global: &Model,
        partition: &Partition,
        segment: usize,
        mut remainder: Rows,
        share: &mut Share,
    ) -> Result<()> {
        self.context.check()?;
        let width = self.data.x_range().len();
        for (row, &i) in share.residuals.chunks_exact_mut(width).zip(partition.members(segment)) {
            row.copy_from_slice(&self.data.rows.row(i)[self.data.x_range()]);
        }
        if self.settings.scope == Scope::Local {
            let (shifts, divisors) = self.prepare_locally(&mut remainder, partition, segment);
            let rows = share.residuals.chunks_exact_mut(width);
            rows.for_each(|row| standardize(row, &shifts[1..], &divisors[1..]));
        }
        let mut local = Model::fit(self.method, self.data, &remainder, global.components())?;
        share.components = local.components();
        if local.components() < global.components() {
            return Ok(());
        }
        local.align_with(global);
        share.d.copy_from_slice(&local.ratios_to(global));

        let mut rows = view_mut(share.residuals, width);
        let mut scores = view_mut(share.scores, share.components);
        product(scores.rb_mut(), rows.rb(), local.weights.view().transpose());
        add_product(rows.rb_mut(), -1.0, scores.rb(), local.loadings.view());
        for row in share.scores.chunks_exact_mut(share.components) {
            row.iter_mut().zip(&*share.d).for_each(|(score, d)| *score *= d);
        }
        Ok(())
    }

    /// Centres and scales `remainder` by its own statistics, and returns the shifts and divisors.
    fn prepare_locally(
        &self,
        remainder: &mut Rows,
        partition: &Partition,
        segment: usize,
    ) -> (Vec<f64>, Vec<f64>) {
        let count = (self.data.rows.count() - partition.members(segment).len()) as f64;
        let width = remainder.width;
        // Condensing turns the column of ones into this, and means are still multiples of it.
        let ones: Vec<f64> = remainder.iter().map(|row| row[0]).collect();
        let mut means = vec![0.0; width];
        apply(&mut means, remainder.view().transpose(), &ones);
        means.iter_mut().for_each(|sum| *sum /= count);
        let add_means = |rows: &mut Rows, sign: f64| {
            rows.iter_mut().zip(&ones).for_each(|(row, one)| {
                simd::add_scaled(row, sign * one, &means);
            });
        };
        add_means(remainder, -1.0);
        let mut divisors = vec![1.0; width];
        if self.settings.scale {
            let (x, y) = (&self.data.x, &self.data.y);
            let squares = remainder.column_squares(0..width);
            let global = x.squares.iter().chain(&y.squares).zip(x.ranges.iter().chain(&y.ranges));
            for (j, (global_square, &range)) in (1..).zip(global) {
                let mut values = partition.others(segment).map(|i| self.data.rows.row(i)[j]);
                let is_constant = squares[j] <= f64::EPSILON * global_square
                    && values.next().is_some_and(|first| values.all(|value| value == first));
                // A constant column has no spread of its own. Its range over all rows is 1 for a
                // dummy, and follows the column's units.
                divisors[j] = match is_constant || squares[j] == 0.0 {
                    true if range > 0.0 => range,
                    true => 1.0,
                    false => (squares[j] / (count - 1.0)).sqrt(),
                };
            }
        }
        if !self.settings.center {
            add_means(remainder, 1.0);
            means.fill(0.0);
        }
        if self.settings.scale {
            let zeros = vec![0.0; width];
            remainder.iter_mut().for_each(|row| standardize(row, &zeros, &divisors));
        }
        (means, divisors)
    }
}

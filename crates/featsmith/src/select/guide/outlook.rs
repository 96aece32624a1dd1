//! What adding, dropping and swapping columns would do to a fit. The figures are exact for least
//! squares, and one Newton step's worth for logistic regression.

use super::partners::Partners;
use crate::linalg::{self, Mat, MatRef};
use crate::select::space::{Space, Subset};
use crate::simd;

/// Added to the curvature that a column has left, which is only rounding if the fit spans it.
const FLOOR: f64 = 1e-10;

/// One output's loss as a quadratic in the coefficients of all columns.
pub(super) struct Quadratic {
    /// The inverse of the Cholesky factor of the fitted columns' Hessian.
    inverse: Mat<f64>,
    /// Each column's coordinates in an orthonormal basis of the fitted ones.
    coordinates: Mat<f64>,
    /// Each column's own curvature, and what the fitted columns leave of it.
    own: Vec<f64>,
    left: Vec<f64>,
    /// Minus the gradient.
    pull: Vec<f64>,
    coefficients: Vec<f64>,
}

impl Quadratic {
    /// `cross` is the Hessian between all columns and the fitted ones, of which `factor` is the
    /// Cholesky factor. An intercept, if there is one, comes first.
    pub fn new(
        cross: MatRef<f64>,
        factor: &Mat<f64>,
        own: Vec<f64>,
        pull: Vec<f64>,
        coefficients: Vec<f64>,
    ) -> Self {
        let mut inverse = Mat::identity(factor.nrows(), factor.nrows());
        linalg::solve_lower(factor.as_ref(), inverse.as_mut());
        let coordinates = linalg::multiply(cross, inverse.transpose());
        let mut left = own.clone();
        for axis in 0..coordinates.ncols() {
            left.iter_mut()
                .zip(coordinates.col_as_slice(axis))
                .for_each(|(left, z)| *left -= z * z);
        }
        left.iter_mut().zip(&own).for_each(|(left, own)| *left = left.max(0.0) + FLOOR * own);
        Self { inverse, coordinates, own, left, pull, coefficients }
    }

    /// For the fitted column that is `back` places from the end: its place, its coefficient and
    /// that coefficient's variance.
    fn fitted(&self, back: usize) -> (usize, f64, f64) {
        let at = self.coefficients.len() - back;
        let column = self.inverse.col_as_slice(at);
        (at, self.coefficients[at], simd::dot(column, column))
    }

    fn pair_gain(&self, &(a, b, r): &Partners) -> f64 {
        let z = &self.coordinates;
        let spanned: f64 = (0..z.ncols()).map(|axis| z[(a, axis)] * z[(b, axis)]).sum();
        let shared = r * (self.own[a] * self.own[b]).sqrt() - spanned;
        let b_after_a = self.left[b] - shared * shared / self.left[a];
        let pull = self.pull[b] - shared * self.pull[a] / self.left[a];
        let second = if b_after_a > FLOOR * self.own[b] { pull * pull / b_after_a } else { 0.0 };
        self.pull[a].powi(2) / self.left[a] + second
    }
}

/// A change of subset and the fall in the loss that it promises.
#[derive(Debug, Clone, Default)]
pub(super) struct Move {
    pub gain: f64,
    added: Vec<usize>,
    /// If none is named, the least useful columns make room.
    dropped: Option<usize>,
}

pub(super) struct Outlook<'a> {
    space: &'a Space,
    pub subset: Subset,
    outputs: Vec<Quadratic>,
    /// Whether each column can be added.
    open: Vec<bool>,
    /// The places of the columns that may go, with the cost of losing each, dearest first.
    members: Vec<(usize, f64)>,
    /// The columns that would add most, best first.
    pub additions: Vec<usize>,
}

impl<'a> Outlook<'a> {
    pub fn new(space: &'a Space, subset: &[usize], outputs: Vec<Quadratic>) -> Self {
        let mut open: Vec<bool> = (0..outputs[0].own.len()).map(|j| space.is_free(j)).collect();
        subset.iter().for_each(|&j| open[j] = false);
        let cost = |at: usize| -> f64 {
            let fitted = outputs.iter().map(|output| output.fitted(subset.len() - at));
            fitted.map(|(_, slope, variance)| slope * slope / variance).sum()
        };
        let free = (0..subset.len()).filter(|&at| space.is_free(subset[at]));
        let mut members: Vec<_> = free.map(|at| (at, cost(at))).collect();
        members.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut best = Best::new(subset.len() + 16);
        for j in (0..open.len()).filter(|&j| open[j]) {
            best.offer(outputs.iter().map(|it| it.pull[j].powi(2) / it.left[j]).sum(), j);
        }
        let additions = best.items.into_iter().map(|(_, j)| j).collect();
        Self { space, subset: subset.to_vec(), outputs, open, members, additions }
    }

    /// The `count` best swaps of one column for another.
    pub fn swaps(&self, count: usize) -> Vec<Move> {
        let regress =
            |it: &Quadratic| linalg::multiply(it.coordinates.as_ref(), it.inverse.as_ref());
        let regressions: Vec<Mat<f64>> = self.outputs.iter().map(regress).collect();
        let mut best = Best::new(count);
        let mut gains = vec![0.0; self.open.len()];
        for &(member, cost) in self.members.iter().rev() {
            gains.fill(-cost);
            for (output, regression) in self.outputs.iter().zip(&regressions) {
                let (at, slope, variance) = output.fitted(self.subset.len() - member);
                let columns =
                    regression.col_as_slice(at).iter().zip(&output.pull).zip(&output.left);
                let per_variance = 1.0 / variance;
                simd::vectorized(
                    #[inline(always)]
                    || {
                        for (gain, ((share, pull), left)) in gains.iter_mut().zip(columns) {
                            let freed = share * per_variance;
                            *gain += (pull + freed * slope).powi(2) / (left + freed * share);
                        }
                    },
                );
            }
            if simd::range(&gains).1 > best.floor {
                let open = gains.iter().enumerate().filter(|&(j, _)| self.open[j]);
                open.for_each(|(j, &gain)| best.offer(gain, (j, self.subset[member])));
            }
        }
        let swap = |(gain, (new, old))| Move { gain, added: vec![new], dropped: Some(old) };
        best.items.into_iter().map(swap).collect()
    }

    /// The `count` best pairs to put in place of the two least useful columns.
    pub fn pairs(&self, partners: &[Partners], count: usize) -> Vec<Move> {
        let [.., (_, second), (_, least)] = self.members[..] else {
            return Vec::new();
        };
        let mut best = Best::new(count);
        for pair in partners.iter().filter(|&&(a, b, _)| self.open[a] && self.open[b]) {
            let gain: f64 = self.outputs.iter().map(|output| output.pair_gain(pair)).sum();
            best.offer(gain - second - least, [pair.0, pair.1]);
        }
        best.items
            .iter()
            .map(|&(gain, pair)| Move { gain, added: pair.into(), dropped: None })
            .collect()
    }

    /// The allowed subset of `size` columns that comes nearest to making the move.
    pub fn subset(&self, step: &Move, size: usize) -> Subset {
        let leaving = step.dropped.map_or(&[][..], |j| self.space.unit(j));
        let staying = self.members.iter().map(|&(at, _)| self.subset[at]);
        let wanted = step.added.iter().copied().chain(staying.filter(|j| !leaving.contains(j)));
        self.space.fill(size, wanted.chain(self.additions.iter().chain(leaving).copied()))
    }
}

/// The items of greatest value, best first.
struct Best<T> {
    items: Vec<(f64, T)>,
    room: usize,
    /// What a value must exceed to get in.
    floor: f64,
}

impl<T> Best<T> {
    fn new(room: usize) -> Self {
        Self { items: Vec::with_capacity(room + 1), room, floor: f64::NEG_INFINITY }
    }

    #[inline(always)]
    fn offer(&mut self, value: f64, item: T) {
        if value > self.floor {
            self.items.insert(self.items.partition_point(|it| it.0 >= value), (value, item));
            self.items.truncate(self.room);
            self.floor = self.items.get(self.room - 1).map_or(self.floor, |it| it.0);
        }
    }
}

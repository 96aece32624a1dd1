//! The Pearson moments of every pair of some columns.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::pearson::Pearson;
use super::spread::{Joint, Shares, Spread};
use super::tiles::{self, places};
use crate::filter::work;
use crate::linalg::Mat;
use crate::memory::{ensure_fits, readable_count};
use crate::table::Numbers;
use crate::{Context, Result};

/// Rows summarised at a time: enough that merging costs little, few enough to stay in the cache.
pub(super) const SLAB_ROWS: usize = 4096;
/// Columns on the side of a tile.
const SIDE: usize = 256;

/// The lower triangle, in square tiles.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Triangle {
    pub spreads: Vec<Spread>,
    tiles: Vec<Pairs>,
}

/// The pairs of a tile, in the order of [`places`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
enum Pairs {
    /// Nothing is missing, so the columns' own spreads serve, and each pair needs only its r.
    Complete(Vec<f64>),
    Incomplete(Vec<Joint>),
}

/// The columns down and across a tile.
struct Span(Range<usize>, Range<usize>);

impl Span {
    fn all(width: usize) -> impl Iterator<Item = Self> {
        let side = move |first: usize| first..width.min(first + SIDE);
        let tiles = places(width.div_ceil(SIDE), width.div_ceil(SIDE), true);
        tiles.map(move |(i, j)| Self(side(i * SIDE), side(j * SIDE)))
    }

    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        places(self.0.len(), self.1.len(), self.0 == self.1)
    }

    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.places().map(|(i, j)| (self.0.start + i, self.1.start + j))
    }
}

impl Pairs {
    /// The pair of columns `(i, j)`, which is at `at` in this tile.
    #[inline]
    fn joint(&self, at: usize, (i, j): (usize, usize), spreads: &[Spread]) -> Joint {
        match self {
            Self::Complete(r) => Joint { x: spreads[i], y: spreads[j], r: r[at] },
            Self::Incomplete(joints) => joints[at],
        }
    }
}

impl Triangle {
    /// The moments of `columns`, in memory that does not grow with the rows.
    pub fn of(columns: &[&Numbers], rows: usize, context: &Context) -> Result<Self> {
        let slabs = rows.div_ceil(SLAB_ROWS).max(1);
        let slab = |k| Self::of_slab(columns, k * rows / slabs..(k + 1) * rows / slabs, context);
        // Wide slabs have tiles enough to share among the threads.
        let at_once = (4 * SIDE / columns.len().max(16)).max(1);
        let mut total: Option<Self> = None;
        for first in (0..slabs).step_by(at_once) {
            context.report("correlating", first, slabs)?;
            for part in work::map(first..slabs.min(first + at_once), slab)? {
                match &mut total {
                    Some(total) => total.merge(&part)?,
                    None => total = Some(part),
                }
            }
        }
        total.map_or_else(|| slab(0), Ok)
    }

    fn of_slab(columns: &[&Numbers], rows: Range<usize>, context: &Context) -> Result<Self> {
        let pearson = Pearson::new(columns, rows, 0, context)?;
        let (data, width) = (&pearson.standardised, columns.len());
        let complete = (0..width).all(|j| data.is_complete(j));
        let each = if complete { size_of::<f64>() } else { size_of::<Joint>() };
        let what = || format!("the moments of {} columns", readable_count(width));
        let bytes = 0.5 * (width as f64).powi(2) * each as f64;
        ensure_fits(bytes, what, "fit on rows held in memory, which needs no whole matrix")?;
        let tiles = work::map(Span::all(width), |span| {
            context.check()?;
            let lower = span.0 == span.1;
            let (down, across) = (Vec::from_iter(span.0.clone()), Vec::from_iter(span.1.clone()));
            if !down.iter().chain(&across).all(|&j| data.is_complete(j)) {
                return Ok(Pairs::Incomplete(pearson.joints(&down, &across, lower).collect()));
            }
            let mut products = Mat::zeros(down.len(), across.len());
            data.products(&down, &across, lower, products.as_mut());
            let column = |j| &products.col_as_slice(j)[if lower { j } else { 0 }..];
            Ok(Pairs::Complete(Vec::from_iter((0..across.len()).map(column)).concat()))
        })?;
        Ok(Self { spreads: pearson.standardised.spreads, tiles })
    }

    /// Adds the rows of `other`, which has the same columns.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let (merged, shares): (Vec<Spread>, Vec<Shares>) =
            self.spreads.iter().zip(&other.spreads).map(|(a, b)| a.merge(*b)).unzip();
        let tiles = Span::all(merged.len()).zip(self.tiles.iter_mut().zip(&other.tiles));
        work::map(tiles, |(span, (own, more))| {
            if let (Pairs::Complete(own), Pairs::Complete(more)) = (&mut *own, more) {
                span.pairs().enumerate().for_each(|(at, (i, j))| {
                    own[at] = shares[i].blend(shares[j], own[at], more[at]);
                });
                return Ok(());
            }
            let merge = |(at, pair)| {
                own.joint(at, pair, &self.spreads).merge(more.joint(at, pair, &other.spreads))
            };
            *own = Pairs::Incomplete(span.pairs().enumerate().map(merge).collect());
            Ok(())
        })?;
        self.spreads = merged;
        Ok(())
    }

    /// The whole matrix of correlations.
    pub fn correlations(&self, min_overlap: usize, context: &Context) -> Result<Vec<f64>> {
        let width = self.spreads.len();
        let spans: Vec<Span> = Span::all(width).collect();
        tiles::symmetric(width, SIDE, context, |top, left, mut out| {
            let tile = spans.partition_point(|span| (span.1.start, span.0.start) < (left, top));
            spans[tile].places().enumerate().for_each(|(at, (i, j))| {
                let joint = self.tiles[tile].joint(at, (top + i, left + j), &self.spreads);
                out[(i, j)] = joint.correlation(min_overlap);
            });
        })
    }

    /// Whether the parts have the sizes that `width` columns give.
    pub fn has_width(&self, width: usize) -> bool {
        let sizes = self.tiles.iter().map(|tile| match tile {
            Pairs::Complete(r) => r.len(),
            Pairs::Incomplete(joints) => joints.len(),
        });
        self.spreads.len() == width && sizes.eq(Span::all(width).map(|span| span.places().count()))
    }
}

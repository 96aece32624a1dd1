//! A faster way to the same columns, for Pearson on a wide table without missing values.
//!
//! All correlations are estimated in 16 bits. Those that might be above the threshold are then
//! computed exactly. The others enter only the sums that choose between two columns: where two sums
//! are too close to call, both are computed exactly, and the strategy runs again.

mod doubts;
mod exact;
mod kernel;
mod rounded;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub(super) use doubts::Doubts;

use self::exact::{Edge, Exact};
use self::rounded::Rounded;
use super::correlation::spread::Spread;
use super::correlation::{MAX_HELD_COLUMNS, ensure_matrix_fits, numeric, tiles};
use super::strategy::{Judge, Reason};
use super::{Correlations, FilterSettings, Linkage, MAX_STORED_COLUMNS, Method, Strategy, work};
use crate::memory::ensure_fits;
use crate::table::Numbers;
use crate::{Context, Result, Table, Target, simd};

/// With fewer rows the exact product is not what takes the time.
const MIN_ROWS: usize = 1000;
/// One product is faster than computing more than this share of the pairs one by one.
const MAX_EDGE_SHARE: f64 = 0.08;

/// The columns to drop, with correlations that are exact only above the threshold; or `None` where
/// screening does not apply or would not pay.
pub(super) fn drops(
    table: &Table,
    target: Option<&Target>,
    settings: &FilterSettings,
    context: &Context,
) -> Result<Option<(Correlations<'static>, Vec<Reason>)>> {
    let (columns, rows) = (numeric(table), table.rows());
    let width = columns.len();
    let applies = settings.method == Method::Pearson
        && (settings.strategy != Strategy::Cluster || settings.linkage == Linkage::Complete)
        && (MAX_STORED_COLUMNS + 1..=MAX_HELD_COLUMNS).contains(&width)
        && rows >= MIN_ROWS.max(settings.overlap(rows))
        && ensure_fits(2.2 * rows as f64 * width as f64, String::new, "").is_ok();
    let Some(kernel) = applies.then(kernel::available).and_then(|all| all.first().copied()) else {
        return Ok(None);
    };
    if !looks_sparse(&columns, rows, settings.threshold) {
        return Ok(None);
    }
    ensure_matrix_fits(width)?;
    context.run(|| {
        let Some(rounded) = Rounded::new(&columns, rows, context)? else { return Ok(None) };
        let matrix = rounded.estimates(kernel, context)?;
        let (steps, spreads) =
            rounded.columns.iter().map(|it| (it.largest_step(), it.spread)).unzip();
        drop(rounded);
        let doubts = Doubts::new(steps, &matrix)?;
        let Some(edges) = edges(&matrix, width, settings.threshold, &doubts)? else {
            return Ok(None);
        };
        let mut correlations = Correlations::stored(table, matrix, target, settings, context)?;
        let exact = Exact { columns: &columns, spreads, rows, context };
        let reasons = settle(&mut correlations, &edges, doubts, &exact, settings)?;
        Ok(reasons.map(|reasons| (correlations, reasons)))
    })
}

/// Makes `edges` exact, and runs the strategy until none of its decisions is in doubt; `None` if
/// that takes more work than the exact matrix would.
fn settle(
    correlations: &mut Correlations,
    edges: &[Edge],
    mut doubts: Doubts,
    exact: &Exact,
    settings: &FilterSettings,
) -> Result<Option<Vec<Reason>>> {
    // A pass over the table costs about as much as this many rows of the matrix.
    const PASS: usize = 64;
    let judge = |correlations: &Correlations, doubts: &Doubts| {
        Judge::new(correlations, settings, Some(doubts), exact.context)?.drops()
    };
    // A rehearsal on the estimates finds the doubts in time for the first pass, unless pairs are
    // so many that the estimates put them in another order.
    if edges.len() < 2 * correlations.width() {
        let might_be_copy = |edge: &&Edge| edge.r.abs() > 1.0 - doubts.margin(edge.pair[1]);
        doubts.set_copies(&Vec::from_iter(edges.iter().filter(might_be_copy)));
        judge(correlations, &doubts)?;
    }
    let (mut wanted, mut spent) = (doubts.take_wanted(), 0);
    for pass in 0.. {
        spent += wanted.len() + PASS;
        if spent > correlations.width() / 2 + 2 * PASS {
            break;
        }
        let edges = if pass == 0 { edges } else { &[] };
        let copies = exact.correct(correlations.held_mut(), edges, &wanted)?;
        if pass == 0 {
            doubts.set_copies(&copies);
        }
        doubts.set_exact(&wanted);
        let reasons = judge(correlations, &doubts)?;
        wanted = doubts.take_wanted();
        if wanted.is_empty() {
            return Ok(Some(reasons));
        }
    }
    Ok(None)
}

/// The pairs that might be above `threshold`, unless they are too many.
fn edges(
    estimates: &[f64],
    width: usize,
    threshold: f64,
    doubts: &Doubts,
) -> Result<Option<Vec<Edge>>> {
    let most = (MAX_EDGE_SHARE * (width * width / 2) as f64) as usize;
    let count = AtomicUsize::new(0);
    let mut rows = work::map(estimates.chunks(width).enumerate(), |(b, row)| {
        let floor = threshold - doubts.margin(b);
        let strong = row[..b].iter().enumerate().filter(|(_, r)| r.abs() > floor);
        let edges = Vec::from_iter(strong.map(|(a, &r)| Edge { pair: [a, b], r }));
        Ok(if count.fetch_add(edges.len(), Relaxed) <= most { edges } else { Vec::new() })
    })?;
    // The columns of a group have the same first partner, and then meet in the cache.
    rows.sort_by_key(|edges| edges.first().map(|edge| edge.pair[0]));
    Ok((count.into_inner() <= most).then(|| rows.into_iter().flatten().collect()))
}

/// Whether a small sample of the table is complete and has few correlated pairs.
fn looks_sparse(columns: &[&Numbers], rows: usize, threshold: f64) -> bool {
    const COLUMNS: usize = 48;
    const ROWS: usize = 256;
    let rows: Vec<usize> = (0..ROWS).map(|k| k * rows / ROWS).collect();
    // A prime step, so that a pattern in the columns is not followed.
    let sample = (0..COLUMNS).map(|k| columns[k * 104_729 % columns.len()].gather(&rows));
    let mut sample: Vec<Vec<f64>> = sample.collect();
    let complete = sample.iter_mut().all(|it| Spread::standardise(it).count == ROWS as f64);
    let correlated =
        |&(i, j): &(usize, usize)| i != j && simd::dot(&sample[i], &sample[j]).abs() > threshold;
    let count = tiles::places(COLUMNS, COLUMNS, true).filter(correlated).count();
    complete && (count as f64) < MAX_EDGE_SHARE * (COLUMNS * COLUMNS / 2) as f64
}

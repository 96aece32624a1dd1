//! A convex quadratic programme on the simplex, by sequential minimal optimisation: each step moves
//! weight between the two columns that promise the greatest fall (Fan, Chen and Lin, 2005).

use crate::select::correlations::Symmetric;
use crate::{Context, Result, simd};

/// The spread of the gradient at which to stop. It bounds the error of the objective.
const TOLERANCE: f64 = 1e-10;
/// Stands in for the curvature between two columns that are alike.
const FLAT: f64 = 1e-14;
/// Ends the slow tail of a nearly singular problem.
const STEPS_PER_COLUMN: usize = 500;
const LANES: usize = 16;

/// The minimiser of `scale·aᵀQa − bᵀa` with `a ≥ 0` and `Σa = 1`.
pub(super) struct Solution {
    pub weights: Vec<f64>,
    pub gradient: Vec<f64>,
    pub objective: f64,
}

/// Solves the programme. `q` must be positive semidefinite.
pub(super) fn minimise(
    q: &Symmetric,
    scale: f64,
    b: &[f64],
    context: &Context,
) -> Result<Solution> {
    let size = b.len();
    let diagonal: Vec<f64> = (0..size).map(|j| q.column(j)[j]).collect();
    // Most columns end without weight, so starting from one saves a step for each.
    let mut gradient = Vec::from_iter(b.iter().map(|b| -b));
    let (mut weights, first) = (vec![0.0; size], least(&gradient));
    weights[first] = 1.0;
    simd::add_scaled(&mut gradient, 2.0 * scale, q.column(first));
    let mut merits = vec![0.0; size];
    for _ in 0..STEPS_PER_COLUMN * size.max(200) {
        context.check()?;
        let step = simd::vectorized(
            #[inline(always)]
            || step((q, scale), &diagonal, &mut weights, &mut gradient, &mut merits),
        );
        if step.is_none() {
            break;
        }
    }
    let objective = (simd::dot(&weights, &gradient) - simd::dot(&weights, b)) / 2.0;
    Ok(Solution { weights, gradient, objective })
}

/// Moves weight to the column of least gradient; `None` at the minimum.
#[inline(always)]
fn step(
    (q, scale): (&Symmetric, f64),
    diagonal: &[f64],
    weights: &mut [f64],
    gradient: &mut [f64],
    merits: &mut [f64],
) -> Option<()> {
    let to = least(gradient);
    let (lowest, own, shared) = (gradient[to], diagonal[to], q.column(to));
    let curvature =
        |diagonal: f64, shared: f64| (scale * (own + diagonal - 2.0 * shared)).max(FLAT);
    let columns = weights.iter().zip(&*gradient).zip(diagonal.iter().zip(shared));
    for (merit, ((&weight, &slope), (&diagonal, &shared))) in merits.iter_mut().zip(columns) {
        let excess = slope - lowest;
        let fall = excess * excess / curvature(diagonal, shared);
        *merit = if (weight > 0.0) & (excess > TOLERANCE) { -fall } else { 0.0 };
    }
    let from = least(merits);
    if merits[from] == 0.0 {
        return None;
    }
    let free = (gradient[from] - lowest) / (2.0 * curvature(diagonal[from], shared[from]));
    let moved = free.min(weights[from]);
    weights[from] -= moved;
    weights[to] += moved;
    for (slope, (gained, lost)) in gradient.iter_mut().zip(shared.iter().zip(q.column(from))) {
        *slope += 2.0 * scale * moved * (gained - lost);
    }
    Some(())
}

/// The position of the first least value.
#[inline(always)]
fn least(values: &[f64]) -> usize {
    let (lowest, _) = simd::range(values);
    let holds = |chunk: &[f64; LANES]| chunk.iter().fold(false, |any, &it| any | (it == lowest));
    let (chunks, _) = values.as_chunks::<LANES>();
    let start = LANES * chunks.iter().position(holds).unwrap_or(chunks.len());
    start + values[start..].iter().position(|&value| value == lowest).unwrap_or(0)
}

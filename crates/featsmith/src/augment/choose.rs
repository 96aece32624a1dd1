//! Error against the number of components, and choosing that number.

use super::held_out::HeldOut;
use super::prepare::Prepared;

/// The most components that are tried.
pub(super) const MOST_AUTOMATIC: usize = 20;
/// A component is unstable if D widens its scores by more than this.
const MOST_WIDENING: f64 = 1.5;
/// The share of the variance that PCA may leave unexplained.
const UNEXPLAINED: f64 = 0.01;

/// The number of components to generate with, given a trial with as many as possible.
pub(super) fn components(trial: &HeldOut, data: &Prepared) -> usize {
    let errors = errors(trial, data);
    if trial.model.coefficients.is_empty() {
        let total: f64 = data.x.squares.iter().sum();
        let explained = trial.model.lengths.iter().scan(0.0, |sum, length| {
            *sum += length * length;
            Some(*sum)
        });
        let short = explained.take_while(|&sum| sum < (1.0 - UNEXPLAINED) * total).count();
        return (short + 1).min(errors.len());
    }
    let squares = trial.scores.column_squares(0..errors.len());
    let widths = squares.iter().zip(&trial.model.lengths);
    let stable = widths.take_while(|(square, length)| square.sqrt() <= MOST_WIDENING * **length);
    (0..stable.count()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).map_or(1, |best| best + 1)
}

/// The root mean squared error of the PV-set with 1, 2, … components: of the response in its own
/// units, or for PCA of the preprocessed cells.
pub(super) fn errors(held_out: &HeldOut, data: &Prepared) -> Vec<f64> {
    let (squares, columns, unit) = match held_out.model.coefficients.is_empty() {
        true => (residual_squares(held_out), data.columns(), data.x.unit),
        false => {
            let unit = data.y.divisors.iter().copied().fold(0.0, f64::max);
            (prediction_squares(held_out, data, unit), data.y_range().len(), unit)
        }
    };
    let cells = (columns * data.rows.count()) as f64;
    squares.into_iter().map(|square| unit * (square / cells).sqrt()).collect()
}

fn residual_squares(held_out: &HeldOut) -> Vec<f64> {
    let mut squares = held_out.scores.column_squares(0..held_out.model.components());
    let mut left: f64 = held_out.q.iter().sum();
    for square in squares.iter_mut().rev() {
        left += std::mem::replace(square, left);
    }
    squares
}

fn prediction_squares(held_out: &HeldOut, data: &Prepared, unit: f64) -> Vec<f64> {
    let mut squares = vec![0.0; held_out.model.components()];
    for (j, (place, divisor)) in data.y_range().zip(&data.y.divisors).enumerate() {
        let weight = (divisor / unit).powi(2);
        let coefficients: Vec<f64> = held_out.model.coefficients.iter().map(|c| c[j]).collect();
        for (scores, &i) in held_out.scores.iter().zip(&held_out.partition.order) {
            let mut left = data.rows.row(i)[place];
            for ((square, score), c) in squares.iter_mut().zip(scores).zip(&coefficients) {
                left -= score * c;
                *square += weight * left * left;
            }
        }
    }
    squares
}

//! The guarantees, and that every route to the correlations gives the same columns.

use proptest::prelude::{ProptestConfig, any, prop, prop_assert, prop_assert_eq, proptest};
use proptest::test_runner::RngSeed;
use rand::RngExt;

use super::*;
use crate::{Task, random};

/// Mixtures of a few factors, with copies, constants and coarse values among them.
pub(super) fn related(rows: usize, width: usize, missing: f64, seed: u64) -> Table<'static> {
    let mut random = random::stream(seed, "test", 0);
    let mut draw = |count| Vec::from_iter((0..count).map(|_| random.random_range(-1.0..1.0_f64)));
    let factors = [draw(rows), draw(rows), draw(rows)];
    let mut columns: Vec<Vec<f64>> = Vec::new();
    for j in 0..width {
        let (weights, noise, gaps) = (draw(4), draw(rows), draw(rows));
        let mix =
            |i: usize| (0..3).map(|k| weights[k] * factors[k][i]).sum::<f64>() + 0.2 * noise[i];
        let value = |i: usize| match weights[3] {
            _ if gaps[i].abs() < missing => f64::NAN,
            ..-0.9 => 0.1,
            ..-0.6 if j > 0 => -3.0 * columns[j / 2][i],
            ..-0.4 => (3.0 * mix(i)).round(),
            _ => mix(i),
        };
        columns.push((0..rows).map(value).collect());
    }
    Table::from_numbers(columns.into_iter().enumerate().map(|(j, it)| (format!("c{j}"), it)))
        .unwrap()
}

fn pairs(filter: &Filter) -> Vec<(usize, usize)> {
    filter.dropped.iter().map(|it| (it.column, it.partner)).collect()
}

fn choice<T: Clone + std::fmt::Debug, const N: usize>(all: [T; N]) -> prop::sample::Select<T> {
    prop::sample::select(all.to_vec())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn guarantees_hold_with_and_without_the_matrix(
        (rows, width, seed) in (0..60_usize, 1..40_usize, any::<u64>()),
        (threshold, missing) in (0.0..1.0, choice([0.0, 0.1, 0.6])),
        method in choice([Method::Pearson, Method::Spearman, Method::Kendall]),
        strategy in choice([Strategy::Iterative, Strategy::Cluster, Strategy::StepCorr]),
        linkage in choice([Linkage::Complete, Linkage::Average, Linkage::Single]),
        keep in choice([Keep::LeastRedundant, Keep::MostComplete, Keep::MostVariable]),
        protected in 0..4_usize,
    ) {
        let (table, context) = (related(rows, width, missing, seed), Context::default());
        let protect = table.names().iter().take(protected).cloned().collect();
        let settings = FilterSettings { threshold, method, strategy, keep, protect, linkage, min_overlap: None };
        let filter = settings.fit(&table, None, &context)?;
        let matrix = correlation_matrix(&table, method, &context)?;
        let correlated = |a: usize, b: usize| matrix[a * width + b].abs() > threshold;
        for &a in filter.kept.iter().filter(|&&a| a >= protected) {
            prop_assert!(filter.kept.iter().all(|&b| a == b || !correlated(a, b)));
        }
        for it in &filter.dropped {
            prop_assert!(it.column >= protected && correlated(it.column, it.partner));
            prop_assert!(it.r.abs() <= 1.0 && it.r == matrix[it.column * width + it.partner]);
            prop_assert!(strategy == Strategy::StepCorr || filter.kept.contains(&it.partner));
        }
        let computed = Correlations::holding(0, &table, None, &settings, &context)?;
        prop_assert_eq!(pairs(&settings.fit_correlations(computed, &context)?), pairs(&filter));
    }
}

#[test]
fn batches_fit_as_the_whole_table_does() -> Result<()> {
    let context = Context::default();
    let settings = FilterSettings { keep: Keep::Target, ..FilterSettings::default() };
    // Narrow; wide and held; wide and long enough to be summarised.
    for (rows, width) in [(500, 30), (200, 1010), (1150, 1010)] {
        let table = related(rows, width, 0.0, 1);
        let target = related(rows, 1, 0.0, 1).columns()[0].clone();
        let mut batches = Batches::new(&settings, Task::Auto)?;
        for part in Vec::from_iter(0..rows).chunks(70) {
            batches.add(&table.take(part), Some(&target.take(part)), &context)?;
        }
        let target = Target::from_column(&target, Task::Auto)?;
        assert_eq!(
            pairs(&batches.fit(&context)?),
            pairs(&settings.fit(&table, Some(&target), &context)?)
        );
    }
    Ok(())
}

#[test]
fn damaged_moments_are_refused() -> Result<()> {
    let context = Context::default();
    let moments = Moments::of(&related(20, 3, 0.2, 0), &context)?;
    let bytes = moments.to_bytes()?;
    assert_eq!(Moments::from_bytes(&bytes)?, moments);
    for at in 0..bytes.len() {
        assert!(Moments::from_bytes(&bytes[..at]).is_err());
    }
    Ok(())
}

#[test]
fn booleans_are_filtered_alike_in_batches_and_whole() -> Result<()> {
    use crate::Column;
    use crate::table::Categories;

    let labels = |cells: &str| {
        let label = |cell| match cell {
            't' => Some("True"),
            'f' => Some("false"),
            '?' => Some("maybe"),
            _ => None,
        };
        Column::Categorical(Categories::from_labels(cells.chars().map(label)))
    };
    // A dummy, its opposite, one that begins empty, and two columns of text that look like them.
    let cells = ["tfftfttftfft", "fttftfftfttf", "....fttftfft", "tfftft?ftfft", "?fftfttftfft"];
    let context = Context::default();
    // The moments of a narrow table are merged, and the rows of a wide one are held.
    for constants in [0, MAX_STORED_COLUMNS + 1] {
        let part = |rows: std::ops::Range<usize>| {
            let mut columns = Vec::from_iter(cells.iter().map(|it| labels(&it[rows.clone()])));
            columns.resize(cells.len() + constants, vec![1.0; rows.len()].into());
            Table::new(rows.len(), columns)
        };
        let settings = FilterSettings::default();
        let mut batches = Batches::new(&settings, Task::Auto)?;
        for rows in [0..0, 0..4, 4..8, 8..12] {
            batches.add(&part(rows)?, None, &context)?;
        }
        for filter in [batches.fit(&context)?, settings.fit(&part(0..12)?, None, &context)?] {
            let dropped = filter.dropped.iter().map(|it| (it.column, it.partner, it.r));
            assert_eq!(Vec::from_iter(dropped), [(1, 0, -1.0), (2, 0, 1.0)]);
        }
    }
    Ok(())
}

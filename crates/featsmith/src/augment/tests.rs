use proptest::prelude::*;

use super::rows::Rows;
use super::segments::Partition;
use super::*;
use crate::table::{Categories, Column};
use crate::{Context, Error, Table, linalg, random};

pub(super) fn normal_rows(count: usize, width: usize, seed: u64) -> Rows {
    let mut rows = Rows::zeros(count, width);
    residual::fill_normal(&mut rows.cells, &mut random::stream(seed, "test", 0));
    rows
}

fn normal_table(count: usize, width: usize) -> Table<'static> {
    let columns = normal_rows(width, count, 1);
    Table::new(count, columns.iter().map(|column| column.to_vec().into()).collect()).unwrap()
}

fn regression(count: usize) -> Design {
    let response = Response::Quantities(vec![normal_rows(1, count, 2).cells]);
    Design { response, ..Design::default() }
}

fn generate(settings: &AugmentSettings, table: &Table, design: &Design, jobs: i64) -> Vec<f64> {
    let context = Context::default().with_jobs(Some(jobs)).unwrap();
    let mut cells = vec![0.0; settings.n_sets * table.rows() * table.width()];
    let augmenter = settings.fit(table, design, &context).unwrap();
    augmenter.write(&mut cells, false, &context).unwrap();
    cells
}

fn gram_distance(a: &Rows, b: &Rows) -> f64 {
    let (a, b) = (linalg::gram(a.view()), linalg::gram(b.view()));
    let size = a.nrows();
    let differences = (0..size * size).map(|at| (at / size, at % size)).map(|at| a[at] - b[at]);
    differences.fold(0.0, f64::hypot)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: proptest::test_runner::RngSeed::Fixed(0), ..ProptestConfig::default() })]

    #[test]
    fn remainders_have_the_cross_products_of_the_other_segments(
        count in 4..1500_usize, width in 2..9_usize, segments in 2..40_usize, seed: u64,
    ) {
        let mut rows = normal_rows(count, width, seed);
        // A repeated column makes every triangle singular.
        rows.iter_mut().for_each(|row| row[1] = row[0]);
        let design = Design { segments: Segments::Random(segments), ..Design::default() };
        let partition = Partition::new(&design, count, &mut random::stream(seed, "", 0)).unwrap();
        let mut distances = vec![f64::NAN; partition.count()];
        let compare = |segment, distance: &mut f64, remainder: Rows| {
            let mut expected = Rows::zeros(0, width);
            partition.others(segment).for_each(|i| expected.push(rows.row(i)));
            *distance = gram_distance(&remainder, &expected);
            Ok(())
        };
        let visit_all = || remainder::for_each(&rows, &partition, 10, &mut distances, compare);
        Context::default().run(visit_all).unwrap();
        prop_assert!(distances.iter().all(|&distance| distance < 1e-9), "{distances:?}");
    }
}

#[test]
fn mixed_residuals_have_the_covariance_of_their_segment() {
    let count = 40_000;
    let mut rows = normal_rows(count, 3, 0);
    rows.iter_mut().for_each(|row| (row[1], row[2]) = (row[0] + 0.5 * row[1], 0.0));
    let design = Design { segments: Segments::Venetian(2), ..Design::default() };
    let partition = Partition::new(&design, count, &mut random::stream(0, "", 0)).unwrap();
    let mut mixed = rows.clone();
    let mix = || {
        residual::mix(&mut mixed, &partition, |k| random::stream(1, "", k as u64));
        Ok(())
    };
    Context::default().run(mix).unwrap();
    super::rows::rescale(&mut mixed.cells, (count as f64 / 2.0).sqrt().recip());
    assert!(gram_distance(&mixed, &rows) < 0.05 * count as f64);
    assert!(mixed.iter().all(|row| row[2] == 0.0));
}

#[test]
fn one_seed_gives_one_result_on_any_number_of_threads() {
    for (count, width) in [(30, 80), (50, 20), (2000, 6)] {
        let (table, design) = (normal_table(count, width), regression(count));
        for residual in [Residual::Own, Residual::Mix, Residual::Paper] {
            let settings = AugmentSettings { residual, n_sets: 3, ..AugmentSettings::default() };
            let alone = generate(&settings, &table, &design, 1);
            assert_eq!(alone, generate(&settings, &table, &design, 3));
            assert_ne!(
                alone,
                generate(&AugmentSettings { seed: 1, ..settings }, &table, &design, 1)
            );
        }
    }
}

#[test]
fn resampling_carries_labels_and_dummies() {
    let labels = Categories::from_labels((0..20).map(|row| Some(["a", "b", "c"][row % 3])));
    let mut columns = normal_table(20, 3).columns().to_vec();
    columns.insert(1, Column::Categorical(labels));
    columns.push((0..20).map(|row| f64::from(row % 2)).collect::<Vec<_>>().into());
    let (table, context) = (Table::new(20, columns).unwrap(), Context::default());
    let augmenter = AugmentSettings::default().fit(&table, &regression(20), &context).unwrap();
    let (augmented, summary) = augmenter.resample(&context).unwrap();
    assert_eq!(summary.perturbed, [0, 2, 3]);
    let repeated = table.take(&augmenter.sources());
    let values = |table: &Table, j| table.numbers(j).unwrap().to_vec();
    assert_eq!(values(&augmented, 4), values(&repeated, 4));
    assert_eq!(values(&augmented, 2)[..20], values(&table, 2));
    assert_ne!(values(&augmented, 2), values(&repeated, 2));
    let (Column::Categorical(ours), Column::Categorical(expected)) =
        (&augmented.columns()[1], &repeated.columns()[1])
    else {
        panic!("the labels changed type");
    };
    assert_eq!(ours, expected);
}

#[test]
fn an_output_of_the_wrong_size_is_refused() {
    let (table, context) = (normal_table(20, 3), Context::default());
    let augmenter = AugmentSettings::validation().fit(&table, &regression(20), &context).unwrap();
    let outcome = augmenter.write(&mut [0.0; 59], false, &context);
    assert!(matches!(outcome, Err(Error::Setting { .. })));
}

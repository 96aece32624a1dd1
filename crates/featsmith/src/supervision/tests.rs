use std::collections::HashSet;

use rand::RngExt;

use super::*;
use crate::random;
use crate::table::{Categories, Column};

/// A random target, with groups for odd seeds and some zero weights for every third.
fn case(seed: u64, most_rows: usize) -> Supervision {
    let stream = &mut random::stream(seed, "case", 0);
    let rows = stream.random_range(8..most_rows);
    let classes = stream.random_range(1..6);
    let target = match classes {
        1 => Target::Quantity((0..rows).map(|_| stream.random()).collect()),
        _ => Target::Classes {
            // The cube makes the later classes rare.
            codes: (0..rows)
                .map(|_| (stream.random::<f64>().powi(3) * f64::from(classes)) as u32)
                .collect(),
            labels: (0..classes).map(|class| class.to_string()).collect(),
        },
    };
    let mut supervision = Supervision::new(target);
    supervision.cv = Cv::Shuffled(stream.random_range(2..12));
    let groups = stream.random_range(2..rows as u32);
    supervision.groups =
        (seed % 2 == 1).then(|| (0..rows as u32).map(|i| i % groups * 7).collect());
    supervision.weights =
        seed.is_multiple_of(3).then(|| (0..rows).map(|row| (row % 4) as f64).collect());
    supervision
}

fn groups_of(supervision: &Supervision, rows: &[usize]) -> HashSet<u32> {
    supervision.groups.iter().flat_map(|groups| pick(groups, rows)).collect()
}

fn class_size(supervision: &Supervision, rows: &[usize], class: usize) -> usize {
    rows.iter().filter(|&&row| supervision.target.stratum(row) == class).count()
}

#[test]
fn shuffled_folds_test_each_row_once_and_split_no_group() {
    for seed in 0..300 {
        let supervision = case(seed, 200);
        let folds = supervision.folds(seed).unwrap();
        let Cv::Shuffled(asked) = supervision.cv else { unreachable!() };
        let units = supervision.groups.as_deref().map_or(supervision.rows(), |it| renumber(it).1);
        assert_eq!(folds.len(), asked.min(units), "seed {seed}");
        let mut tested: Vec<usize> = folds.iter().flat_map(|fold| fold.test.clone()).collect();
        tested.sort_unstable();
        assert!(tested.into_iter().eq(0..supervision.rows()));
        for Fold { train, test } in &folds {
            assert_eq!(train.len() + test.len(), supervision.rows());
            assert!(train.iter().all(|row| !test.contains(row)));
            assert!(groups_of(&supervision, train).is_disjoint(&groups_of(&supervision, test)));
        }
        assert_eq!(folds, supervision.folds(seed).unwrap());
    }
}

#[test]
fn classes_are_spread_evenly() {
    for seed in (0..300).step_by(2) {
        let supervision = case(seed, 200);
        let folds = supervision.folds(seed).unwrap();
        for class in 0..supervision.target.class_count().unwrap_or(1) {
            let sizes = folds.iter().map(|fold| class_size(&supervision, &fold.test, class));
            assert!(sizes.clone().max().unwrap() - sizes.min().unwrap() <= 1, "seed {seed}");
        }
    }
}

#[test]
fn forward_folds_learn_only_from_the_past() {
    for seed in 0..200 {
        let mut supervision = case(seed, 200);
        let stream = &mut random::stream(seed, "times", 0);
        let times: Vec<f64> =
            (0..supervision.rows()).map(|_| f64::from(stream.random_range(0..30))).collect();
        supervision.cv = Cv::Forward { folds: 4, times: times.clone() };
        let Ok(folds) = supervision.folds(0) else {
            assert!(supervision.groups.is_some(), "only groups that span all times leave no split");
            continue;
        };
        for Fold { train, test } in &folds {
            assert!(train.iter().all(|&a| test.iter().all(|&b| times[a] < times[b])));
            assert!(groups_of(&supervision, train).is_disjoint(&groups_of(&supervision, test)));
        }
    }
}

#[test]
fn given_folds_follow_their_rows() {
    let mut supervision = Supervision::new(Target::Quantity(vec![0.0, 1.0, 2.0, 3.0, 4.0]));
    supervision.cv = Cv::Given(vec![
        Fold { train: vec![0, 1, 2], test: vec![3, 4] },
        Fold { train: vec![2, 4], test: vec![1] },
    ]);
    let taken = supervision.take(&[4, 0, 2]);
    assert_eq!(taken.target, Target::Quantity(vec![4.0, 0.0, 2.0]));
    assert_eq!(taken.folds(0).unwrap(), [Fold { train: vec![1, 2], test: vec![0] }]);
    assert!(supervision.take(&[0, 2]).folds(0).is_err());
}

#[test]
fn a_sample_has_about_the_size_asked_for_and_every_class() {
    for seed in 0..120 {
        let supervision = case(seed, 6000);
        let weights = supervision.unit_weights();
        let usable: Vec<usize> = (0..weights.len()).filter(|&row| weights[row] > 0.0).collect();
        let sample = supervision.sample(600, seed);
        assert_eq!(sample.iter().collect::<HashSet<_>>().len(), sample.len());
        assert!(sample.iter().all(|&row| weights[row] > 0.0));
        assert!((usable.len().min(600)..=750).contains(&sample.len()), "seed {seed}");
        for class in 0..supervision.target.class_count().unwrap_or(1) {
            let wanted = class_size(&supervision, &usable, class).min(20);
            assert!(class_size(&supervision, &sample, class) >= wanted);
        }
    }
}

#[test]
fn a_sample_takes_small_groups_whole_and_a_rare_class_too() {
    let labels = (0..10_000).map(|row| if row < 2 { "rare" } else { "common" });
    let mut supervision = Supervision::new(Target::from_labels(labels).unwrap());
    supervision.groups = Some((0..10_000).map(|row| row % 5000).collect());
    let sample = supervision.sample(1000, 0);
    assert_eq!(sample.len(), 2 * groups_of(&supervision, &sample).len());
    assert!(sample.contains(&0) && sample.contains(&1));
}

#[test]
fn balanced_classes_weigh_the_same() {
    for supervision in (0..60).map(|seed| case(seed, 200).with_balanced_classes()) {
        let weights = supervision.unit_weights();
        let mut totals = vec![0.0; supervision.target.class_count().unwrap_or(1)];
        (0..weights.len()).for_each(|row| totals[supervision.target.stratum(row)] += weights[row]);
        totals.retain(|&total| total > 0.0);
        let positive = weights.iter().filter(|&&weight| weight > 0.0).count() as f64;
        assert!(totals.iter().all(|total| (total - positive / totals.len() as f64).abs() < 1e-9));
    }
}

#[test]
fn the_task_follows_the_values() {
    let task = |values: Vec<f64>| Target::from_column(&values.into(), Task::Auto).unwrap();
    assert_eq!(task((0..20).map(f64::from).collect()).task(), Task::Classification);
    assert_eq!(task((0..21).map(f64::from).collect()).task(), Task::Regression);
    assert_eq!(task(vec![0.0, 0.5]).task(), Task::Regression);
    let labels = vec!["0".into(), "2".into(), "10".into()];
    assert_eq!(
        task(vec![10.0, -0.0, 2.0, 0.0]),
        Target::Classes { codes: vec![2, 0, 1, 0], labels }
    );
}

#[test]
fn faults_are_named() {
    let read = |column: Column, task| Target::from_column(&column, task).unwrap_err().to_string();
    assert!(read(vec![1.0, f64::NAN].into(), Task::Auto).contains("missing (NaN) at row index 1"));
    let text = Column::Categorical(Categories::from_labels([Some("a"), None]));
    assert!(read(text.clone(), Task::Auto).contains("row index 1"));
    assert!(read(text, Task::Regression).contains("regression needs numbers"));

    let table = Table::from_numbers([("a", vec![1.0, 2.0, 3.0])]).unwrap();
    let good = Supervision::new(Target::Quantity(vec![1.0, 2.0, 3.0]));
    let stray = Cv::Given(vec![Fold { train: vec![0], test: vec![3] }]);
    let stray_class = Target::Classes { codes: vec![0, 1, 0], labels: vec!["a".into()] };
    for (bad, words) in [
        (Supervision { weights: Some(vec![1.0, -1.0, 1.0]), ..good.clone() }, "-1 at row index 1"),
        (Supervision { weights: Some(vec![0.0; 3]), ..good.clone() }, "weight is zero"),
        (Supervision { groups: Some(vec![0]), ..good.clone() }, "1 group labels for 3 rows"),
        (Supervision { cv: Cv::Shuffled(1), ..good.clone() }, "at least 2 folds"),
        (Supervision { cv: stray, ..good.clone() }, "row index 3"),
        (Supervision { target: stray_class, ..good.clone() }, "no label at row index 1"),
    ] {
        let message = bad.check(&table).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

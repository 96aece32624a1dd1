use rand::RngExt;
use rand_distr::StandardNormal;

use super::guide::Guide;
use super::model::Fit;
use super::problem::Problem;
use super::score::{Judge, Scorer, Split};
use super::space::Space;
use super::*;
use crate::models::{Logistic, Measure, Spread};
use crate::supervision::{Cv, Fold};
use crate::{Context, Result, Supervision, Table, Target, random};

fn normal(rows: usize, seed: u64, task: u64) -> Vec<f64> {
    let stream = &mut random::stream(seed, "test", task);
    (0..rows).map(|_| stream.sample(StandardNormal)).collect()
}

/// Columns in correlated blocks of four, and a target of columns 1, 6 and 7 plus noise.
fn blocks(rows: usize, width: usize, seed: u64) -> (Vec<Vec<f64>>, Vec<f64>) {
    let column = |j: u64| {
        let (shared, own) = (normal(rows, seed, 1000 + j / 4), normal(rows, seed, j));
        shared.iter().zip(own).map(|(shared, own)| shared + 0.3 * own).collect()
    };
    let x: Vec<Vec<f64>> = (0..width as u64).map(column).collect();
    let noise = normal(rows, seed, 999);
    let y = (0..rows).map(|i| x[1][i] + 2.0 * (x[6][i] - x[7][i]) + 0.2 * noise[i]).collect();
    (x, y)
}

fn table(x: Vec<Vec<f64>>) -> Table<'static> {
    Table::new(x[0].len(), x.into_iter().map(Into::into).collect()).unwrap()
}

fn signs(y: &[f64]) -> Target {
    Target::from_labels(y.iter().map(|&y| if y > 0.0 { "up" } else { "down" })).unwrap()
}

fn with_problem(
    table: &Table,
    supervision: &Supervision,
    test: impl FnOnce(&Problem, &Context) -> Result<()> + Send,
) {
    let context = Context::default();
    let (rows, columns) = ((0..table.rows()).collect(), (0..table.width()).collect());
    context.run(|| test(&setup::read(table, supervision, rows, columns)?, &context)).unwrap();
}

#[test]
fn a_space_allows_exactly_the_sizes_that_it_can_fill() {
    for seed in 0..200 {
        let stream = &mut random::stream(seed, "space", 0);
        let order = random::permutation(12, stream);
        let (mut sets, mut rest) = (Vec::new(), &order[..]);
        while rest.len() >= 4 && stream.random_bool(0.85) {
            let (set, after) = rest.split_at(stream.random_range(2..=4));
            sets.push(set.to_vec());
            rest = after;
        }
        let kept = &random::permutation(12, stream)[..seed as usize % 3];
        let is_allowed = |has: &dyn Fn(&usize) -> bool| {
            kept.iter().all(has) && sets.iter().all(|it| it.iter().all(has) || !it.iter().any(has))
        };
        let mut possible = [false; 13];
        for mask in (0..1_u32 << 12).filter(|mask| is_allowed(&|&j| mask >> j & 1 == 1)) {
            possible[mask.count_ones() as usize] = true;
        }
        let space = Space::new(12, kept, &sets, &[], None);
        assert!(space.sizes().eq((1..=12).filter(|&size| possible[size])));
        for size in space.sizes() {
            let subset = space.fill_randomly(size, Vec::new(), stream);
            assert!(subset.len() == size && subset.is_sorted_by(|a, b| a < b));
            assert!(is_allowed(&|j| subset.contains(j)));
        }
    }
}

#[test]
fn batch_scores_equal_those_of_fitting_each_fold() {
    let (mut x, y) = blocks(90, 12, 0);
    (0..90).step_by(7).for_each(|row| x[2][row] = f64::NAN);
    x[3] = x[1].clone();
    let table = table(x);
    let subsets: Vec<Vec<usize>> = (1..=12).map(|size| (0..size).collect()).collect();
    for (target, measure, error) in [
        (Target::Quantity(y.clone()), Measure::R2, 1e-7),
        (Target::Quantity(y.clone()), Measure::Rmse, 1e-7),
        (signs(&y), Measure::LogLoss, 3e-3),
    ] {
        let weights = Some((0..90).map(|row| f64::from(1 + row % 3)).collect());
        let supervision = Supervision { weights, cv: Cv::Shuffled(11), ..Supervision::new(target) };
        with_problem(&table, &supervision, |problem, context| {
            let (splits, judge) = (Split::all(problem, 0)?, Judge::Native(measure));
            let mut scorer = Scorer::new(judge, problem, &splits);
            // The first subsets are scored from the rows, and later ones from stored moments.
            for subset in &subsets {
                let fitness = scorer.fitness(std::slice::from_ref(subset), context)?[0];
                let plain = |split: &Split| {
                    let train = problem.take(&split.train.rows).unwrap();
                    let fit = Fit::new(&train, subset.clone(), None, None, context).unwrap();
                    judge.hold_out(problem, split, (&train, &fit)).unwrap().0
                };
                let expected = Measure::mean(splits.iter().map(plain));
                assert!((fitness.score - expected).abs() < error, "{measure:?} {subset:?}");
            }
            Ok(())
        });
    }
}

#[test]
fn the_logistic_kernel_reaches_the_minimum_of_the_general_model() {
    let (x, y) = blocks(300, 90, 5);
    let table = table(x);
    // The last has too many coefficients for the Hessian between classes.
    for (classes, size) in [(2, 0), (2, 9), (2, 90), (3, 1), (5, 12), (9, 40)] {
        let class = |y: &f64| ((y * 2.0).abs() as usize % classes).to_string();
        let labels = Vec::from_iter(y.iter().map(class));
        let target = Target::from_labels(labels.iter().map(String::as_str)).unwrap();
        let weights = Some((0..300).map(|row| f64::from(1 + row % 3)).collect());
        with_problem(
            &table,
            &Supervision { weights, ..Supervision::new(target) },
            |problem, context| {
                let (subset, rows) = (Vec::from_iter(0..size), Vec::from_iter(0..300));
                let design = problem
                    .design(&subset, &rows, |_| Some(Spread { mean: 0.0, deviation: 1.0 }))?;
                let codes =
                    Vec::from_iter(rows.iter().map(|&row| problem.target().stratum(row) as u32));
                let least = Logistic::new(size + 1, classes).fit(
                    &design,
                    &codes,
                    &problem.weights,
                    1e-9,
                    context,
                )?;
                let loss = Fit::new(problem, subset, None, None, context)?.loss;
                assert!((loss - least).abs() < 1e-2, "{classes} classes: {loss} and {least}");
                Ok(())
            },
        );
    }
}

#[test]
fn the_guide_names_the_swap_that_trying_all_would_find() {
    for seed in 0..10 {
        let (x, y) = blocks(60, 12, seed);
        with_problem(&table(x), &Supervision::new(Target::Quantity(y)), |problem, context| {
            let space = Space::new(12, &[], &[], &[], None);
            let start = space.fill_randomly(4, Vec::new(), &mut random::stream(seed, "start", 0));
            let rss = |subset: &Vec<usize>| Diagnostics::new(problem, subset, context).unwrap().rss;
            let is_neighbour =
                |it: &Vec<usize>| it.iter().filter(|j| start.contains(j)).count() == 3;
            let swap = |at: usize| {
                space.fill(
                    4,
                    [at % 12, start[at / 12], start[(at / 12 + 1) % 4], start[(at / 12 + 2) % 4]],
                )
            };
            let all = (0..48).map(swap).filter(is_neighbour);
            let best = all.min_by(|a, b| rss(a).partial_cmp(&rss(b)).unwrap()).unwrap();
            for visits in [0, 12] {
                let mut guide = Guide::new(problem, &space, visits, context)?;
                guide.additions(&guide.fit(space.fill(4, [start[1], 0, 11]), None)?)?;
                assert_eq!(guide.neighbours(&guide.fit(start.clone(), None)?, 1)?[0], best);
            }
            Ok(())
        });
    }
}

#[test]
fn finds_a_pair_of_which_neither_column_helps_alone() {
    let (x, y) = blocks(400, 200, 1);
    let table = table(x);
    for target in [signs(&y), Target::Quantity(y)] {
        let fitted =
            GeneticSettings::default().fit(&table, &Supervision::new(target), &Context::default());
        assert_eq!(fitted.unwrap().choice.columns, [1, 6, 7]);
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let (x, y) = blocks(120, 150, 2);
    let table = table(x);
    for supervision in [signs(&y), Target::Quantity(y)].map(Supervision::new) {
        let results = [1, 3].map(|threads| {
            let context = Context::default().with_jobs(Some(threads)).unwrap();
            let genetic = GeneticSettings { max_generations: Some(8), ..Default::default() };
            let genetic = genetic.fit(&table, &supervision, &context).unwrap();
            let qp = QpSettings::default().fit(&table, &supervision, &context).unwrap();
            serde_json::to_string(&(genetic, qp)).unwrap()
        });
        assert_eq!(results[0], results[1]);
    }
}

/// Scores a subset by how many of its columns are multiples of five.
struct Fives;

impl Estimator for Fives {
    fn score(&self, subsets: &[Vec<usize>], folds: &[Fold]) -> Result<Vec<Vec<f64>>> {
        let count = |subset: &Vec<usize>| subset.iter().filter(|j| j.is_multiple_of(5)).count();
        Ok(subsets.iter().map(|subset| vec![count(subset) as f64; folds.len()]).collect())
    }

    fn predict(&self, _: &[usize], fold: &Fold) -> Result<(f64, Vec<f64>)> {
        Ok((0.0, vec![0.0; fold.test.len()]))
    }
}

#[test]
fn evolution_alone_climbs_to_the_optimum() {
    let (x, y) = blocks(20, 40, 3);
    let settings = GeneticSettings {
        n_features: Some(8),
        polish: false,
        max_generations: Some(1000),
        patience: Some(100),
        ..Default::default()
    };
    let supervision = Supervision::new(Target::Quantity(y));
    let fitted =
        settings.fit_with(&table(x), &supervision, Some(&Fives), &Context::default()).unwrap();
    assert_eq!(fitted.choice.columns, [0, 5, 10, 15, 20, 25, 30, 35]);
    assert_eq!(fitted.stop, Stop::Converged);
    assert!(fitted.history.is_sorted_by(|a, b| a.best_score <= b.best_score));
    assert!(fitted.history[0].best_score < 8.0 && !fitted.choice.helps);
}

#[test]
fn copies_and_constants_are_redundant() {
    let (mut x, y) = blocks(50, 8, 4);
    x[0] = vec![0.1; 50];
    x[4] = x[2].iter().map(|value| 1e3 - 3.0 * value).collect();
    x[5] = vec![f64::NAN; 50];
    with_problem(&table(x), &Supervision::new(Target::Quantity(y)), |problem, _| {
        assert_eq!(unusable::redundant(problem, &[]), [4, 0, 5]);
        assert_eq!(unusable::redundant(problem, &[4]), [2, 0, 5]);
        Ok(())
    });
}

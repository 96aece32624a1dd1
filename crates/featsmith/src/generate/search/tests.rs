//! The search's kernels against their plain definitions.

use rand::RngExt;

use super::evaluate::Scratch;
use super::gene::Gene;
use super::space::Space;
use super::variation::Variation;
use super::{MAX_NODES, SearchSettings};
use crate::random::{self, Stream};
use crate::{Formula, simd};

fn space(rows: usize, stream: &mut Stream) -> Space {
    let mut column =
        |j| (Formula::Column(j), (0..rows).map(|_| stream.random_range(0.5..4.0)).collect());
    Space::new(
        rows,
        (0..4).map(&mut column).collect(),
        &SearchSettings::default().operators,
        MAX_NODES,
    )
}

fn genes(space: &Space, stream: &mut Stream) -> Vec<Gene> {
    let variation = Variation::favouring(space, 0..0, true);
    let mut child = |_| {
        let (mother, father) = (variation.random(2, stream)?, variation.random(2, stream)?);
        variation.mutate(&variation.crossover(&mother, &father, stream)?, stream)
    };
    (0..40).filter_map(&mut child).filter(|gene| space.admits(gene)).collect()
}

#[test]
fn blocks_of_rows_equal_single_rows_at_every_size() {
    for rows in (1..=64).chain([511, 512, 513, 1100]) {
        let stream = &mut random::stream(rows as u64, "test", 0);
        let space = space(rows, stream);
        for gene in genes(&space, stream) {
            for (row, value) in space.rows.values(&gene).into_iter().enumerate() {
                let plain = gene.value(|j| space.rows.column(j)[row]);
                assert!(value == plain || value.is_nan() && plain.is_nan(), "{gene:?}");
            }
        }
    }
}

#[test]
fn standardised_values_have_mean_zero_and_variance_one() {
    let stream = &mut random::stream(0, "test", 0);
    let space = space(333, stream);
    let (mut out, mut usable) = (vec![0.0; 333], 0);
    for gene in genes(&space, stream) {
        if space.rows.standardised(&gene, &mut Scratch::default(), f64::INFINITY, &mut out) {
            let values: Vec<f64> = out.iter().map(|&it| f64::from(it)).collect();
            assert!(
                simd::sum(&values).abs() < 1e-3
                    && (simd::dot(&values, &values) - 333.0).abs() < 1e-2
            );
            usable += 1;
        }
    }
    assert!(usable > 10);
}

#[test]
fn cancelling_formulas_are_no_candidates() {
    let space = space(100, &mut random::stream(0, "test", 0));
    let names = ["a", "b"].map(String::from);
    let gene = |text| Gene::from_formula(&Formula::parse(text, &names).unwrap()).unwrap();
    let out = &mut [0.0; 100];
    assert!(!space.rows.standardised(&gene("a * (1 / a)"), &mut Scratch::default(), 4.0, out));
    assert!(space.simplified(&gene("a + b - b")).is_none());
    assert_eq!(
        space.simplified(&gene("2 * (b * a / b * b) + 1")).unwrap().key(),
        gene("b * a").key()
    );
}

//! Making children: exchange with a father, then mutation.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::random::Stream;
use crate::select::space::{Space, Subset};

/// A child of the mother's size. `rate` is the chance that each of its units is replaced.
pub(super) fn child(
    space: &Space,
    mother: &[usize],
    father: &[usize],
    rate: f64,
    stream: &mut Stream,
) -> Subset {
    let mut genes = exchange(space, mother, father, stream);
    mutate(space, &mut genes, rate, stream);
    space.fill_randomly(mother.len(), genes, stream)
}

/// The mother's units, with a random number of those that only she has traded for the father's.
/// If sets leave too little room, the last ones give way.
fn exchange(space: &Space, mother: &[usize], father: &[usize], stream: &mut Stream) -> Vec<usize> {
    let mut genes = Vec::with_capacity(2 * mother.len());
    genes.extend(space.leaders(father).filter(|j| mother.binary_search(j).is_err()));
    let traded = stream.random_range(0..=genes.len());
    genes.shuffle(stream);
    genes.truncate(traded);
    genes.extend(space.leaders(mother));
    genes[traded..].shuffle(stream);
    let mut to_give = traded;
    let mut places = 0..;
    genes.retain(|j| {
        let given =
            places.next() >= Some(traded) && to_give > 0 && father.binary_search(j).is_err();
        to_give -= usize::from(given);
        !given
    });
    genes
}

/// Newcomers move to the front, so that a wide set can push out several columns.
fn mutate(space: &Space, genes: &mut [usize], rate: f64, stream: &mut Stream) {
    for at in 0..genes.len() {
        if f64::from(stream.random::<f32>()) < rate {
            genes[at] = space.draw(stream);
            genes[..=at].rotate_right(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_keeps_what_its_parents_share_and_trades_any_number_of_the_rest() {
        let space = Space::new(30, &[], &[], &[], None);
        let (mother, father) = ([1, 2, 3, 4, 20, 21], [5, 6, 7, 8, 20, 21]);
        let mut seen = [false; 5];
        for task in 0..200 {
            let child =
                child(&space, &mother, &father, 0.0, &mut crate::random::stream(0, "", task));
            assert!(child.len() == 6 && child.ends_with(&[20, 21]));
            assert!(child.iter().all(|j| mother.contains(j) || father.contains(j)));
            seen[child.iter().filter(|j| !mother.contains(j)).count()] = true;
        }
        assert_eq!(seen, [true; 5]);
    }
}

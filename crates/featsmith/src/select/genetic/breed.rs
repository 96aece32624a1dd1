//! Making children: exchange with a father, then mutation.

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::random::Stream;
use crate::select::space::{Space, Subset};

/// A child of the mother's size. `rate` is the chance that each of its columns is replaced.
pub(super) fn child(
    space: &Space,
    mother: &[usize],
    father: &[usize],
    rate: f64,
    stream: &mut Stream,
) -> Subset {
    let crossed = exchange(space, mother, father, stream);
    mutate(space, &crossed, rate, stream)
}

/// The mother, with a random number of the columns that only she has traded for the father's.
fn exchange(space: &Space, mother: &[usize], father: &[usize], stream: &mut Stream) -> Subset {
    let (mut wanted, mut hers): (Vec<usize>, Vec<usize>) =
        space.leaders(mother).into_iter().partition(|j| father.contains(j));
    let mut his = space.leaders(father);
    his.retain(|j| !mother.contains(j));
    hers.shuffle(stream);
    his.shuffle(stream);
    let traded = stream.random_range(0..=his.len());
    wanted.extend(his[..traded].iter().chain(&hers).chain(&his[traded..]));
    space.fill(mother.len(), wanted)
}

/// `subset`, with each unit replaced by a random one with the chance `rate`.
pub(super) fn mutate(space: &Space, subset: &[usize], rate: f64, stream: &mut Stream) -> Subset {
    let mut staying = space.leaders(subset);
    let count = staying.len();
    staying.retain(|_| !stream.random_bool(rate));
    staying.shuffle(stream);
    // Newcomers go first, so that a wide set can push out several columns.
    let mut wanted: Vec<usize> = (staying.len()..count).map(|_| space.draw(stream)).collect();
    wanted.extend(staying);
    space.fill_randomly(subset.len(), wanted, stream)
}

//! Which subsets are allowed: some columns must stay, and some come only in sets.

use std::collections::BTreeMap;

use rand::RngExt;

use crate::random::Stream;

/// Positions among the candidate columns, ascending.
pub(super) type Subset = Vec<usize>;

/// The allowed subsets. A unit is a column that may come and go, or a set that does so whole.
#[derive(Debug, Clone)]
pub(super) struct Space {
    kept: Subset,
    units: Vec<Vec<usize>>,
    unit_of: Vec<Option<usize>>,
    /// How many units there are of each width.
    stock: BTreeMap<usize, usize>,
}

impl Space {
    /// Every subset holds `kept` and all or none of each of `sets`, which must not overlap.
    /// The `spare` columns are left out, unless no subset of `size` columns can do without.
    pub fn new(
        width: usize,
        kept: &[usize],
        sets: &[Vec<usize>],
        spare: &[usize],
        size: Option<usize>,
    ) -> Self {
        let (staying, sets): (Vec<_>, Vec<_>) =
            sets.iter().cloned().partition(|set| set.iter().any(|j| kept.contains(j)));
        let mut kept = [kept, &staying.concat()].concat();
        kept.sort_unstable();
        kept.dedup();
        let mut placed = vec![false; width];
        kept.iter().chain(sets.iter().flatten()).for_each(|&j| placed[j] = true);
        let spare: Vec<usize> = spare.iter().copied().filter(|&j| !placed[j]).collect();
        spare.iter().for_each(|&j| placed[j] = true);

        let mut space =
            Self { kept, units: Vec::new(), unit_of: vec![None; width], stock: BTreeMap::new() };
        sets.into_iter().filter(|set| !set.is_empty()).for_each(|set| space.admit(set));
        (0..width).filter(|&j| !placed[j]).for_each(|j| space.admit(vec![j]));
        for j in spare {
            if size.map_or(space.width() > 0, |size| space.allows(size)) {
                break;
            }
            space.admit(vec![j]);
        }
        space
    }

    fn admit(&mut self, unit: Vec<usize>) {
        unit.iter().for_each(|&j| self.unit_of[j] = Some(self.units.len()));
        *self.stock.entry(unit.len()).or_default() += 1;
        self.units.push(unit);
    }

    /// The columns that every subset holds.
    pub fn kept(&self) -> &[usize] {
        &self.kept
    }

    /// The size of the largest subset.
    pub fn width(&self) -> usize {
        self.kept.len() + self.stock.iter().map(|(width, count)| width * count).sum::<usize>()
    }

    /// The columns that come and go with `column`, itself included; none if it does neither.
    pub fn unit(&self, column: usize) -> &[usize] {
        self.unit_of[column].map_or(&[], |unit| &self.units[unit])
    }

    /// Whether `column` may come and go.
    pub fn is_free(&self, column: usize) -> bool {
        self.unit_of[column].is_some()
    }

    /// One column of each unit in `subset`.
    pub fn leaders(&self, subset: &[usize]) -> impl Iterator<Item = usize> {
        subset.iter().copied().filter(|j| self.unit(*j).first() == Some(j))
    }

    /// Whether some subset has exactly `size` columns.
    pub fn allows(&self, size: usize) -> bool {
        size.checked_sub(self.kept.len()).is_some_and(|rest| adds_up(&self.stock, rest))
    }

    /// The allowed sizes from 1 on.
    pub fn sizes(&self) -> impl Iterator<Item = usize> + '_ {
        (1..=self.width()).filter(|&size| self.allows(size))
    }

    /// Allowed sizes that rise to the last one within `largest`: each at first, then ever fewer.
    /// It always holds the smallest.
    pub fn ladder(&self, largest: usize) -> Vec<usize> {
        let mut sizes = self.sizes();
        let mut ladder = Vec::from_iter(sizes.next());
        let mut sizes = sizes.take_while(|&size| size <= largest).peekable();
        while let Some(size) = sizes.next() {
            if sizes.peek().is_none() || ladder.last().is_some_and(|last| size >= last + last / 16)
            {
                ladder.push(size);
            }
        }
        ladder
    }

    /// The subset of an allowed `size` that takes the `wanted` columns in turn where they fit.
    pub fn fill(&self, size: usize, wanted: impl IntoIterator<Item = usize>) -> Subset {
        let mut subset = Vec::with_capacity(size);
        subset.extend(&self.kept);
        // Single columns always fit, so there is stock to keep only if there are sets.
        let mut stock = (self.stock.keys().next_back() > Some(&1)).then(|| self.stock.clone());
        let mut wanted = wanted.into_iter().chain(0..self.unit_of.len());
        while subset.len() < size
            && let Some(column) = wanted.next()
        {
            let (unit, room) = (self.unit(column), size - subset.len());
            if unit.is_empty() || unit.len() > room || subset.contains(&column) {
                continue;
            }
            if let Some(stock) = &mut stock {
                stock.entry(unit.len()).and_modify(|count| *count -= 1);
                if !adds_up(stock, room - unit.len()) {
                    stock.entry(unit.len()).and_modify(|count| *count += 1);
                    continue;
                }
            }
            unit.iter().for_each(|&j| subset.push(j));
        }
        subset.sort_unstable();
        subset
    }

    /// A column of a random unit.
    pub fn draw(&self, stream: &mut Stream) -> usize {
        match self.units.len() {
            0 => 0,
            count => self.units[stream.random_range(0..count)][0],
        }
    }

    /// Like [`Space::fill`], with random columns where the wanted ones run out.
    pub fn fill_randomly(&self, size: usize, wanted: Vec<usize>, stream: &mut Stream) -> Subset {
        // The draws are bounded because the only units that still fit may be very rare.
        let draws = (0..16 * size).map(|_| self.draw(stream));
        self.fill(size, wanted.into_iter().chain(draws))
    }
}

/// Whether some of the units in `stock` have `total` columns between them.
fn adds_up(stock: &BTreeMap<usize, usize>, total: usize) -> bool {
    if stock.get(&1).copied().unwrap_or(0) >= total {
        return true;
    }
    let mut reached = vec![false; total + 1];
    reached[0] = true;
    for (&width, &count) in stock {
        let mut spent = vec![0; total + 1];
        for sum in width..=total {
            if !reached[sum] && reached[sum - width] && spent[sum - width] < count {
                (reached[sum], spent[sum]) = (true, spent[sum - width] + 1);
            }
        }
    }
    reached[total]
}

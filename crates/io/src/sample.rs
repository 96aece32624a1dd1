//! Collecting rows, and keeping a uniform sample of them once there are too many.
//!
//! Every row gets a random key, and the sample is the rows with the smallest keys. That takes one
//! pass, and the memory of the sample.

use std::hash::Hasher;

use featsmith::Column;
use featsmith::memory::{self, readable_count};
use featsmith::table::Categories;
use rustc_hash::{FxHashMap, FxHasher};

use crate::dictionary::Dictionary;
use crate::{Part, Request, Result, Want};

/// A class is topped up to this many rows, where it has them.
const ROWS_PER_CLASS: usize = 20;

/// How to sample a file that has too many rows.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sampling {
    /// The size of the sample.
    pub rows: usize,
    /// The seed of the choice.
    pub seed: u64,
    /// A target with no more values than this holds classes, and the rare ones stay present.
    pub most_classes: usize,
    /// The position in the request of labels whose rows are taken together.
    pub group: Option<usize>,
}

enum Store {
    Numbers(Vec<f64>),
    Labels(Vec<u32>, Dictionary),
    Nothing,
}

struct Held {
    row: usize,
    line: u64,
    key: u64,
    class: u64,
    /// Among the first of its class, and so held whatever its key.
    is_reserve: bool,
}

pub(crate) struct Reservoir {
    stores: Vec<Store>,
    held: Vec<Held>,
    target: Option<usize>,
    sampling: Option<Sampling>,
    largest_key: u64,
    /// The rows seen of each class, until there are too many values for classes.
    classes: Option<FxHashMap<u64, usize>>,
    file_rows: usize,
    without_target: usize,
    first_without_target: Option<u64>,
    /// Memory has been checked for this many rows.
    room: usize,
}

impl Reservoir {
    pub fn new(request: &Request, sampling: Option<Sampling>) -> Self {
        let store = |(_, want): &(usize, Want)| match want {
            Want::Finite | Want::Numbers => Store::Numbers(Vec::new()),
            Want::Labels => Store::Labels(Vec::new(), Dictionary::default()),
            Want::Nothing => Store::Nothing,
        };
        Self {
            stores: request.columns.iter().map(store).collect(),
            held: Vec::new(),
            target: request.target,
            sampling,
            largest_key: u64::MAX,
            classes: request.target.and(sampling).map(|_| FxHashMap::default()),
            file_rows: 0,
            without_target: 0,
            first_without_target: None,
            room: 0,
        }
    }

    pub fn add(&mut self, part: &Part) -> Result<()> {
        self.make_room(part.rows.len())?;
        let taken: Vec<usize> =
            (0..part.rows.len()).filter(|&at| self.consider(part, at)).collect();
        for (store, column) in self.stores.iter_mut().zip(&part.columns) {
            match (store, column) {
                (Store::Numbers(all), Column::Numeric(new)) => match new.as_slice() {
                    Some(values) if taken.len() == values.len() => all.extend_from_slice(values),
                    _ => all.extend(new.gather(&taken)),
                },
                (Store::Labels(codes, dictionary), Column::Categorical(new)) => {
                    dictionary.append(new, taken.iter().copied(), codes)
                }
                _ => {}
            }
        }
        self.file_rows += part.file_rows;
        self.without_target += part.without_target;
        self.first_without_target = self.first_without_target.or(part.first_without_target);
        let reserves = self.classes.as_ref().map_or(0, |it| it.len() * ROWS_PER_CLASS);
        if self.sampling.is_some_and(|it| {
            self.held.len().saturating_sub(reserves) > it.rows.saturating_add(it.rows / 4)
        }) {
            self.thin(false);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Part {
        self.thin(true);
        let column = |store| match store {
            Store::Numbers(values) => Column::from(values),
            Store::Labels(codes, dictionary) => {
                let labels = Categories { codes: codes.into(), levels: dictionary.levels() };
                // Levels are those of the rows that stayed, in their order.
                Column::Categorical(match self.largest_key {
                    u64::MAX => labels,
                    _ => Categories::from_labels(
                        (0..labels.codes.len()).map(|row| labels.label(row)),
                    ),
                })
            }
            Store::Nothing => Column::Opaque,
        };
        Part {
            columns: self.stores.into_iter().map(column).collect(),
            rows: self.held.iter().map(|it| it.row).collect(),
            lines: self.held.iter().map(|it| it.line).collect(),
            file_rows: self.file_rows,
            without_target: self.without_target,
            first_without_target: self.first_without_target,
        }
    }

    /// Holds a row if it may end up in the sample.
    fn consider(&mut self, part: &Part, at: usize) -> bool {
        let row = self.file_rows + part.rows[at];
        let mut held = Held { row, line: part.lines[at], key: 0, class: 0, is_reserve: false };
        if let Some(sampling) = self.sampling {
            let unit =
                sampling.group.map_or(row as u64, |group| fingerprint(&part.columns[group], at));
            held.key = scramble(unit ^ scramble(sampling.seed));
            if let (Some(classes), Some(target)) = (&mut self.classes, self.target) {
                held.class = fingerprint(&part.columns[target], at);
                let seen = classes.entry(held.class).or_default();
                *seen += 1;
                held.is_reserve = *seen <= ROWS_PER_CLASS;
                self.classes.take_if(|classes| classes.len() > sampling.most_classes);
            }
        }
        let is_taken = held.key <= self.largest_key || held.is_reserve;
        self.held.extend(is_taken.then_some(held));
        is_taken
    }

    /// Drops the rows beyond the sample's size. In the end, only rare classes keep their reserves.
    fn thin(&mut self, is_final: bool) {
        let Some(sampling) = self.sampling else { return };
        // Reserves above the largest key must not raise it: their peers are already gone.
        let keys = self.held.iter().map(|it| it.key).filter(|&key| key <= self.largest_key);
        let mut keys: Vec<u64> = keys.collect();
        if keys.len() > sampling.rows {
            // The first key past the size goes, and with it all of the group that has it.
            self.largest_key = keys.select_nth_unstable(sampling.rows).1.saturating_sub(1);
        }
        if self.largest_key == u64::MAX {
            return;
        }
        let mut sizes: FxHashMap<u64, usize> = FxHashMap::default();
        for held in self.held.iter().filter(|it| is_final && it.key <= self.largest_key) {
            *sizes.entry(held.class).or_default() += 1;
        }
        let mut is_needed = |held: &Held| {
            let size = sizes.entry(held.class).or_default();
            *size += 1;
            *size <= ROWS_PER_CLASS
        };
        let stays = |it: &Held| {
            it.key <= self.largest_key || it.is_reserve && self.classes.is_some() && is_needed(it)
        };
        let stays: Vec<bool> = self.held.iter().map(stays).collect();
        retain(&mut self.held, &stays);
        for store in &mut self.stores {
            match store {
                Store::Numbers(values) => retain(values, &stays),
                Store::Labels(codes, _) => retain(codes, &stays),
                Store::Nothing => {}
            }
        }
    }

    fn make_room(&mut self, more: usize) -> Result<()> {
        let rows = self.held.len() + more;
        if rows > self.room {
            self.room = rows + rows / 2;
            let row_bytes = self.stores.len() * size_of::<f64>() + size_of::<Held>();
            let what = || format!("reading on after {} rows", readable_count(self.file_rows));
            let bytes = (self.room - self.held.len()) as f64 * row_bytes as f64;
            memory::ensure_fits(bytes, what, "use fewer rows or columns")?;
        }
        Ok(())
    }
}

fn retain<T>(values: &mut Vec<T>, stays: &[bool]) {
    let mut stays = stays.iter();
    values.retain(|_| stays.next() == Some(&true));
}

fn fingerprint(column: &Column, row: usize) -> u64 {
    let mut hasher = FxHasher::default();
    match column {
        Column::Numeric(values) => hasher.write(&values.get(row).to_le_bytes()),
        Column::Categorical(labels) => hasher.write(labels.label(row).unwrap_or("").as_bytes()),
        Column::Opaque => {}
    }
    hasher.finish()
}

/// The output function of SplitMix64, which turns a counter into a random number.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

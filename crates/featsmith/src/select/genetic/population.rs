//! The members of a search, best first, and the scores of all subsets that it has met.

use std::cmp::Ordering;

use rand::RngExt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Generation;
use crate::clock::Clock;
use crate::select::score::{Fitness, Scorer};
use crate::select::space::Subset;
use crate::{Result, random};

/// The cache is emptied when it holds this many scores.
const MOST_CACHED: usize = 1 << 20;
/// Under a time limit, each thread looks at the clock after about this many nanoseconds.
const BETWEEN_LOOKS: f64 = 2e6;

#[derive(Clone)]
pub(super) struct Member {
    pub subset: Subset,
    key: u64,
    pub fitness: Fitness,
    /// Whether local search has started from it.
    pub polished: bool,
}

pub(super) struct Population<'a> {
    pub scorer: Scorer<'a>,
    /// All different.
    pub members: Vec<Member>,
    pub capacity: usize,
    /// The number of subsets scored, those found in the cache aside.
    pub scored: usize,
    /// A random number for each column. Their exclusive or names a subset in the cache.
    marks: Vec<u64>,
    cache: FxHashMap<u64, Fitness>,
}

impl<'a> Population<'a> {
    pub fn new(scorer: Scorer<'a>, width: usize) -> Self {
        let stream = &mut random::stream(0, "marks", 0);
        let marks = (0..width).map(|_| stream.random()).collect();
        Self {
            scorer,
            members: Vec::new(),
            capacity: 0,
            scored: 0,
            marks,
            cache: FxHashMap::default(),
        }
    }

    fn key(&self, subset: &[usize]) -> u64 {
        subset.iter().fold(0, |key, &j| key ^ self.marks[j])
    }

    /// Scores the newcomers, as far as time allows, and keeps the best of them and the members.
    pub fn admit(&mut self, newcomers: Vec<Subset>, clock: &Clock) -> Result<()> {
        let context = clock.context;
        let Some(size) = newcomers.first().map(Vec::len) else {
            return Ok(());
        };
        if self.cache.len() > MOST_CACHED {
            self.cache.clear();
        }
        let mut seen = FxHashSet::with_capacity_and_hasher(newcomers.len(), Default::default());
        let mut unknown = Vec::with_capacity(newcomers.len());
        for subset in newcomers {
            let key = self.key(&subset);
            match self.cache.get(&key) {
                Some(&fitness) => self.consider(subset, key, fitness),
                None if seen.insert(key) => unknown.push(subset),
                None => {}
            }
        }
        let batch = match self.scorer.cost(size) {
            Some(cost) if clock.is_limited() => {
                context.threads() * (BETWEEN_LOOKS / cost).clamp(1.0, 32.0) as usize
            }
            Some(_) => usize::MAX,
            None if clock.is_limited() => context.threads(),
            None => 8 * context.threads(),
        };
        let mut unknown = unknown.into_iter();
        while unknown.len() > 0 && (self.members.is_empty() || !clock.is_up()?) {
            context.check()?;
            let subsets: Vec<Subset> = unknown.by_ref().take(batch).collect();
            self.scored += subsets.len();
            for (fitness, subset) in
                self.scorer.fitness(&subsets, context)?.into_iter().zip(subsets)
            {
                let key = self.key(&subset);
                self.cache.insert(key, fitness);
                self.consider(subset, key, fitness);
            }
        }
        Ok(())
    }

    /// Equal scores are ordered by their columns, so the order of arrival never matters.
    fn consider(&mut self, subset: Subset, key: u64, fitness: Fitness) {
        if self.members.get(self.capacity - 1).is_some_and(|last| fitness < last.fitness) {
            return;
        }
        let place = self.members.binary_search_by(|member| {
            let by_fitness = fitness.partial_cmp(&member.fitness).unwrap_or(Ordering::Equal);
            by_fitness.then_with(|| member.subset.cmp(&subset))
        });
        if let Err(place) = place
            && place < self.capacity
            && self.members.iter().all(|member| member.key != key)
        {
            self.members.insert(place, Member { subset, key, fitness, polished: false });
            self.members.truncate(self.capacity);
        }
    }

    pub fn best(&self) -> &Member {
        &self.members[0]
    }

    /// The record of the population as it is; `columns` are the table's positions.
    pub fn census(&self, number: usize, elapsed: f64, columns: &[usize]) -> Generation {
        let mut counts = vec![0_u32; columns.len()];
        self.members.iter().flat_map(|member| &member.subset).for_each(|&j| counts[j] += 1);
        let size = self.members.len();
        let held = columns.iter().zip(counts).filter(|&(_, count)| count > 0);
        let total: f64 = self.members.iter().map(|member| member.fitness.score).sum();
        Generation {
            number,
            elapsed,
            best_score: self.scorer.judge.signed(self.best().fitness.score),
            mean_score: self.scorer.judge.signed(total / size as f64),
            frequencies: held.map(|(&j, count)| (j, count as f32 / size as f32)).collect(),
        }
    }
}

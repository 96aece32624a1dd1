//! Genetic evolution of formulas, after Kulunchakov and Strijov (2017), with a sweep of the best
//! member's neighbours added where the signal is strong.

use rand::RngExt;
use rustc_hash::FxHashSet;

use super::gene::Gene;
use super::variation::Variation;
use crate::Result;
use crate::clock::Clock;
use crate::random::Stream;

/// The share of children that come from crossover, and of parents that are earlier winners.
const CROSSOVER_SHARE: f64 = 0.3;
const ELDER_SHARE: f64 = 0.25;
/// The members that breed.
const POPULATION: usize = 20;
/// A stalled population that is less diverse than this has its worse half replaced.
const LEAST_DIVERSITY: f64 = 0.35;

/// How a candidate did.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Score {
    /// What it adds, as a χ² statistic.
    pub gain: f64,
    /// The gain less the penalty for its complexity; positive if it is worth having.
    pub fitness: f64,
    /// The share that it explains of what was left to explain.
    pub share: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Member {
    pub gene: Gene,
    pub score: Score,
}

/// Scores candidates against a model.
pub(super) trait Judge {
    /// The candidates that may be fitter than `floor`, with their scores, in a fixed order.
    fn judge(&self, genes: &[Gene], floor: f64) -> Vec<Member>;
}

/// How long to go on.
#[derive(Debug, Clone, Copy)]
pub(super) struct Budget {
    /// Children in each generation.
    pub brood: usize,
    /// Stop after this many generations without a better best.
    pub patience: usize,
    pub generations: usize,
    /// Sweep a member's neighbours if it explains at least this share.
    pub sweep_above: f64,
    /// Stop once the best explains this share and has stood for a generation.
    pub enough: f64,
}

pub(super) struct Population<'a, J> {
    judge: &'a J,
    variation: &'a Variation<'a>,
    /// Fittest first.
    pub members: Vec<Member>,
    tried: FxHashSet<u64>,
    swept: FxHashSet<u64>,
}

impl<'a, J: Judge> Population<'a, J> {
    pub fn new(
        judge: &'a J,
        variation: &'a Variation<'a>,
        seeds: Vec<Gene>,
        barred: &FxHashSet<u64>,
    ) -> Self {
        let mut population = Self {
            judge,
            variation,
            members: Vec::new(),
            tried: barred.clone(),
            swept: FxHashSet::default(),
        };
        population.admit(seeds);
        population
    }

    /// Breeds until the best member stagnates. `elders` can be parents without being members.
    pub fn evolve(
        &mut self,
        budget: Budget,
        elders: &[Gene],
        stream: &mut Stream,
        clock: &Clock,
    ) -> Result<()> {
        let mut stalled = 0;
        for _ in 0..budget.generations {
            let Some(best) = self.members.first().map(|it| it.score) else { break };
            if stalled >= budget.patience
                || (stalled > 0 && best.share >= budget.enough)
                || clock.is_up()?
            {
                break;
            }
            if stalled > 1 && self.diversity() < LEAST_DIVERSITY {
                self.members.truncate(POPULATION / 2);
                self.admit(
                    (0..POPULATION).filter_map(|_| self.variation.random(2, stream)).collect(),
                );
            }
            let mut children: Vec<Gene> =
                (0..budget.brood).filter_map(|_| self.child(elders, stream)).collect();
            self.variation.retuned(&self.members[0].gene, &mut children);
            let strong = self.members.iter().filter(|it| it.score.share >= budget.sweep_above);
            if let Some(member) = strong.into_iter().find(|it| self.swept.insert(it.gene.key())) {
                self.variation.neighbours(&member.gene, &mut children);
            }
            self.admit(children);
            let improved = self.members[0].score.fitness > best.fitness + 1.0 + 0.005 * best.gain;
            stalled = if improved { 0 } else { stalled + 1 };
        }
        // The leader keeps only the parts that earn their place.
        while let Some(leader) = self.members.first().map(|it| it.gene) {
            self.admit(Variation::trimmed(&leader));
            if self.members[0].gene.tokens().len() >= leader.tokens().len() {
                break;
            }
        }
        Ok(())
    }

    fn child(&self, elders: &[Gene], stream: &mut Stream) -> Option<Gene> {
        let parent = |stream: &mut Stream| match !elders.is_empty()
            && stream.random_bool(ELDER_SHARE)
        {
            true => &elders[stream.random_range(0..elders.len())],
            false => {
                &self.members[(stream.random::<f64>().powi(2) * self.members.len() as f64) as usize]
                    .gene
            }
        };
        let mother = parent(stream);
        match stream.random_bool(CROSSOVER_SHARE) {
            true => self.variation.crossover(mother, parent(stream), stream),
            false => self.variation.mutate(mother, stream),
        }
    }

    /// Scores the candidates that are new, and keeps the best of them and the members.
    pub fn admit(&mut self, mut genes: Vec<Gene>) {
        let space = self.variation.space;
        genes.retain(|gene| space.admits(gene) && self.tried.insert(gene.key()));
        let floor =
            self.members.get(POPULATION - 1).map_or(f64::NEG_INFINITY, |it| it.score.fitness);
        let (new, old) = (self.judge.judge(&genes, floor), std::mem::take(&mut self.members));
        let mut entrants: Vec<&Member> =
            new.iter().filter(|it| it.score.fitness > floor).chain(&old).collect();
        entrants.sort_by(|a, b| b.score.fitness.total_cmp(&a.score.fitness));
        for entrant in entrants {
            // Equal gains mean one formula in two wordings, and the cheaper came first.
            let same = |member: &Member| {
                (member.score.gain - entrant.score.gain).abs() <= 2e-5 * entrant.score.gain.abs()
            };
            if self.members.len() < POPULATION && !self.members.iter().any(same) {
                self.members.push(*entrant);
            }
        }
    }

    /// The mean edit distance between members, over their mean length.
    fn diversity(&self) -> f64 {
        let tokens: Vec<_> = self.members.iter().map(|it| it.gene.tokens().to_vec()).collect();
        let mut distance = 0;
        for (at, a) in tokens.iter().enumerate() {
            distance +=
                tokens[..at].iter().map(|b| strsim::generic_levenshtein(a, b)).sum::<usize>();
        }
        let length: usize = tokens.iter().map(Vec::len).sum();
        2.0 * distance as f64 / (length * tokens.len().saturating_sub(1)).max(1) as f64
    }

    pub fn genes(&self) -> Vec<Gene> {
        self.members.iter().map(|it| it.gene).collect()
    }

    /// The fittest members in canonical form.
    pub fn finalists(&self) -> impl Iterator<Item = Member> + '_ {
        let simplified =
            |it: &Member| Some(Member { gene: self.variation.space.simplified(&it.gene)?, ..*it });
        self.members.iter().filter_map(simplified)
    }
}

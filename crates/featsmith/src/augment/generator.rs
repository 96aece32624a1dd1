//! One global model and the PV-sets made from it.

use super::held_out::{HeldOut, Validator};
use super::model::Model;
use super::prepare::Prepared;
use super::rows::length;
use super::segments::Partition;
use super::summary::Outcome;
use super::{AugmentSettings, Design, Method, Residual, Scope, assemble, choose, residual};
use crate::linalg::Real;
use crate::random::{self, Stream};
use crate::table::Numbers;
use crate::{Context, Error, Result};

/// What all the sets of one table, or of one class, share.
pub(super) struct Generator {
    /// With the method resolved.
    settings: AugmentSettings,
    design: Design,
    data: Prepared,
    global: Model,
    /// Where its columns go in a row of the output.
    slots: Vec<usize>,
    /// The error for each number of components that was tried, if it was chosen.
    trial_errors: Option<Vec<f64>>,
}

impl Generator {
    /// Prepares `columns`, each with its slot in the output, and fits the global model.
    pub fn new(
        mut columns: Vec<(usize, &Numbers)>,
        design: Design,
        settings: AugmentSettings,
        context: &Context,
    ) -> Result<Self> {
        let count = columns.first().map_or(0, |(_, numbers)| numbers.len());
        if count < 3 {
            return Err(Error::Data(format!("a PV-set needs 3 rows or more, got {count}")));
        }
        columns.retain(|(_, numbers)| numbers.has_more_values_than(1));
        if columns.is_empty() {
            return Err(Error::Data("all rows are equal".into()));
        }
        let (slots, columns): (Vec<usize>, Vec<&Numbers>) = columns.into_iter().unzip();
        let data = Prepared::new(&columns, &design.response, &settings)?;
        let most = settings.n_components.unwrap_or(choose::MOST_AUTOMATIC);
        let most = most.min(columns.len()).min(count - 2);
        let global = Model::fit(settings.method, &data, &data.rows, most)?;
        let mut generator = Self { settings, design, data, global, slots, trial_errors: None };
        generator.check_response()?;
        let partition = generator.partition(0)?;
        if partition.most_components() == 0 {
            return Err(Error::Data("holding out the largest segment leaves only one row".into()));
        }
        if generator.settings.n_components.is_none() {
            let trial = generator.hold_out(partition, context)?;
            let mut components = choose::components(&trial, &generator.data);
            if generator.residual(&trial.partition) == Residual::Mix {
                // As many components as columns would leave no residual to mix.
                components = components.min(columns.len() - 1).max(1);
            }
            generator.global = trial.model.truncated(components);
            generator.trial_errors = Some(choose::errors(&trial, &generator.data));
        }
        Ok(generator)
    }

    /// D divides by the response loadings, so none may vanish.
    fn check_response(&mut self) -> Result<()> {
        let loadings = self.global.coefficients.iter().zip(&self.global.lengths);
        let vanishes = |(c, size): (&Vec<f64>, &f64)| length(c) * size <= self.data.y.noise;
        let usable = loadings.map(vanishes).position(|it| it).unwrap_or(self.global.components());
        if usable == 0 {
            return Err(Error::Data(match self.settings.method {
                Method::Pca => "the columns vary by no more than their rounding error".into(),
                method => format!(
                    "the first {method} component explains nothing, because the target is \
                     constant (one class) or uncorrelated with it; use the method 'pca'"
                ),
            }));
        }
        if usable < self.global.components() && self.settings.n_components.is_some() {
            return Err(Error::Data(format!(
                "component {} is uncorrelated with the target, so D is undefined; use at most \
                 {usable} component(s), or the method 'pls'",
                usable + 1
            )));
        }
        self.global = self.global.truncated(usable);
        Ok(())
    }

    /// Whether it writes every cell of a row of `width` cells.
    pub fn fills(&self, width: usize) -> bool {
        self.slots.len() == width
    }

    fn partition(&self, set: usize) -> Result<Partition> {
        let stream = &mut self.stream("pcv segments", set, 0);
        Partition::new(&self.design, self.data.rows.count(), stream)
    }

    fn stream(&self, purpose: &str, set: usize, task: usize) -> Stream {
        random::stream(self.settings.seed, purpose, (set as u64) << 32 | task as u64)
    }

    fn hold_out(&self, partition: Partition, context: &Context) -> Result<HeldOut> {
        let Self { data, settings, .. } = self;
        Validator { data, method: settings.method, settings, context }.run(&self.global, partition)
    }

    /// Writes PV-set number `set` to `out`, which has a row for each of this generator's.
    pub fn generate<T: Real>(
        &self,
        set: usize,
        out: &mut [&mut [T]],
        context: &Context,
    ) -> Result<Outcome> {
        let mut held_out = self.hold_out(self.partition(set)?, context)?;
        let stream_of = |segment| self.stream("pcv residuals", set, segment);
        let residual = self.residual(&held_out.partition);
        let has_residuals = held_out.model.components() < self.data.columns();
        let repeats = held_out.partition.is_fixed && (residual == Residual::Own || !has_residuals);
        match residual {
            Residual::Auto | Residual::Own => {}
            Residual::Mix => residual::mix(&mut held_out.residuals, &held_out.partition, stream_of),
            Residual::Paper => {
                let centre = self.settings.center && self.settings.scope == Scope::Local;
                held_out.residuals.cells = Vec::new();
                held_out.residuals =
                    residual::paper(&self.data, &held_out.partition, centre, stream_of);
            }
        }
        let stream_of_row = |row| self.stream("pcv fresh directions", set, row);
        assemble::write(&self.data, &held_out, stream_of_row, &self.slots, out, context)?;
        let own_errors = || choose::errors(&held_out, &self.data);
        let errors = (set == 0).then(|| self.trial_errors.clone().unwrap_or_else(own_errors));
        Ok(Outcome::new(&held_out, repeats, self.data.x.unit, errors))
    }

    /// The draw to use: own residuals vary between sets only if the segments do.
    fn residual(&self, partition: &Partition) -> Residual {
        match self.settings.residual {
            Residual::Auto if self.settings.n_sets > 1 && partition.is_fixed => Residual::Mix,
            residual => residual,
        }
    }
}

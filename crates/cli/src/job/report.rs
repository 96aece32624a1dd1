//! Writing the page that `--report` asks for.

use anyhow::Result;
use featsmith::Recipe;
use featsmith::evidence::Trial;
use featsmith::filter::{Correlations, Filter, FilterSettings};
use featsmith_report::{Data, HeldOut, Report};

use super::{Job, Loaded, Rows};
use crate::{files, print};

impl Job {
    /// Makes and writes the report, if one was asked for.
    pub fn report(&self, make: impl FnOnce() -> Result<Report>) -> Result<()> {
        let Some(path) = &self.data.report else { return Ok(()) };
        let source = self.data.data.file_name().and_then(|name| name.to_str());
        let mut report = make()?;
        self.folding().iter().for_each(|sentence| report.note(sentence));
        files::save(path, report.html(source.filter(|&name| name != "-")))
    }

    /// The rows that the step learnt from, for its report.
    pub fn reported<'a>(&'a self, loaded: &'a Loaded) -> Result<Data<'a>> {
        let target = self.target_name().unwrap_or_default();
        Ok(Data { table: &loaded.table, supervision: loaded.supervised()?, target })
    }

    /// The report of `pairs`, which is cross-validated only for that.
    pub fn report_pairs(&self, step: &Recipe, loaded: &Loaded) -> Result<()> {
        self.report(|| {
            let context = &self.context;
            if loaded.supervision.is_none() {
                return Ok(featsmith_report::pairs(step, None, context)?);
            }
            let trial =
                Trial { earlier: self.after.as_ref(), seed: self.data.seed, ..Trial::default() };
            Ok(self.reported(loaded)?.by_subject(|data| {
                let known = data.supervision;
                let held_out = HeldOut::measure(step, &trial, &loaded.before, known, context)?;
                featsmith_report::pairs(step, Some((data, &held_out)), context)
            })?)
        })
    }

    /// The report of `filter`. The correlations of a wide table were not kept, so it is read again.
    pub fn report_filter(&mut self, settings: &FilterSettings, filter: &Filter) -> Result<()> {
        let make = |correlations: &Correlations, context| {
            featsmith_report::filter(settings, &filter.dropped, correlations, context)
        };
        let context = &self.context.clone();
        match &filter.correlations {
            _ if self.data.report.is_none() => Ok(()),
            Some(correlations) => self.report(|| Ok(make(correlations, context)?)),
            None => {
                print::note("Reading the table again for the report");
                let Loaded { table, supervision, sampled, .. } = self.load(Rows::Sampled)?;
                let target = supervision.as_ref().map(|it| &it.target);
                let table = featsmith::filter::booleans_as_numbers(&table)?;
                let mut report =
                    make(&Correlations::new(&table, target, settings, context)?, context)?;
                if sampled {
                    let rows = print::count(table.rows(), "row");
                    report.note(&format!(
                        "The map, the pairs and the curve are those of a sample of {rows}."
                    ));
                }
                self.report(|| Ok(report))
            }
        }
    }
}

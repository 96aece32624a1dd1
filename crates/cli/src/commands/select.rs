//! `featsmith select`.

mod arguments;
mod summary;

pub use arguments::Args;
use arguments::Settings;
use featsmith::evidence::Trial;
use featsmith::select::{Choice, GeneticSelection, QpSelection};
use featsmith::{Context, Recipe, Supervision, Table};

use crate::job::Rows;
use crate::{Job, evidence};

/// Either selector's result.
#[derive(serde::Serialize)]
#[serde(tag = "method", rename_all = "lowercase")]
enum Selection {
    Genetic(GeneticSelection),
    Qp(QpSelection),
}

impl Selection {
    fn choice(&self) -> &Choice {
        match self {
            Self::Genetic(it) => &it.choice,
            Self::Qp(it) => &it.choice,
        }
    }

    fn recipe(&self) -> &Recipe {
        match self {
            Self::Genetic(it) => &it.recipe,
            Self::Qp(it) => &it.recipe,
        }
    }
}

impl Settings {
    fn fit(
        &self,
        table: &Table,
        supervision: &Supervision,
        context: &Context,
    ) -> featsmith::Result<Selection> {
        match self {
            Self::Genetic(it) => it.fit(table, supervision, context).map(Selection::Genetic),
            Self::Qp(it) => it.fit(table, supervision, context).map(Selection::Qp),
        }
    }
}

/// Runs the command.
pub fn run(args: Args) -> anyhow::Result<()> {
    args.check()?;
    let mut job = Job::open_supervised(
        &args.data,
        &args.outputs,
        &args.supervision.measured_by(args.scoring),
    )?;
    let loaded = job.load(Rows::Sampled)?;
    let (table, supervision, context) = (&loaded.table, loaded.supervised()?, &job.context);
    let shares = args.supervision.time_shares(!args.no_validation, context.threads());
    let selection = args.settings(shares.0, args.resamples).fit(table, supervision, context)?;

    let validate = || {
        let settings = args.settings(shares.1, 0);
        let learn = |table: &Table, supervision: &Supervision, context: &Context| {
            Ok(settings.fit(table, supervision, context)?.recipe().clone())
        };
        let trial = Trial {
            measure: selection.choice().measure,
            earlier: job.after.as_ref(),
            seed: args.data.seed,
            ..Trial::default()
        };
        trial.run(&loaded.before, supervision, &learn, context)
    };
    let evidence = evidence::unless_failed((!args.no_validation).then(validate))?;
    job.finish(selection.recipe())?;
    job.report(|| {
        let chosen = match &selection {
            Selection::Genetic(it) => it.into(),
            Selection::Qp(it) => it.into(),
        };
        let (data, held_out) = (job.reported(&loaded)?, evidence.clone().into());
        Ok(featsmith_report::selection(&chosen, data, &held_out, &job.context)?)
    })?;
    if args.data.json {
        return summary::json(table, job.group_name(), &selection, evidence.as_ref());
    }
    summary::text(table, &selection)?;
    evidence.map_or(Ok(()), |it| evidence::print(&it, "selection", &job, &loaded))?;
    job.remind_to_save();
    Ok(())
}

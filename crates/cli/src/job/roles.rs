//! Which columns are features, and what the others are for.

use anyhow::{Result, ensure};
use featsmith::Recipe;
use featsmith::recipe::Inputs;
use featsmith::subjects::ORIGIN;
use featsmith_io::{ColumnInfo, Request, Source, Usage, Want};

use super::subjects::Seeking;
use super::{chain, unused};
use crate::arguments::{DataArgs, SupervisionArgs};
use crate::print;

/// Positions among the file's columns.
pub struct Roles {
    pub target: Option<usize>,
    pub group: Option<usize>,
    pub time: Option<usize>,
    pub weight: Option<usize>,
    /// For each column, the flag that keeps it from being a feature.
    apart: Vec<Option<&'static str>>,
    /// The inputs of the `--after` recipe, which are then the only features.
    inputs: Option<Vec<usize>>,
    /// Columns that are loaded with the features, whatever they hold.
    included: Vec<usize>,
    pub seeking: Seeking,
}

impl Roles {
    pub fn find(source: &Source, data: &DataArgs, supervision: &SupervisionArgs) -> Result<Self> {
        // New rows will not have the columns that say where augmented ones came from.
        let origin = |it: &ColumnInfo| ORIGIN.contains(&it.name.as_str()).then_some("--exclude");
        let mut apart = Vec::from_iter(source.columns().iter().map(origin));
        let mut claim = |name: &Option<String>, flag| {
            let j = name.as_ref().map(|name| source.find(name)).transpose()?;
            if let Some(j) = j {
                ensure!(
                    apart[j] != Some("--target"),
                    "{flag} names the target; choose another column"
                );
                apart[j] = Some(flag);
            }
            Ok(j)
        };
        for name in &data.exclude {
            claim(&Some(name.clone()), "--exclude")?;
        }
        Ok(Self {
            target: claim(&data.target, "--target")?,
            group: claim(&supervision.group, "--group")?,
            time: claim(&supervision.time, "--time")?,
            weight: claim(&supervision.weight, "--weight")?,
            apart,
            inputs: None,
            included: Vec::new(),
            seeking: match (supervision.no_group || supervision.group.is_some(), &supervision.time)
            {
                (true, _) => Seeking::Nothing,
                (_, Some(_)) => Seeking::Numbers,
                _ => Seeking::Groups,
            },
        })
    }

    pub fn include(&mut self, j: usize, flag: &str) -> Result<()> {
        ensure!(self.target != Some(j), "{flag} names the target; choose another column");
        self.apart[j] = None;
        self.included.push(j);
        Ok(())
    }

    pub fn set_apart(&mut self, j: usize, flag: &'static str) {
        self.apart[j] = Some(flag);
    }

    /// Whether to see if column `j` holds subjects. Excluding it does not make its rows independent.
    pub fn may_group(&self, source: &Source, j: usize) -> bool {
        self.target.is_some()
            && self.apart[j]
                .is_none_or(|flag| flag == "--exclude" && self.seeking == Seeking::Groups)
            && self.seeking.considers(&source.columns()[j])
            && !self.included.contains(&j)
    }

    /// Makes the inputs of `after` the features, and returns it with the file's names for them.
    pub fn follow(&mut self, after: &Recipe, source: &mut Source) -> Result<Recipe> {
        let found = source.bind(after)?;
        for j in (0..found.len()).filter(|&it| after.computes_with(it)).filter_map(|it| found[it]) {
            if let Some(flag) = self.apart[j] {
                let name = print::visible(&source.columns()[j].name);
                anyhow::bail!(
                    "the --after recipe computes with '{name}', which {flag} sets apart; learn that recipe without it"
                );
            }
        }
        let removed: Vec<bool> =
            found.iter().map(|j| j.is_none_or(|j| self.apart[j].is_some())).collect();
        let inputs: Vec<usize> =
            found.into_iter().flatten().filter(|&j| self.apart[j].is_none()).collect();
        let names = inputs.iter().map(|&j| source.columns()[j].name.clone()).collect();
        self.inputs = Some(inputs);
        let after = chain::without(after, &removed)?;
        Ok(Recipe::new(
            Inputs { names, named: true },
            after.entries().to_vec(),
            after.steps().to_vec(),
        )?)
    }

    pub fn features(&self, source: &Source) -> Vec<usize> {
        let is_feature = |&j: &usize| {
            self.apart[j].is_none() && source.columns()[j].usage != Usage::Nothing
                || self.included.contains(&j)
        };
        self.inputs.clone().unwrap_or_else(|| (0..self.apart.len()).filter(is_feature).collect())
    }

    /// The features, and then those of the target, group, time and weight that there are.
    /// Last come the labels of any other columns that may hold subjects.
    pub fn request(&self, source: &Source) -> Request {
        let feature = |j: usize| match source.columns()[j].usage {
            Usage::Numbers => (j, Want::Finite),
            Usage::Labels => (j, Want::Labels),
            Usage::Nothing if self.included.contains(&j) => (j, Want::Labels),
            Usage::Nothing => (j, Want::Nothing),
        };
        let as_it_is = |j: usize| {
            (j, if source.columns()[j].is_numeric() { Want::Finite } else { Want::Labels })
        };
        let mut columns: Vec<_> = self.features(source).into_iter().map(feature).collect();
        let target = self.target.map(|_| columns.len());
        columns.extend(self.target.map(as_it_is));
        columns.extend(self.group.map(|j| (j, Want::Labels)));
        columns.extend(self.time.map(as_it_is));
        columns.extend(self.weight.map(|j| (j, Want::Finite)));
        let mut others =
            Vec::from_iter((0..self.apart.len()).filter(|&j| self.may_group(source, j)));
        others.retain(|&j| !columns.contains(&(j, Want::Labels)));
        columns.extend(others.into_iter().map(|j| (j, Want::Labels)));
        Request { columns, target }
    }

    /// Says which columns will not be computed with, and why.
    pub fn explain(&self, source: &Source) {
        let mut is_input = vec![self.inputs.is_none(); self.apart.len()];
        self.inputs.iter().flatten().for_each(|&j| is_input[j] = true);
        let columns = source.columns().iter().zip(is_input).zip(&self.apart);
        unused::explain(columns.filter(|(_, flag)| flag.is_none()).map(|(column, _)| column));
    }
}

//! How close each column is to the target: r² for a quantity, and for classes the share of the
//! column's variance that lies between them (which is r² if there are two).

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Method;
use super::kendall::Tally;
use super::ranks::{Ranked, rank_in_place};
use super::spearman::Reranking;
use super::spread::{Joint, Spread};
use crate::filter::work;
use crate::supervision::{MAX_CLASSES, pick};
use crate::table::Numbers;
use crate::{Column, Context, Error, Result, Table, Target, Task};

/// The closeness of each column to `target`, from 0 to 1.
pub(crate) fn closeness(
    columns: &[&Numbers],
    target: &Target,
    method: Method,
    min_overlap: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    let members = class_members(target);
    let by_rank = matches!(method, Method::Spearman | Method::Kendall);
    let ranked = match target {
        Target::Quantity(y) if by_rank => Some(Ranked::of(y)),
        _ => None,
    };
    work::map(columns, |numbers| {
        context.check()?;
        let mut x = numbers.to_vec();
        Ok(match (target, &ranked) {
            (_, Some(y)) if method == Method::Kendall => {
                squared(Tally::default().tau(&Ranked::of(&x), y, min_overlap))
            }
            (_, Some(y)) => squared(Reranking::default().rho(&Ranked::of(&x), y, min_overlap)),
            (Target::Quantity(y), _) => {
                squared(Joint::of(x.into_iter().zip(y.iter().copied())).correlation(min_overlap))
            }
            (Target::Classes { .. }, _) => {
                if by_rank {
                    rank_in_place(&mut x);
                }
                let spreads = members.iter().map(|rows| Spread::standardise(&mut pick(&x, rows)));
                between_classes(&spreads.collect::<Vec<_>>(), min_overlap)
            }
        })
    })
}

/// What Pearson's [`closeness`] needs, in a form that merges. One batch cannot tell whether whole
/// numbers are classes, so both readings are kept until the classes are too many.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct TargetMoments {
    as_quantity: Option<Vec<Joint>>,
    by_class: Option<BTreeMap<String, Vec<Spread>>>,
}

impl TargetMoments {
    /// Rows without a target are left out.
    pub fn of(table: &Table, column: &Column, task: Task) -> Result<Self> {
        let known = |&row: &usize| match column {
            Column::Numeric(numbers) => !numbers.get(row).is_nan(),
            Column::Categorical(categories) => categories.label(row).is_some(),
            Column::Opaque => true,
        };
        Table::new(table.rows(), vec![column.clone()])
            .map_err(|_| Error::Data(format!("the target must have {} rows", table.rows())))?;
        let rows: Vec<usize> = (0..table.rows()).filter(known).collect();
        let target = Target::from_column(&column.take(&rows), task)?;
        let as_quantity = match column {
            Column::Numeric(y) if task != Task::Classification => {
                Some(work::map(table.numeric(), |(_, x)| Ok(Joint::of(x.iter().zip(y.iter()))))?)
            }
            _ => None,
        };
        let Target::Classes { labels, .. } = &target else {
            return Ok(Self { as_quantity, by_class: None });
        };
        let classes = work::map(labels.iter().zip(class_members(&target)), |(label, members)| {
            let members = pick(&rows, &members);
            let spread = |(_, x): (_, &Numbers)| Spread::standardise(&mut x.gather(&members));
            Ok((label.clone(), table.numeric().map(spread).collect()))
        })?;
        Ok(Self { as_quantity, by_class: Some(classes.into_iter().collect()) })
    }

    pub fn merge(&self, other: &Self) -> Result<Self> {
        let as_quantity = (self.as_quantity.as_ref().zip(other.as_quantity.as_ref()))
            .map(|(own, others)| own.iter().zip(others).map(|(a, b)| a.merge(*b)).collect());
        let mut by_class =
            self.by_class.clone().zip(other.by_class.as_ref()).map(|(mut own, more)| {
                for (label, spreads) in more {
                    let known = own.entry(label.clone()).or_default();
                    known.resize(spreads.len(), Spread::default());
                    known.iter_mut().zip(spreads).for_each(|(a, b)| *a = a.merge(*b).0);
                }
                own
            });
        by_class.take_if(|classes| match as_quantity {
            Some(_) => {
                let values: Vec<f64> = classes.keys().filter_map(|it| it.parse().ok()).collect();
                !matches!(
                    Target::from_column(&values.into(), Task::Auto),
                    Ok(Target::Classes { .. })
                )
            }
            None => classes.len() > MAX_CLASSES,
        });
        if as_quantity.is_none() && by_class.is_none() {
            return Err(Error::Data(format!(
                "the target must hold numbers in every batch, or at most {MAX_CLASSES} labels"
            )));
        }
        Ok(Self { as_quantity, by_class })
    }

    pub fn has_width(&self, width: usize) -> bool {
        self.as_quantity.iter().all(|joints| joints.len() == width)
            && self.by_class.iter().flatten().all(|(_, spreads)| spreads.len() == width)
    }

    pub fn closeness(&self, j: usize, min_overlap: usize) -> f64 {
        match (&self.by_class, &self.as_quantity) {
            (Some(classes), _) => {
                between_classes(&classes.values().map(|it| it[j]).collect::<Vec<_>>(), min_overlap)
            }
            (_, joints) => {
                joints.as_ref().map_or(0.0, |it| squared(it[j].correlation(min_overlap)))
            }
        }
    }
}

fn class_members(target: &Target) -> Vec<Vec<usize>> {
    let Target::Classes { codes, labels } = target else { return Vec::new() };
    let mut members = vec![Vec::new(); labels.len()];
    codes.iter().enumerate().for_each(|(row, &code)| members[code as usize].push(row));
    members
}

fn between_classes(classes: &[Spread], min_overlap: usize) -> f64 {
    let all = classes.iter().fold(Spread::default(), |all, class| all.merge(*class).0);
    if all.deviation == 0.0 || all.count < min_overlap as f64 {
        return 0.0;
    }
    let gap = |class: &Spread| class.mean_above(&all) / all.deviation;
    let present = classes.iter().filter(|class| class.count > 0.0);
    present.map(|class| class.count / all.count * gap(class).powi(2)).sum()
}

fn squared(r: f64) -> f64 {
    if r.is_nan() { 0.0 } else { r * r }
}

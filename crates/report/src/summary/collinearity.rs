//! How columns depend on each other.

use featsmith::filter::{Correlations, FilterSettings};
use featsmith::select::Diagnostics;
use featsmith::table::Categories;
use featsmith::{Column, Context, Result, Supervision, Table, Target};

use super::spaced;

/// The side of the largest heat map.
const MOST_MAPPED: usize = 100;
/// Collinearity is measured on this many columns. More could only raise it.
const MOST_MEASURED: usize = 300;

/// The correlations of some columns, in an order that puts correlated ones together.
pub struct Clustered {
    pub columns: Vec<usize>,
    pub names: Vec<String>,
    pub matrix: Vec<f64>,
}

impl Clustered {
    /// Takes `favoured` columns first where there are too many.
    pub fn of(correlations: &Correlations, favoured: &[usize], context: &Context) -> Result<Self> {
        let mut columns = Vec::new();
        let others = spaced(correlations.columns(), MOST_MAPPED.saturating_sub(favoured.len()));
        let all =
            if correlations.columns().len() <= MOST_MAPPED { correlations.columns() } else { &[] };
        for &column in favoured.iter().chain(&others).chain(all) {
            if columns.len() < MOST_MAPPED && !columns.contains(&column) {
                columns.push(column);
            }
        }
        columns.sort_unstable();
        if columns.len() > 2 {
            columns = correlations.clustered_order(&columns, context)?;
        }
        let names = columns.iter().map(|&j| correlations.names()[j].clone()).collect();
        Ok(Self { matrix: correlations.matrix(&columns, context)?, names, columns })
    }
}

/// Figures that grow with collinearity.
pub struct Collinearity {
    /// Whether only some columns were measured, so that the figures are lower bounds.
    pub partial: bool,
    pub largest_r: f64,
    pub largest_vif: f64,
    pub condition_number: f64,
    pub map: Clustered,
}

impl Collinearity {
    /// Of those numeric or boolean `columns` that vary; `None` if none does.
    pub fn of(
        table: &Table,
        known: &Supervision,
        columns: &[usize],
        context: &Context,
    ) -> Result<Option<Self>> {
        let varying = |j: usize| {
            let values = numbers(&table.columns()[j])?;
            let (low, high) = featsmith::simd::range(&values);
            (low < high).then(|| (table.name(j).into_owned(), values))
        };
        let part =
            Table::from_numbers(spaced(columns, MOST_MEASURED).into_iter().filter_map(varying))?;
        if part.width() == 0 {
            return Ok(None);
        }
        // The figures do not depend on the target, and a constant one spares a model's fit.
        let mut rows = Supervision::new(Target::Quantity(vec![0.0; part.rows()]));
        rows.weights.clone_from(&known.weights);
        let figures = Diagnostics::of(&part, &rows, &Vec::from_iter(0..part.width()), context)?;
        let correlations = Correlations::new(&part, None, &FilterSettings::default(), context)?;
        Ok(Some(Self {
            partial: columns.len() > MOST_MEASURED,
            largest_r: correlations
                .top_pairs(1, context)?
                .first()
                .map_or(f64::NAN, |it| it.r.abs()),
            largest_vif: figures.vif.into_iter().fold(1.0, f64::max),
            condition_number: figures.condition_number,
            map: Clustered::of(&correlations, &[], context)?,
        }))
    }
}

fn numbers(column: &Column) -> Option<Vec<f64>> {
    match column {
        Column::Numeric(numbers) => Some(numbers.to_vec()),
        Column::Categorical(Categories { codes, levels }) => {
            let truth = |level: &String| f64::from(level.eq_ignore_ascii_case("true"));
            Some(codes.iter().map(|&it| levels.get(it as usize).map_or(f64::NAN, truth)).collect())
        }
        Column::Opaque => None,
    }
}

//! The report of arithmetic on all pairs.

use featsmith::{Context, Recipe, Result};

use super::{card, card_legend, scores};
use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, bar, html, name, rest, table};
use crate::summary::{Data, HeldOut, Relation, largest, strength};
use crate::text::{self, count};

const MOST_LISTED: usize = 12;
const MOST_PLOTTED: usize = 6;
/// More formulas than this are not computed to be ranked.
const MOST_RANKED: usize = 100_000;

/// The scores and the formulas closest to the target; without a target, what was added.
///
/// `recipe` is the step's own, and `data` holds its input.
pub fn pairs(
    recipe: &Recipe,
    supervised: Option<(Data, &HeldOut)>,
    context: &Context,
) -> Result<Report> {
    let inputs = &recipe.inputs().names;
    let added = recipe.width().saturating_sub(inputs.len());
    let opening =
        format!("Added {} to {}.", count(added, "formula"), count(inputs.len(), "column"));
    let no_target = HeldOut::Absent("no target was given".into());
    let (data, held_out) = supervised.unzip();
    let mut report = scores::report("All pairs", &opening, held_out.unwrap_or(&no_target), data);
    report.changed_fact("Columns", text::whole(inputs.len()), text::whole(recipe.width()));
    match data.filter(|_| added <= MOST_RANKED) {
        _ if added == 0 => report.note("A pair takes two numeric columns that vary."),
        Some(data) => closest(&mut report, recipe, data, context)?,
        None => {
            let formulas = recipe.formulas().skip(inputs.len()).take(MOST_LISTED);
            let rows = formulas.map(|formula| vec![name(&formula.name(inputs))]);
            let body =
                html!("{}{}", table(&[("Formula", Text)], rows), rest(MOST_LISTED, added, "first"));
            report.section("Formulas", "Each operation is applied to each pair of columns.", body);
        }
    }
    Ok(report)
}

fn closest(report: &mut Report, recipe: &Recipe, data: Data, context: &Context) -> Result<()> {
    let (sample, known) = data.sample(recipe.width())?;
    let (extended, weights) = (recipe.transform(&sample, context)?, known.unit_weights());
    let values = |j: usize| extended.numbers(j).map(|numbers| numbers.to_vec());
    let strengths: Vec<f64> = (0..extended.width())
        .map(|j| values(j).ok().and_then(|it| strength(it, &known.target, &weights)))
        .map(|strength| strength.unwrap_or(f64::NAN))
        .collect();
    let (own, added) = strengths.split_at(sample.width());
    let best: Vec<usize> = largest(added, MOST_LISTED).iter().map(|at| own.len() + at).collect();
    let row = |rank: Html, j: usize| {
        let label = html!("<span class=rank>{}</span>{}", rank, name(&extended.name(j)));
        vec![label, bar(text::score(strengths[j]), strengths[j])]
    };
    let rows = (1..).zip(&best).map(|(rank, &j): (usize, _)| row(html!("{}", rank), j));
    let rows = rows.chain(largest(own, 1).into_iter().map(|j| row(html!("Best column"), j)));
    let measure = if known.target.class_count().is_some() { "Correlation ratio" } else { "|r|" };
    let lead = format!(
        "The closest of {} on {}. The best of so many looks better than it is, so this is no \
         evidence.",
        count(added.len(), "formula"),
        count(sample.rows(), "training row"),
    );
    report.section(
        "Closest to the target",
        lead,
        table(&[("Formula", Text), (measure, Number)], rows),
    );
    let plot = |(rank, &j): (usize, &usize)| {
        Ok(card(rank, &extended.name(j), Relation::of(&values(j)?, &known.target), data.target))
    };
    let cards = (1..=MOST_PLOTTED).zip(&best).map(plot).collect::<Result<Html>>()?;
    let cards = html!("<div class=cards>{}</div>", cards);
    report.section("The first few against the target", card_legend(&known.target), cards);
    Ok(())
}

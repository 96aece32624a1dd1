//! The report of a search.

use featsmith::evidence::Evidence;
use featsmith::generate::Model;
use featsmith::predictor::{Form, PredictorSettings};
use featsmith::{Context, Formula, Recipe, Result};

use super::{card, card_legend, model, scores};
use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, bar, html, name, rest, table};
use crate::summary::{Data, Equation, HeldOut, Relation, folds_with_like};
use crate::text::{self, count};

const MOST_LISTED: usize = 200;
const MOST_PLOTTED: usize = 30;
const MOST_PIPS: usize = 10;

/// What a search found.
#[derive(Debug, Clone)]
pub struct Formulas<'a> {
    /// The whole chain, whose last outputs are the formulas.
    pub recipe: &'a Recipe,
    /// Each formula's gain; `None` for the user's own.
    pub gains: Vec<Option<f64>>,
    /// The kind of model that they are for.
    pub model: Model,
    /// Whether the time limit stopped the search.
    pub timed_out: bool,
}

/// The scores, each formula with its plot, and the resulting model.
pub fn search(
    found: &Formulas,
    data: Data,
    held_out: &HeldOut,
    context: &Context,
) -> Result<Report> {
    let Formulas { recipe, gains, .. } = found;
    let first = recipe.width().saturating_sub(gains.len());
    let target = text::shortened(data.target);
    let own = gains.iter().filter(|gain| gain.is_none()).count();
    let opening = match (gains.len() - own, own) {
        (0, 0) => format!("Nothing helps: no formula predicts {target} better than chance would."),
        (new, 0) => format!("Found {} for {target}.", count(new, "formula")),
        (new, _) => format!("Found {} for {target}, besides {own} given.", count(new, "formula")),
    };
    let mut report = scores::report("Feature search", &opening, held_out, Some(data));
    report.changed_fact("Columns", text::whole(first), text::whole(recipe.width()));
    if found.timed_out {
        report.note("The time limit cut the search short; this is the best result so far.");
    }
    let (sample, known) = data.sample(recipe.width())?;
    let extended = recipe.transform(&sample, context)?;
    if !gains.is_empty() {
        let formulas: Vec<Formula> = recipe.formulas().skip(first).take(MOST_LISTED).collect();
        let lead = "Gain is the share of the target's variation that a formula added in the \
                    training rows. The search optimised it, so it is no evidence. Folds counts the \
                    folds whose own search found the very same formula, and in brackets any \
                    formula of the same columns.";
        report.section("Formulas", lead, listing(found, &formulas, held_out.evidence()));
        let plot = |(rank, j): (usize, usize)| {
            let relation = Relation::of(&extended.numbers(j)?.to_vec(), &known.target);
            Ok(card(rank, &extended.name(j), relation, data.target))
        };
        let cards = (1..=MOST_PLOTTED).zip(first..recipe.width()).map(plot);
        let cards = html!(
            "<div class=cards>{}</div>{}",
            cards.collect::<Result<Html>>()?,
            rest(MOST_PLOTTED, gains.len(), "first formulas"),
        );
        report.section("Each formula against the target", card_legend(&known.target), cards);
    }
    context.report("fitting the model to show", 0, 1)?;
    let fitted = model::Subject {
        table: &extended,
        known: &known,
        target: data.target,
        rows: extended.rows(),
        first,
    };
    let settings = PredictorSettings { model: found.model, ..PredictorSettings::default() };
    if found.model == Model::Linear {
        fitted.equation(&mut report, &context.run(|| Equation::fit(&extended, &known, context))?);
    } else if let Form::Tree(rule) = settings.fit(&extended, &known, context)?.form {
        fitted.tree(&mut report, &rule.pruned(), settings.max_depth);
    }
    Ok(report)
}

fn listing(found: &Formulas, formulas: &[Formula], evidence: Option<&Evidence>) -> Html {
    let inputs = &found.recipe.inputs().names;
    let best = found.gains.iter().flatten().copied().fold(0.0, f64::max);
    let row = |(at, (formula, gain)): (usize, (&Formula, &Option<f64>))| {
        vec![
            html!("<span class=rank>{}</span>{}", at + 1, name(&formula.name(inputs))),
            gain.map_or(html!("given"), |gain| bar(text::percent(gain), gain / best)),
            evidence.map_or(html!("–"), |it| recurrence(it, formula, inputs)),
        ]
    };
    let full_form = |formula: &Formula| html!("<li>{}</li>", name(&formula.full_form(inputs)));
    html!(
        "{}{}<details><summary>With their fills and bounds</summary><ol>{}</ol></details>",
        table(
            &[("Formula", Text), ("Gain", Number), ("Folds", Number)],
            formulas.iter().zip(&found.gains).enumerate().map(row),
        ),
        rest(MOST_LISTED, found.gains.len(), "first formulas"),
        formulas.iter().map(full_form).collect::<Html>(),
    )
}

fn recurrence(evidence: &Evidence, formula: &Formula, inputs: &[String]) -> Html {
    let (same, folds) = (evidence.folds_with(&formula.name(inputs)), evidence.folds.len());
    let like = folds_with_like(evidence, formula, inputs).max(same);
    let pips = (folds <= MOST_PIPS).then(|| {
        let [same, like, other] = [same, like - same, folds - like].map(|it| "●".repeat(it));
        html!("<span class=pips><b>{}</b><i>{}</i>{}</span>", same, like, other)
    });
    html!("{} <span class=was>({})</span>{}", same, like, pips)
}

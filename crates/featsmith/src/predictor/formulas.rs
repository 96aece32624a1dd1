//! A fitted model as formulas, so that it is saved, applied and exported like any recipe.

use super::{Form, Predictor, Rule};
use crate::filter::booleans::is_boolean;
use crate::formula::Binary::{Div, Max, Minus, Plus, Times};
use crate::formula::{Adjustment, Condition, Unary};
use crate::models::{Linear, Term};
use crate::recipe::{Entry, Step};
use crate::{Formula, Recipe, Result};

const ONE: Formula = Formula::Constant(1.0);

impl Predictor {
    /// The recipe whose outputs are `prediction`, or `probability_CLASS` for each class.
    pub fn recipe(&self) -> Result<Recipe> {
        let formulas = match &self.form {
            Form::Tree(rule) => (0..rule.value.len()).map(|k| self.branches(rule, k)).collect(),
            Form::Linear(model @ Linear::Ridge(_)) => vec![self.weighted_sum(model, 0)],
            Form::Linear(model) => {
                let outputs = 0..model.coefficients().ncols();
                probabilities(&Vec::from_iter(outputs.map(|k| self.weighted_sum(model, k))))
            }
        };
        let name = |k: usize| {
            self.classes.get(k).map_or("prediction".into(), |it| format!("probability_{it}"))
        };
        let entry = |(k, formula)| Entry::Single { formula, name: Some(name(k)) };
        let entries = formulas.into_iter().enumerate().map(entry).collect();
        Recipe::new(&self.columns, entries, vec![Step::new("model", &self.settings, true)])
    }

    /// The number with its mean for a missing one, or 1 where a label has the level.
    fn value(&self, term: &Term) -> Formula {
        let column = Formula::Column(term.column);
        match term.level.as_deref() {
            None => column.adjusted(Adjustment::Impute(term.spread.mean)),
            Some(_) if self.columns.numbers(term.column).is_ok() => column.is(Condition::Nan),
            Some(level) if is_boolean(&self.columns.columns()[term.column]) => {
                column.is(Condition::Truth(level.eq_ignore_ascii_case("true")))
            }
            Some(level) => column.is(Condition::Label(level.into())),
        }
    }

    fn weighted_sum(&self, model: &Linear, output: usize) -> Formula {
        let coefficients = model.coefficients();
        let mut parts = vec![Formula::Constant(coefficients[(0, output)])];
        for (j, term) in self.encoding.terms.iter().enumerate() {
            // Centred first, or a column such as 10⁹ + x would lose its digits.
            let centred = self.value(term).binary(Minus, Formula::Constant(term.spread.mean));
            let slope = coefficients[(j + 1, output)] / term.spread.deviation;
            parts.push(Formula::Constant(slope).binary(Times, centred));
        }
        total(&parts)
    }

    fn branches(&self, rule: &Rule, output: usize) -> Formula {
        let Some(test) = &rule.test else { return Formula::Constant(rule.value[output]) };
        let [mut no, mut yes] = test.branches.each_ref().map(|it| self.branches(it, output));
        let mut holds = self.value(&test.term);
        if test.term.level.is_none() {
            // Formulas have no comparison, but x ≤ t exactly where max(x; t) is t.
            let larger = holds.binary(Max, Formula::Constant(test.threshold));
            (holds, no, yes) = (larger.is(Condition::Number(test.threshold)), yes, no);
        }
        let fails = ONE.binary(Minus, holds.clone());
        holds.binary(Times, yes).binary(Plus, fails.binary(Times, no))
    }
}

/// The softmax of the scores; a single score is the log-odds of the second class. Where an
/// exponential overflows, a recipe's fill of 0 is the probability's limit.
fn probabilities(scores: &[Formula]) -> Vec<Formula> {
    if let [score] = scores {
        return probabilities(&[Formula::Constant(0.0), score.clone()]);
    }
    let probability = |k: usize| {
        let odds = |j: usize| match j == k {
            true => ONE,
            false => scores[j].clone().binary(Minus, scores[k].clone()).unary(Unary::Exp),
        };
        ONE.binary(Div, total(&Vec::from_iter((0..scores.len()).map(odds))))
    };
    (0..scores.len()).map(probability).collect()
}

/// The sum of some parts, in halves so that it does not nest deeply.
fn total(parts: &[Formula]) -> Formula {
    match parts.split_at(parts.len() / 2) {
        ([], only) => only[0].clone(),
        (first, second) => total(first).binary(Plus, total(second)),
    }
}

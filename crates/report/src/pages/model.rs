//! The linear equation or the small tree, written out.

use featsmith::models::Term;
use featsmith::predictor::Rule;
use featsmith::{Supervision, Table, Target};

use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, html, name, rest, table};
use crate::summary::{Coefficient, Equation};
use crate::text::{self, count, significant};
use crate::wording;

const MOST_CLASSES: usize = 12;
/// As many columns of numbers as fit a phone.
const CLASSES_ABREAST: usize = 3;

/// The rows that a model was fitted on.
pub struct Subject<'a> {
    pub table: &'a Table<'a>,
    pub known: &'a Supervision,
    pub target: &'a str,
    /// How many of them the model saw, with any that were added.
    pub rows: usize,
    /// The first column that the step added.
    pub first: usize,
}

impl Subject<'_> {
    pub fn equation(&self, report: &mut Report, equation: &Equation) {
        let (model, body) = match &self.known.target {
            Target::Quantity(_) => ("Ridge regression", self.sum(name(self.target), equation)),
            Target::Classes { labels, .. } if equation.outputs.len() == 1 => {
                let class = labels.last().map_or("", String::as_str);
                let left = html!("log-odds that {} is {}", name(self.target), name(class));
                ("Logistic regression", self.sum(left, equation))
            }
            Target::Classes { labels, .. } => (
                "The class with the largest sum of coefficient × term wins. Logistic regression",
                self.sums(labels, equation),
            ),
        };
        let (shown, all) = (equation.terms.len(), count(equation.all_terms, "term"));
        let shortened = match (equation.is_refitted, shown < equation.all_terms) {
            (true, _) => format!(
                " It was refitted on the {shown} strongest of {all}; the scores above use them all."
            ),
            (_, true) => format!(" These are {shown} of {all}; the recipe has them all."),
            _ => String::new(),
        };
        let lead = format!(
            "{model} {}, strongest term first.{shortened} A missing value counts as its column's \
             mean.{}",
            self.basis(),
            self.legend(),
        );
        report.section("The equation", lead, body);
    }

    pub fn tree(&self, report: &mut Report, rule: &Rule, depth: usize) {
        let body = match rule.test {
            None => html!("<li>always{}</li>", self.outcome(rule)),
            Some(_) => self.branches(rule),
        };
        let (target, basis, legend) = (name(self.target), self.basis(), self.legend());
        let lead =
            html!("A tree for {}, at most {} tests deep, {}.{}", target, depth, basis, legend);
        report.section("The tree", lead, html!("<ul class=tree>{}</ul>", body));
    }

    fn legend(&self) -> &'static str {
        if self.first < self.table.width() { " Formulas are blue." } else { "" }
    }

    fn basis(&self) -> String {
        format!("fitted on {}, in the columns' own units", count(self.rows, "row"))
    }

    fn column(&self, term: &Term) -> Html {
        let column = name(&self.table.name(term.column));
        if term.column < self.first { column } else { html!("<span class=added>{}</span>", column) }
    }

    fn term(&self, term: &Term) -> Html {
        match &term.level {
            Some(level) => html!("(1 if {} is {})", self.column(term), name(level)),
            None if is_sum(&self.table.name(term.column)) => {
                html!("({})", self.column(term))
            }
            None => self.column(term),
        }
    }

    fn sum(&self, left: Html, equation: &Equation) -> Html {
        let terms = equation.terms.iter().map(|term| Some(html!("× {}", self.term(term))));
        let line = |(term, number): (Option<Html>, &_)| {
            let Coefficient { value, digits } = *number;
            let (sign, size) =
                (if value < 0.0 { "−" } else { "+" }, significant(value.abs(), digits));
            html!("<span>{}</span><span class=n>{}</span><span>{}</span>\n", sign, size, term)
        };
        let lines = [None].into_iter().chain(terms).zip(&equation.outputs[0]).map(line);
        html!("<div class=equation><p>{} =</p>\n{}</div>", left, lines.collect::<Html>())
    }

    fn sums(&self, labels: &[String], equation: &Equation) -> Html {
        let shown = labels.len().min(MOST_CLASSES);
        let labels: Vec<String> = labels.iter().map(|label| text::shortened(label)).collect();
        let part = |start: usize| {
            let classes = start..shown.min(start + CLASSES_ABREAST);
            let headings = labels[classes.clone()].iter().map(|label| (label.as_str(), Number));
            let terms = equation.terms.iter().map(|term| self.term(term));
            let row = |(at, term): (usize, Html)| {
                let numbers = equation.outputs[classes.clone()].iter().map(|output| output[at]);
                let numbers = numbers.map(|it| html!("{}", significant(it.value, it.digits)));
                [term].into_iter().chain(numbers).collect()
            };
            table(
                &Vec::from_iter([("Term", Text)].into_iter().chain(headings)),
                [html!("1")].into_iter().chain(terms).enumerate().map(row),
            )
        };
        let tables: Html = (0..shown).step_by(CLASSES_ABREAST).map(part).collect();
        html!("{}{}", tables, rest(shown, labels.len(), "first classes"))
    }

    fn branches(&self, rule: &Rule) -> Html {
        let Some(test) = &rule.test else { return Html::default() };
        let branch = |(condition, rule): (String, &Rule)| {
            let condition = condition.replacen(' ', "\u{a0}", 1);
            html!("<li>if {} {}{}</li>\n", self.column(&test.term), condition, self.outcome(rule))
        };
        wording::conditions(test).into_iter().zip(&test.branches).map(branch).collect()
    }

    fn outcome(&self, rule: &Rule) -> Html {
        if rule.test.is_some() {
            return html!("<ul>{}</ul>", self.branches(rule));
        }
        let [prediction, rows] = wording::leaf(rule, &self.known.target);
        html!(" → <b>{}</b> <small>{}</small>", prediction, rows)
    }
}

/// Whether a name would need brackets as a factor.
fn is_sum(name: &str) -> bool {
    let mut depth = 0;
    name.chars().any(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0 && matches!(letter, '+' | '-')
    })
}

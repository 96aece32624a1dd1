//! The linear equation or the small tree, written out.

use featsmith::evidence::SMALL_TREE_DEPTH;
use featsmith::models::Term;
use featsmith::{Context, Result, Supervision, Table, Target};

use crate::html::Align::{Number, Text};
use crate::html::{Html, Report, html, name, rest, table};
use crate::summary::{Coefficient, Equation, Leaf, Rule};
use crate::text::{self, count, significant};

const MOST_CLASSES: usize = 12;
/// As many columns of numbers as fit a phone.
const CLASSES_ABREAST: usize = 3;

/// The rows to fit a model on.
pub struct Subject<'a> {
    pub table: &'a Table<'a>,
    pub known: &'a Supervision,
    pub target: &'a str,
    /// The first column that the step added.
    pub first: usize,
}

impl Subject<'_> {
    pub fn equation(&self, report: &mut Report, context: &Context) -> Result<()> {
        let equation = Equation::fit(self.table, self.known, context)?;
        let (model, body) = match &self.known.target {
            Target::Quantity(_) => ("Ridge regression", self.sum(name(self.target), &equation)),
            Target::Classes { labels, .. } if equation.outputs.len() == 1 => {
                let class = labels.last().map_or("", String::as_str);
                let left = html!("log-odds that {} is {}", name(self.target), name(class));
                ("Logistic regression", self.sum(left, &equation))
            }
            Target::Classes { labels, .. } => (
                "The class with the largest sum of coefficient × term wins. Logistic regression",
                self.sums(labels, &equation),
            ),
        };
        let shortened = match equation.terms.len() {
            shown if shown < equation.all_terms => format!(
                " It was refitted on the {shown} strongest of {}; the scores above use them all.",
                count(equation.all_terms, "term")
            ),
            _ => String::new(),
        };
        let lead = format!("{model} {}, strongest term first.{shortened} {MISSING}", self.basis());
        report.section("The equation", lead, body);
        Ok(())
    }

    pub fn tree(&self, report: &mut Report, context: &Context) -> Result<()> {
        let body = match Rule::fit(self.table, self.known, context)? {
            leaf @ Rule::Leaf { .. } => html!("<li>always{}</li>", self.outcome(&leaf)),
            test => self.branches(&test),
        };
        let lead = html!(
            "A tree for {}, at most {} tests deep, {}. {}",
            name(self.target),
            SMALL_TREE_DEPTH,
            self.basis(),
            MISSING,
        );
        report.section("The tree", lead, html!("<ul class=tree>{}</ul>", body));
        Ok(())
    }

    fn basis(&self) -> String {
        format!("fitted on {}, in the columns' own units", count(self.table.rows(), "row"))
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
        let Rule::Test { term, threshold, branches } = rule else { return Html::default() };
        let tests = match &term.level {
            Some(level) => ["is not", "is"].map(|verb| html!("{} {}", verb, name(level))),
            None => ["≤", ">"].map(|sign| html!("{}&nbsp;{}", sign, significant(*threshold, 17))),
        };
        let branch = |(test, rule): (Html, &Rule)| {
            html!("<li>if {} {}{}</li>\n", self.column(term), test, self.outcome(rule))
        };
        tests.into_iter().zip(branches.iter()).map(branch).collect()
    }

    fn outcome(&self, rule: &Rule) -> Html {
        let Rule::Leaf { rows, leaf } = rule else {
            return html!("<ul>{}</ul>", self.branches(rule));
        };
        let rows = count(*rows, "row");
        match (leaf, &self.known.target) {
            (Leaf::Class { code, share }, Target::Classes { labels, .. }) => {
                let (class, share) = (name(&labels[*code]), text::percent(*share));
                html!(" → <b>{}</b> <small>{} of {}</small>", class, share, rows)
            }
            (Leaf::Mean(mean), Target::Quantity(values)) => {
                let (low, high) = featsmith::simd::range(values);
                let offset = (mean.abs() / (high - low)).log10().clamp(0.0, 12.0) as usize;
                html!(" → <b>{}</b> <small>{}</small>", significant(*mean, 4 + offset), rows)
            }
            _ => Html::default(),
        }
    }
}

const MISSING: &str = "Formulas are blue, and a missing value counts as its column's mean.";

/// Whether a name would need brackets as a factor.
fn is_sum(name: &str) -> bool {
    let mut depth = 0;
    name.chars().any(|letter| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        depth == 0 && matches!(letter, '+' | '-')
    })
}

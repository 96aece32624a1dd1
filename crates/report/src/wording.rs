//! What the pages and the command both say, as plain text.

use featsmith::evidence::{Evidence, SMALL_TREE_DEPTH};
use featsmith::generate::Model;
use featsmith::models::Measure;
use featsmith::predictor::{Assessment, ClassScore, Predictor, Rule, Scores, Test, Variant};
use featsmith::subjects::Subjects;
use featsmith::{Supervision, Target};

use crate::summary::{Change, Verdict};
use crate::text::{self, count, percent, score, significant, whole};

fn model(model: Model, depth: usize, is_regression: bool) -> String {
    match (model, is_regression) {
        (Model::Tree, _) => format!("a depth-{depth} tree"),
        (_, true) => "ridge regression".into(),
        _ => "logistic regression".into(),
    }
}

/// The model that gave this evidence.
pub fn judge(evidence: &Evidence) -> String {
    model(evidence.model, SMALL_TREE_DEPTH, matches!(evidence.measure, Measure::R2 | Measure::Rmse))
}

/// A finished model.
pub fn predictor(fitted: &Predictor) -> String {
    model(fitted.settings.model, fitted.settings.max_depth, fitted.classes.is_empty())
}

/// What a score does, as a clause that begins with its verb.
pub fn movement(change: &Change) -> String {
    let (before, after) = (score(change.before), score(change.after));
    match change.verdict {
        Verdict::Better => format!("improves from {before} to {after}"),
        Verdict::Worse => format!("gets worse, from {before} to {after}"),
        Verdict::Same => format!("stays at {after}"),
        Verdict::Unclear => {
            format!("goes from {before} to {after}, which is within the variation between folds")
        }
    }
}

/// The caution that goes with scores of weighted rows.
pub fn weighting(supervision: &Supervision) -> Option<&'static str> {
    let caution = "The scores count each row by its weight, class weights included, so they do \
                   not compare with unweighted ones.";
    supervision.weights.as_ref().map(|_| caution)
}

/// That the folds follow a column which nobody named.
pub fn grouping(subjects: &Subjects) -> String {
    let (column, count) = (text::shortened(&subjects.column), whole(subjects.count));
    format!("'{column}' marks {count} subjects with several rows, so each is held out whole")
}

/// What each branch of a test asks of its column.
pub fn conditions(test: &Test) -> [String; 2] {
    let mut both = match &test.term.level {
        Some(level) => ["is not", "is"].map(|verb| format!("{verb} {}", text::shortened(level))),
        None => ["≤", ">"].map(|sign| format!("{sign} {}", significant(test.threshold, 17))),
    };
    test.missing.iter().for_each(|&branch| both[branch] += " or missing");
    both
}

/// What a leaf predicts, and the training rows behind that. They are counted, never weighted.
pub fn leaf(rule: &Rule, target: &Target) -> [String; 2] {
    let rows = count(rule.rows(), "row");
    match target {
        Target::Classes { labels, .. } => {
            let (class, right) = (&labels[rule.class()], rule.counts[rule.class()]);
            [text::shortened(class), format!("{} of {rows}", whole(right))]
        }
        Target::Quantity(values) => {
            let (mean, (low, high)) = (rule.value[0], featsmith::simd::range(values));
            let offset = (mean.abs() / (high - low)).log10().clamp(0.0, 12.0) as usize;
            [significant(mean, 4 + offset), rows]
        }
    }
}

/// What a model was trained on.
pub fn variant(variant: Variant) -> &'static str {
    match variant {
        Variant::Plain => "the file's columns",
        Variant::Prepared => "the recipe's columns",
        Variant::Repeated => "repeated rows",
        Variant::Augmented => "PV-sets",
    }
}

/// A row for each variant: its name, then each measure's mean and standard deviation over folds.
pub fn score_rows(assessment: &Assessment) -> Vec<Vec<String>> {
    let cell = |folds: &Vec<f64>| {
        let mean = Measure::mean(folds.iter().copied());
        let spread = Measure::mean(folds.iter().map(|it| (it - mean).powi(2))).sqrt();
        match mean.abs() {
            0.01..100.0 => format!("{} ± {spread:.3}", score(mean)),
            _ => format!("{} ± {}", score(mean), significant(spread, 2)),
        }
    };
    let row = |it: &Scores| {
        [variant(it.variant).into()].into_iter().chain(it.by_fold.iter().map(cell)).collect()
    };
    assessment.scores.iter().map(row).collect()
}

/// A row for each class: its label, rows, recall and precision.
pub fn class_rows(assessment: &Assessment) -> Vec<Vec<String>> {
    let share = |part: usize, all: usize| match all {
        0 => "-".into(),
        _ => percent(part as f64 / all as f64),
    };
    let row = |it: &ClassScore| {
        let label = text::shortened(&it.label);
        vec![label, whole(it.rows), share(it.right, it.rows), share(it.right, it.predicted)]
    };
    assessment.classes.iter().map(row).collect()
}

/// Whether the recipe helped, and whether the PV-sets did better than doing without them and than
/// repeating rows.
pub fn comparisons(assessment: &Assessment) -> Vec<String> {
    let measure = assessment.measures[0];
    let compare = |before: &Scores, after: &Scores| {
        let higher = measure.higher_is_better();
        let change = Change::between(&before.by_fold[0], &after.by_fold[0], higher)?;
        let (before, after) = (variant(before.variant), variant(after.variant));
        Some(format!(
            "With {after} in place of {before}, {} {}.",
            measure.name(),
            movement(&change)
        ))
    };
    let pairs = assessment.scores.windows(2).filter(|pair| pair[1].variant != Variant::Repeated);
    let mut sentences: Vec<String> = pairs.filter_map(|it| compare(&it[0], &it[1])).collect();
    if let [.., alone, Scores { variant: Variant::Repeated, .. }, more] = &assessment.scores[..] {
        let change = Change::between(&alone.by_fold[0], &more.by_fold[0], true);
        let sentence = |it| format!("Against no added rows, it {}.", movement(&it));
        sentences.extend(change.map(sentence));
    }
    sentences
}

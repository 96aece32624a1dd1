//! Giving each value its stage, and carrying it through those that follow while it is needed.

use super::{Expression, Stages};

/// The most values that are in the making at once. Engines allow a projection 1,600 columns or so,
/// and a wide model has more products than that.
const BATCH: usize = 400;

pub(super) fn schedule(values: Vec<Expression>, outputs: Vec<Expression>) -> Stages {
    let stage_of = earliest_stages(&values);
    let count = stage_of.iter().max().map_or(0, |last| last + 1);
    // The stage that reads each value last; 0 if none does, as where a constant made it idle.
    let mut last_read = vec![0; values.len()];
    outputs.iter().for_each(|output| output.each_value(&mut |read| last_read[read] = count));
    for (number, value) in values.iter().enumerate().rev() {
        if last_read[number] > 0 {
            value.each_value(&mut |read| last_read[read] = last_read[read].max(stage_of[number]));
        }
    }
    let mut stages = vec![Vec::new(); count];
    for (number, value) in values.into_iter().enumerate() {
        let mut value = Some(value);
        for stage in stages.iter_mut().take(last_read[number]).skip(stage_of[number]) {
            stage.push((number, value.take().unwrap_or(Expression::Value(number))));
        }
    }
    stages.retain(|stage| !stage.is_empty());
    Stages { stages, outputs }
}

fn earliest_stages(values: &[Expression]) -> Vec<usize> {
    let mut stage_of: Vec<usize> = Vec::with_capacity(values.len());
    let (mut floor, mut last, mut begun) = (0, 0, 0);
    for value in values {
        let mut stage = 0;
        value.each_value(&mut |read| stage = stage.max(stage_of[read] + 1));
        // The inputs are in reach of the first stage only.
        if stage > 0 {
            begun += 1;
            if begun % BATCH == 0 {
                floor = last;
            }
            stage = stage.max(floor);
        }
        last = last.max(stage);
        stage_of.push(stage);
    }
    stage_of
}

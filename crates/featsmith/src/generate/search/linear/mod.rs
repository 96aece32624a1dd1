//! The search for formulas that help ridge or logistic regression: forward selection in which each
//! round's candidates are evolved, later formulas can evict earlier ones, and all are then revised.

mod block;
mod credit;
mod fit;
mod law;
mod lens;
mod price;
mod revise;
mod rounds;
mod validate;

use self::rounds::Rounds;
use super::finish::{Choice, Outcome, ROOM};
use super::problem::Problem;
use crate::Result;

/// A formula that adds under four times what the model leaves unexplained is a patch for the training range,
/// and is trusted only this share of that range beyond it.
const PATCH_ROOM: f64 = 0.1;

/// The formulas that help the linear model, `room` at most.
pub(super) fn search(problem: &Problem, room: usize) -> Result<Outcome> {
    let mut rounds = Rounds::new(problem)?;
    for round in 0..3 * room {
        problem.clock.context.report("searching", rounds.accepted.len(), room)?;
        if rounds.accepted.len() == room
            || rounds.is_mostly_doubtful()
            || (round > 0 && problem.clock.is_up()?)
            || !rounds.play(round)?
        {
            break;
        }
    }
    let is_law = law::replace_patches(&mut rounds)?;
    if !is_law && (revise::each_formula(&mut rounds)? || rounds.has_evicted()) {
        let gains = credit::gains(&rounds.fit)?;
        rounds.accepted.iter_mut().zip(gains).for_each(|(it, gain)| it.choice.gain = gain);
    }
    // Prices let in a doubtful formula among real ones. If all are doubtful, all may be noise.
    if !(is_law || rounds.any_convinces()?) {
        return Ok(Outcome::default());
    }
    let unexplained = rounds.fit.deviance / rounds.fit.null_deviance;
    let trusted = |choice: Choice| Choice {
        room: if choice.gain > 4.0 * unexplained { ROOM } else { PATCH_ROOM },
        ..choice
    };
    Ok(Outcome { choices: rounds.accepted.iter().map(|it| trusted(it.choice)).collect(), is_law })
}

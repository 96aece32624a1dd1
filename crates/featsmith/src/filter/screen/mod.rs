//! Screening.
use super::{Correlations, FilterSettings, strategy::Reason};
use crate::{Context, Result, Table, Target};
pub(super) struct Doubts;
impl Doubts {
    pub fn is_tie(&self, _: [usize; 2], _: f64) -> bool {
        false
    }
}
pub(super) fn drops(
    _: &Table,
    _: Option<&Target>,
    _: &FilterSettings,
    _: &Context,
) -> Result<Option<(Correlations<'static>, Vec<Reason>)>> {
    Ok(None)
}

//! Codes for labels, which stay the same from batch to batch.

use std::sync::Arc;

use featsmith::table::Categories;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub(crate) struct Dictionary(FxHashMap<String, u32>);

impl Dictionary {
    /// Appends the code of each of `rows` to `codes`.
    pub fn append(
        &mut self,
        labels: &Categories,
        rows: impl Iterator<Item = usize>,
        codes: &mut Vec<u32>,
    ) {
        let mut known = vec![None; labels.levels.len()];
        codes.extend(rows.map(|row| {
            let Some(label) = labels.label(row) else { return Categories::MISSING };
            *known[labels.codes[row] as usize].get_or_insert_with(|| {
                let next = self.0.len() as u32;
                *self.0.entry(label.into()).or_insert(next)
            })
        }));
    }

    pub fn levels(&self) -> Arc<[String]> {
        let mut levels = vec![String::new(); self.0.len()];
        self.0.iter().for_each(|(label, &code)| levels[code as usize].clone_from(label));
        levels.into()
    }
}

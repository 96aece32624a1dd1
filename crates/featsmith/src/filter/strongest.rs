//! The strongest of many pairs, in bounded memory.

use super::strategy::level;

/// Two columns or clusters, the earlier first, and their correlation.
pub(super) struct Link {
    pub pair: [u32; 2],
    pub r: f64,
}

impl Link {
    /// Strongest first; then in the order in which rows are offered.
    fn rank(&self) -> (i64, u32, u32) {
        (-level(self.r.abs()), self.pair[1], self.pair[0])
    }
}

pub(super) struct Strongest {
    links: Vec<Link>,
    most: usize,
    /// Only a strength above this can still be among the strongest.
    floor: f64,
}

impl Strongest {
    /// Keeps `most` links whose strength is above `floor`.
    pub fn new(most: usize, floor: f64) -> Self {
        Self { links: Vec::new(), most, floor }
    }

    /// Offers the links from `later` to each one before it. Rows must come in ascending order.
    pub fn offer_row(&mut self, later: usize, row: &[f64]) {
        for (earlier, &r) in row.iter().enumerate() {
            if r.abs() > self.floor {
                self.links.push(Link { pair: [earlier as u32, later as u32], r });
                if self.links.len() / 2 > self.most {
                    let (_, first_out, _) =
                        self.links.select_nth_unstable_by_key(self.most, Link::rank);
                    self.floor = first_out.r.abs();
                    self.links.truncate(self.most);
                }
            }
        }
    }

    pub fn into_sorted(mut self) -> Vec<Link> {
        self.links.sort_unstable_by_key(Link::rank);
        self.links.truncate(self.most);
        self.links
    }
}

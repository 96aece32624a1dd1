//! Hierarchical clustering on 1 − |r|.
//!
//! Complete and single linkage merge in the order of the strongest links, so they need only those:
//! each pass over the matrix collects as many as memory allows, and merges what they settle.

use rustc_hash::FxHashMap;

use super::{ROUNDING, level, strength};
use crate::filter::correlation::ensure_matrix_fits;
use crate::filter::strongest::{Link, Strongest};
use crate::filter::{Correlations, Linkage};
use crate::{Context, Result};

/// Links collected in a pass. With their counts they take about 300 MB.
const MAX_LINKS: usize = if cfg!(test) { 10 } else { 3_000_000 };

type Clusters = Vec<Vec<usize>>;

/// The clusters whose linkage is above `cut`, each ascending, in the order of their first columns.
pub(super) fn clusters(
    correlations: &Correlations,
    linkage: Linkage,
    cut: f64,
    context: &Context,
) -> Result<Clusters> {
    let mut clusters: Clusters = (0..correlations.width()).map(|j| vec![j]).collect();
    let complete = linkage == Linkage::Complete;
    loop {
        let links = strongest_links(correlations, &clusters, complete, cut, context)?;
        clusters = merge_along(clusters, &links, complete);
        if links.len() < MAX_LINKS {
            break;
        }
    }
    if linkage == Linkage::Average {
        // An average is above the cut only within a cluster of single linkage.
        for connected in std::mem::take(&mut clusters) {
            let tree = average_tree(correlations, &connected, context)?;
            let merges = tree.steps().iter().take_while(|step| 1.0 - step.dissimilarity > cut);
            clusters.extend(join(&connected, merges));
        }
    }
    clusters.iter_mut().for_each(|cluster| cluster.sort_unstable());
    clusters.sort_unstable();
    Ok(clusters)
}

/// The `columns` as the leaves of their tree of average linkage.
pub fn leaf_order(
    correlations: &Correlations,
    columns: &[usize],
    context: &Context,
) -> Result<Vec<usize>> {
    Ok(join(columns, average_tree(correlations, columns, context)?.steps().iter()).concat())
}

fn average_tree(
    correlations: &Correlations,
    columns: &[usize],
    context: &Context,
) -> Result<kodama::Dendrogram<f64>> {
    let count = columns.len();
    ensure_matrix_fits(count)?;
    let mut distances = vec![0.0; count * count.saturating_sub(1) / 2];
    correlations.each_lower_row(columns, context, |b, row| {
        for (a, &r) in row.iter().enumerate() {
            let distance = 1.0 - level(strength(r)) as f64 * ROUNDING;
            distances[a * (2 * count - a - 1) / 2 + b - a - 1] = distance;
        }
    })?;
    Ok(kodama::linkage(&mut distances, count, kodama::Method::Average))
}

fn join<'s>(columns: &[usize], merges: impl Iterator<Item = &'s kodama::Step<f64>>) -> Clusters {
    let mut nodes: Clusters = columns.iter().map(|&j| vec![j]).collect();
    for step in merges {
        let parts = [step.cluster1, step.cluster2].map(|node| std::mem::take(&mut nodes[node]));
        nodes.push(parts.concat());
    }
    nodes.retain(|node| !node.is_empty());
    nodes
}

/// The strongest links between clusters: by their weakest pair if `complete`, else their strongest.
fn strongest_links(
    correlations: &Correlations,
    clusters: &Clusters,
    complete: bool,
    cut: f64,
    context: &Context,
) -> Result<Vec<Link>> {
    let owners: Vec<usize> = clusters
        .iter()
        .enumerate()
        .flat_map(|(k, members)| members.iter().map(move |_| k))
        .collect();
    let neutral = if complete { 1.0 } else { 0.0 };
    let combine = |a: f64, b: f64| if (b < a) == complete { b } else { a };
    let (mut links, mut linkages) = (Strongest::new(MAX_LINKS, cut), vec![neutral; clusters.len()]);
    correlations.each_lower_row(&clusters.concat(), context, |at, row| {
        let own = owners[at];
        for (&other, &r) in owners.iter().zip(row) {
            linkages[other] = combine(linkages[other], strength(r));
        }
        if owners.get(at + 1) != Some(&own) {
            links.offer_row(own, &linkages[..own]);
            linkages[..=own].fill(neutral);
        }
    })?;
    Ok(links.into_sorted())
}

/// Merges two clusters at their first link, or if `complete` once all their parts are linked.
/// The clusters stay in the order of their first columns.
fn merge_along(mut clusters: Clusters, links: &[Link], complete: bool) -> Clusters {
    let mut roots: Vec<usize> = (0..clusters.len()).collect();
    let mut parts: Clusters = roots.iter().map(|&k| vec![k]).collect();
    let mut counts = vec![FxHashMap::<u32, u32>::default(); clusters.len()];
    for link in links {
        let [mut a, mut b] = link.pair.map(|k| roots[k as usize]);
        if a == b {
            continue;
        }
        if complete {
            *counts[b].entry(a as u32).or_default() += 1;
            let count = counts[a].entry(b as u32).or_default();
            *count += 1;
            if (*count as usize) < parts[a].len() * parts[b].len() {
                continue;
            }
        }
        if parts[a].len() < parts[b].len() {
            (a, b) = (b, a);
        }
        for (other, count) in std::mem::take(&mut counts[b]) {
            counts[other as usize].remove(&(b as u32));
            if other as usize != a {
                *counts[other as usize].entry(a as u32).or_default() += count;
                *counts[a].entry(other).or_default() += count;
            }
        }
        let (moved, members) = (std::mem::take(&mut parts[b]), std::mem::take(&mut clusters[b]));
        moved.iter().for_each(|&k| roots[k] = a);
        parts[a].extend(moved);
        clusters[a].extend(members);
    }
    clusters.retain(|cluster| !cluster.is_empty());
    clusters.sort_by_cached_key(|cluster| cluster.iter().min().copied());
    clusters
}

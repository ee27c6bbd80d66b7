//! Draws a peer for each NIC of a permutation.

use std::collections::BTreeMap;

use fastrand::Rng;
use mrc_fabric::Size;
use mrc_text::Probability;

/// Enough that nothing is left of the order from which the swapping starts.
const SWAPS_PER_PEER: usize = 20;

/// A random order that leaves no NIC in its place. About one shuffle in three is such.
pub(crate) fn derangement(nics: &[usize], random: &mut Rng) -> Vec<usize> {
    let mut peers = nics.to_vec();
    while nics.iter().zip(&peers).any(|(nic, peer)| nic == peer) {
        random.shuffle(&mut peers);
    }
    peers
}

/// The peer of each NIC, such that on each leaf this share of them, to the nearest NIC, write to
/// one on the same leaf, and the rest to other leaves. An error gives the cause.
///
/// A leaf's NICs form chains, in which each writes to the next. The last of each chain writes to
/// the first of one on another leaf.
pub(crate) fn with_local_share(
    nics: &[usize],
    share: Probability,
    size: Size,
    random: &mut Rng,
) -> Result<Vec<usize>, String> {
    let mut leaves: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for &nic in nics {
        leaves.entry(size.leaf_of(nic)).or_default().push(nic);
    }
    let (mut peers, mut chains) = (BTreeMap::new(), Vec::new());
    for (leaf, mut members) in leaves {
        random.shuffle(&mut members);
        let local = (share.fraction() * members.len() as f64).round() as usize;
        if members.len() == 1 && local == 1 {
            return Err(format!("needs a second NIC on leaf{leaf}"));
        }
        let next = members.iter().copied().cycle().skip(1);
        peers.extend(members.iter().copied().zip(next).take(local));
        if let Some((&last, alone)) = members[local..].split_first() {
            chains.push([members[0], last]);
            chains.extend(alone.iter().map(|&nic| [nic, nic]));
        }
    }
    let (firsts, lasts): (Vec<_>, Vec<_>) = chains.into_iter().map(|[a, z]| (a, z)).unzip();
    let firsts = across_leaves(&lasts, firsts, size, random)?;
    peers.extend(lasts.into_iter().zip(firsts));
    Ok(nics.iter().map(|nic| peers[nic]).collect())
}

/// Orders the receivers at random, but none on the leaf of the sender in its place. Both come leaf
/// by leaf, and equally many from each.
fn across_leaves(
    senders: &[usize],
    mut receivers: Vec<usize>,
    size: Size,
    random: &mut Rng,
) -> Result<Vec<usize>, String> {
    let are_apart = |a: usize, b: usize| size.leaf_of(a) != size.leaf_of(b);
    let by_leaf = senders.chunk_by(|&a, &b| !are_apart(a, b));
    let busiest = by_leaf.max_by_key(|nics| nics.len()).unwrap_or_default();
    let (max, all) = (busiest.len(), senders.len());
    if max > all - max {
        let (leaf, others) = (size.leaf_of(busiest[0]), all - max);
        return Err(format!(
            "has {max} NICs write off leaf{leaf}, but other leaves have only {others} to receive"
        ));
    }
    receivers.rotate_left(max);
    for _ in 0..SWAPS_PER_PEER * all {
        let [a, b] = [(); 2].map(|()| random.u32(..all as u32) as usize);
        if are_apart(senders[a], receivers[b]) && are_apart(senders[b], receivers[a]) {
            receivers.swap(a, b);
        }
    }
    Ok(receivers)
}

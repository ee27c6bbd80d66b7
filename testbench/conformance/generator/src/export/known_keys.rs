//! The keys whose meaning an export carries over. The vector format grows by itself, so any
//! other key leaves its vector out, where passing over it would change what the vector means.

use mrc_vectors::outline::Obstacle;

use super::options::unsupported;
use crate::document::{Document, Table};

const HEADER: &str = "format name summary role psn_origin inconclusive_on \
    qp.envelope qp.pmtu qp.sq_psn qp.rq_psn qp.first_msn qp.first_rqmsn qp.timeout \
    qp.linear_retries qp.exponential_retries qp.mpr qp.dynamic_mpr qp.service_time qp.max_wimm \
    qp.max_wimm_dest qp.evs qp.min_active_evs qp.denied_evs qp.prefer.sack_gen_threshold \
    qp.prefer.fast_loss_age qp.timestamps qp.cwnd peer.trim_nack peer.answer_probes \
    needs.min_evs needs.min_mpr needs.min_planes needs.min_send_queue needs.trim_nack \
    needs.min_reorder_tolerance needs.max_reorder_tolerance";
const PEER_WRITE: &str = "repeat length offset immediate first_psn region";
const STEP: &str = "repeat post wr_id length offset immediate va rkey wait \
    inject as reply_to envelope trim_to gap plane entropy dscp ecn icrc_ok ack_psn \
    expect expect_none arrives rule within during from";
/// Prefixes of keys that name a field. The field is checked when its test or frame is made.
const STEP_PREFIXES: [&str; 5] = ["match.", "must.", "should.", "ours.", "in_flight."];

pub(super) fn check(document: &Document) -> Result<(), Obstacle> {
    let is_field = |key: &str| {
        STEP_PREFIXES.iter().any(|prefix| key.starts_with(prefix))
            || mrc_wire::Field::named(key).is_some()
    };
    let header = unknown_keys(&document.header, HEADER);
    let writes = (document.peer_writes.iter()).flat_map(|write| unknown_keys(write, PEER_WRITE));
    let steps = document
        .steps
        .iter()
        .flat_map(|step| unknown_keys(step, STEP));
    let mut unknown_keys = header
        .chain(writes)
        .chain(steps.filter(|key| !is_field(key)));
    (unknown_keys.next()).map_or(Ok(()), |key| unsupported(format_args!("`{key}`")))
}

fn unknown_keys<'a>(table: &'a Table, known: &'a str) -> impl Iterator<Item = &'a str> {
    let keys = table.entries().map(|(key, _)| key);
    keys.filter(move |key| known.split_whitespace().all(|word| word != *key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_from_a_later_vector_format_is_named_wherever_it_stands() {
        let mut novel = Table::default();
        novel.set("each.novel", "[1]");
        let mut documents: [Document; 3] = Default::default();
        documents[0].header = novel.clone();
        documents[1].peer_writes.push(novel.clone());
        documents[2].steps.push(novel);
        for document in documents {
            assert_eq!(check(&document), unsupported("`novel`"));
        }
    }
}

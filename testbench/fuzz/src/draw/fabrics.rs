//! Small fabrics, in which one NIC has several peers and queues are shared.

use mrc_model::Config;

use super::values::*;
use super::{environment, work};

/// The keys of up to four NICs on a Clos, with faults and a pattern of work.
pub fn small_clos(config: &Config) -> Draw {
    let clos = table([
        (100, "leaves", one_of([2])),
        (100, "nics_per_leaf", one_of([2])),
        (100, "spines", number(1..=3)),
    ]);
    let fault = |is_path| {
        let planes = table([(35, "planes", some_of(config.planes, 3))]);
        joined(planes, environment::link_fault(config, is_path))
    };
    let network = table([
        (100, "topology", table([(100, "clos", clos)])),
        (100, "link_delay", cycles(config, 20..=150)),
        (20, "forwarding", one_of(["ecmp"])),
        (30, "decapsulate", one_of([true])),
        (80, "path", list(fault(true), 1..=3)),
        (40, "last_hop", list(fault(false), 1..=2)),
    ]);
    let pattern = |name: &'static str| (100, "pattern", one_of([name]));
    let incast = table([
        pattern("incast"),
        (100, "from", one_of(["1..3", "2..3"])),
        (100, "to", one_of([0])),
    ]);
    let any = |name| table([pattern(name), (50, "write_imm", percent(&[50.0]))]);
    let amount = table([
        (100, "size", one_of(["0..600", "0..12000"])),
        (100, "count", number(2..=8)),
        (100, "qp", work::own_qp(config)),
    ]);
    let flow = weighted([(2, incast), (1, any("all-to-all")), (1, any("permutation"))]);
    table([
        (100, "lockstep", one_of(["all"])),
        (100, "network", network),
        (100, "nic", environment::nic(config)),
        (100, "flow", list(joined(flow, amount), 1..=1)),
    ])
}

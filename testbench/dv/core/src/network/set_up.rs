//! The steps before the work: a `set_up` for each QP, and then the regions.

use std::collections::VecDeque;
use std::time::Duration;

use mrc_bench::internal::{DesignQp, ForeignRun, Granted, Stopped};
use mrc_report::Recorder;
use mrc_vectors::{
    Capability, Connection, Endpoint, Nscc, Path, Profile, QpSetup, Region, Reply, Request,
};

type Run = ForeignRun<Recorder>;

/// A PMTU is this times 2 to the power of its code, as in verbs.
const PMTU_UNIT: u16 = 128;

pub(super) struct SetUp {
    waiting: VecDeque<Request>,
    qps: Vec<Granted>,
    regions: Vec<Region>,
}

impl SetUp {
    pub fn new(run: &Run, profile: &Profile) -> Self {
        let qps = run.qps().into_iter();
        let qps = qps.map(|qp| Request::SetUp(qp_setup(&qp, run, profile)));
        let regions = run.regions().map(|(region, _)| Request::Register(region));
        Self {
            waiting: qps.chain(regions).collect(),
            qps: Vec::new(),
            regions: Vec::new(),
        }
    }

    /// Takes the reply to the last request, and gives the next.
    pub fn next(&mut self, reply: Option<Reply>, run: &Run) -> Option<Request> {
        match reply {
            Some(Reply::Connected(Connection { qpn, paths })) => {
                let srv6 = |path: &Path| Some((path.plane, path.outer_dst?, path.segment));
                let paths = paths.iter().filter_map(srv6).collect();
                self.qps.push(Granted { qpn, paths });
            }
            Some(Reply::Registered(region)) => {
                let (address, bytes) =
                    (region.address, run.regions()[self.regions.len()].1.to_vec());
                self.regions.push(region);
                return Some(Request::FillMemory { address, bytes });
            }
            _ => {}
        }
        self.waiting.pop_front()
    }

    /// Tells the run what the design chose, once no request is left.
    pub fn start(&self, run: &mut Run) -> Result<(), Stopped> {
        run.start(&self.qps, [self.regions[0], self.regions[1]])
    }
}

fn qp_setup(qp: &DesignQp, run: &Run, profile: &Profile) -> QpSetup {
    let (addresses, init, rtr, rts) = (
        run.addresses(),
        qp.attributes.init,
        qp.attributes.rtr,
        qp.attributes.rts,
    );
    let endpoint = |nic, qpn| {
        let [_, _, mac @ ..] = addresses.mac(nic).get().to_be_bytes();
        Endpoint {
            mac,
            ipv4: addresses.ipv4(nic),
            ipv6: addresses.ipv6(nic),
            qpn,
        }
    };
    let max_wimm = profile.max_wimm.min(rts.max_wimm.into());
    QpSetup {
        local: endpoint(run.nic(), qp.qpn),
        peer: endpoint(qp.peer, rtr.peer_qpn),
        envelope: qp.envelope,
        pkey: rtr.pkey,
        pmtu: PMTU_UNIT << rtr.pmtu as u8,
        sq_psn: rts.sq_psn,
        rq_psn: rtr.rq_psn,
        first_msn: rts.sq_msn,
        first_rqmsn: rts.sq_rqmsn,
        timeout: rts.timeout,
        linear_retries: rts.linear_retries,
        exponential_retries: rts.exponential_retries,
        mpr: rts.mpr,
        dynamic_mpr: rtr.dynamic_mpr,
        max_wimm,
        max_wimm_dest: max_wimm,
        service_time: rtr.service_time,
        timestamps: rtr.timestamps && profile.has(Capability::Timestamps),
        cwnd: qp.cwnd,
        nscc: qp.nscc.map(|nscc| Nscc {
            initial_cwnd: nscc.initial_cwnd,
            base_rtt: nscc.base_rtt,
            target_qdelay: nscc.base_rtt * 3 / 4,
            bdp: nscc.bdp,
        }),
        peer_trim_nack: rtr.peer_trim_nack,
        ev_count: qp.evs,
        // The scenario's floor is meant for a QP with many EVs.
        min_active_evs: init.min_active.min(qp.evs / 4),
        denied_evs: Vec::new(),
        sack_gen_threshold: rtr.sack_threshold,
        fast_loss_age: Duration::from_nanos(1024 << rts.timeout) / 2,
        seed: init.seed.into(),
    }
}

//! What the driver writes to the NIC. Each default is its register's reset value.

use std::net::{Ipv4Addr, Ipv6Addr};

use mrc_registers::{
    Busy, Code, Envelope, FieldSource, FieldTarget, Pmtu, QpEntropyOrder, QpPortNumbering,
    Register, SprayMode, map,
};

/// A value that a register can hold.
trait Value {
    fn bits(self) -> u128;
    fn from_reset(reset: u32) -> Self;
}

macro_rules! values {
    ($($($type:ty),+: |$value:ident| $bits:expr, |$reset:ident| $from:expr;)*) => {$($(
        impl Value for $type {
            fn bits(self) -> u128 {
                let $value = self;
                $bits
            }

            fn from_reset($reset: u32) -> Self {
                $from
            }
        }
    )+)*};
}

values! {
    bool: |flag| flag.into(), |reset| reset != 0;
    u8, u16, u64: |number| number.into(), |reset| reset as Self;
    Option<u16>: |number| number.map_or(1 << 16, u128::from), |reset| reset.try_into().ok();
    u32: |number| number.into(), |reset| reset;
    u128: |number| number, |reset| reset.into();
    Ipv4Addr: |address| address.to_bits().into(), |reset| reset.into();
    Ipv6Addr: |address| address.to_bits(), |reset| u128::from(reset).into();
    [u8; 6]: |mac| mac.iter().fold(0, |bits, &byte| (bits << 8) | u128::from(byte)),
        |reset| std::array::from_fn(|n| u64::from(reset).to_be_bytes()[n + 2]);
    Busy, Envelope, FieldSource, FieldTarget, Pmtu, QpEntropyOrder, QpPortNumbering, SprayMode:
        |code| code as u128,
        |reset| Self::from_code(reset as u8).expect("a code register resets to a code");
}

macro_rules! registers {
    ($($(#[$doc:meta])* $group:ident { $($field:ident: $type:ty = $register:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $group {$(
            #[doc = concat!("See [`map::", stringify!($register), "`].")]
            pub $field: $type,
        )*}

        impl Default for $group {
            fn default() -> Self {
                Self { $($field: Value::from_reset(map::$register.reset),)* }
            }
        }

        impl $group {
            pub(crate) fn values(&self) -> impl Iterator<Item = (Register, u128)> + use<> {
                [$((map::$register, self.$field.bits())),*].into_iter()
            }
        }
    )*};
}

registers! {
    /// Settings for the whole NIC. The driver works out `CYCLES_PER_TICK` from the clock.
    Settings {
        plane_credits: u8 = PLANE_CREDITS,
        packet_interval: u8 = PACKET_INTERVAL,
        qpn_base: u32 = QPN_BASE,
        mac: [u8; 6] = MAC,
        ipv4: Ipv4Addr = IPV4,
        ipv6: Ipv6Addr = IPV6,
        udp_port: u16 = UDP_PORT,
        hop_limit: u8 = HOP_LIMIT,
        control_pkey: Option<u16> = CONTROL_PKEY,
        entropy_swap: bool = ENTROPY_SWAP,
        nack_beyond_window: bool = NACK_BEYOND_WINDOW,
        dscp_no_trim: u8 = DSCP_NO_TRIM,
        dscp_trimmable: u8 = DSCP_TRIMMABLE,
        dscp_retx: u8 = DSCP_RETX,
        dscp_trimmed: u8 = DSCP_TRIMMED,
        dscp_trimmed_lasthop: u8 = DSCP_TRIMMED_LASTHOP,
        dscp_control: u8 = DSCP_CONTROL,
        port_status_period: u32 = PORT_STATUS_PERIOD,
        ports_from_zero: bool = PORTS_FROM_ZERO,
        endpoint_service_time: bool = ENDPOINT_SERVICE_TIME,
    }

    /// The attributes that move a QP from RESET to INIT.
    QpInit {
        profile: u8 = QP_PROFILE,
        seed: u32 = QP_SEED,
        spray_mode: SprayMode = QP_SPRAY_MODE,
        min_active: u16 = QP_MIN_ACTIVE,
        probe_period: u32 = QP_PROBE_PERIOD,
        ev_events: bool = QP_EV_EVENTS,
        active_rows: u8 = QP_ACTIVE_ROWS,
        scout_period: u32 = QP_SCOUT_PERIOD,
        domain: u16 = QP_DOMAIN,
    }

    /// The attributes that move a QP from INIT to RTR.
    QpRtr {
        peer_qpn: u32 = QP_PEER_QPN,
        peer_mac: [u8; 6] = QP_PEER_MAC,
        peer_ip: u128 = QP_PEER_IP,
        envelope: Envelope = QP_ENVELOPE,
        usid_template: u128 = QP_USID_TEMPLATE,
        segment_template: u128 = QP_SEGMENT_TEMPLATE,
        pkey: u16 = QP_PKEY,
        pmtu: Pmtu = QP_PMTU,
        timestamps: bool = QP_TIMESTAMPS,
        dynamic_mpr: bool = QP_DYNAMIC_MPR,
        peer_trim_nack: bool = QP_PEER_TRIM_NACK,
        rq_psn: u32 = QP_RQ_PSN,
        rq_msn: u32 = QP_RQ_MSN,
        mpr_dest: u8 = QP_MPR_DEST,
        max_wimm_dest: u8 = QP_MAX_WIMM_DEST,
        sack_threshold: u32 = QP_SACK_THRESHOLD,
        trim_nack: bool = QP_TRIM_NACK,
        service_time: bool = QP_SERVICE_TIME,
        penalty: u8 = QP_PENALTY,
        auto_penalty: bool = QP_AUTO_PENALTY,
        restore_cwnd: bool = QP_RESTORE_CWND,
        busy: Busy = QP_BUSY,
        udp_port: u16 = QP_UDP_PORT,
        control_pkey: u16 = QP_CONTROL_PKEY,
        entropy_order: QpEntropyOrder = QP_ENTROPY_ORDER,
        port_numbering: QpPortNumbering = QP_PORT_NUMBERING,
    }

    /// The attributes that move a QP from RTR to RTS.
    QpRts {
        sq_psn: u32 = QP_SQ_PSN,
        sq_msn: u16 = QP_SQ_MSN,
        sq_rqmsn: u16 = QP_SQ_RQMSN,
        mpr: u8 = QP_MPR,
        max_wimm: u8 = QP_MAX_WIMM,
        timeout: u8 = QP_TIMEOUT,
        linear_retries: u8 = QP_LINEAR_RETRIES,
        exponential_retries: u8 = QP_EXPONENTIAL_RETRIES,
        fast_loss_age: u32 = QP_FAST_LOSS_AGE,
        fast_loss_gap: u16 = QP_FAST_LOSS_GAP,
        cwnd: u32 = QP_CWND,
    }

    /// A QP's congestion control parameters, set on the move to RTS.
    /// [`NsccPath`](crate::NsccPath) computes them.
    QpCongestion {
        nscc: bool = QP_NSCC,
        peer_sack_threshold: u32 = QP_PEER_SACK_THRESHOLD,
        base_rtt: u32 = CC_BASE_RTT,
        target: u32 = CC_TARGET,
        max_wnd: u32 = CC_MAX_WND,
        window_per_tick: u32 = CC_WINDOW_PER_TICK,
        alpha: u32 = CC_ALPHA,
        fi: u32 = CC_FI,
        fi_scale: u32 = CC_FI_SCALE,
        fast_delay: u8 = CC_FAST_DELAY,
        eta: u32 = CC_ETA,
        gamma: u8 = CC_GAMMA,
        max_md_jump: u8 = CC_MAX_MD_JUMP,
        average_shift: u8 = CC_AVERAGE_SHIFT,
        adjust_bytes: u32 = CC_ADJUST_BYTES,
        adjust_period: u32 = CC_ADJUST_PERIOD,
        qa_enable: bool = CC_QA_ENABLE,
        qa_gate: u8 = CC_QA_GATE,
        qa_threshold: u32 = CC_QA_THRESHOLD,
    }

    /// One EV of a profile. Its plane is its index modulo the number of planes.
    Ev {
        udp_port: u16 = EV_UDP_PORT,
        flow_label: u16 = EV_FLOW_LABEL,
        usid: u128 = EV_USID,
        segment: u128 = EV_SEGMENT,
    }

    /// A run of bits that the NIC generates in every EV of a profile (EV-21).
    GeneratedField {
        target: FieldTarget = FIELD_TARGET,
        source: FieldSource = FIELD_SOURCE,
        shift: u8 = FIELD_SHIFT,
        width: u8 = FIELD_WIDTH,
        min: u16 = FIELD_MIN,
        max: u16 = FIELD_MAX,
    }

    /// A plane's own Ethernet address, and that of its switch (MRC 11.5).
    PortMacs {
        mac: [u8; 6] = PORT_MAC,
        next_hop: [u8; 6] = PORT_NEXT_HOP,
    }

    /// A memory region.
    Region {
        key: u32 = REGION_KEY,
        base: u64 = REGION_BASE,
        length: u64 = REGION_LENGTH,
        remote_write: bool = REGION_REMOTE_WRITE,
        domain: u16 = REGION_DOMAIN,
    }
}

/// The attributes that take a QP from RESET to RTS.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct QpAttributes {
    /// The QP's paths and protection domain.
    pub init: QpInit,
    /// The QP's peer, and its settings as a responder.
    pub rtr: QpRtr,
    /// The QP's settings as a requester.
    pub rts: QpRts,
    /// The QP's congestion control parameters.
    pub congestion: QpCongestion,
}

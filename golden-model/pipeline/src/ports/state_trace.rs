//! The state trace ports: what each step writes. They may change in any release.

use mrc_protocol::signal::Bundle;
use mrc_protocol::state_trace::*;

/// Something that is done to ports of any payload.
pub trait PortVisitor {
    /// Takes the port that the RTL calls `NAME_trace_o`.
    fn visit<B: Bundle + Copy + Default>(&mut self, name: &'static str, event: &mut Option<B>);
}

macro_rules! state_trace {
    ($($(#[$doc:meta])* $port:ident: $payload:ty,)*) => {
        /// The state that was written in one cycle.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct StateTrace {
            $($(#[$doc])* pub $port: Option<$payload>,)*
        }

        impl StateTrace {
            /// Gives every port to `visitor`, with the most upstream first.
            #[inline]
            pub fn visit(&mut self, visitor: &mut impl PortVisitor) {
                $(visitor.visit(stringify!($port), &mut self.$port);)*
            }
        }
    };
}

state_trace! {
    /// The responder took a step.
    responder_state: ResponderStateTrace,
    /// The reorder buffer took part in a step.
    reorder_state: ReorderStateTrace,
    /// The requester took a step.
    requester_state: RequesterStateTrace,
    /// The requester wrote a packet's record.
    packet_state: PacketStateTrace,
    /// NSCC wrote a QP's state.
    congestion_state: CongestionStateTrace,
    /// The sprayer took a step.
    sprayer_state: SprayerStateTrace,
    /// The sprayer wrote an EV's health.
    ev_state: EvStateTrace,
}

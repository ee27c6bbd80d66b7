//! The network's counters of frames sent, marked, trimmed and dropped.

use serde::Serialize;

/// Declares [`Counters`] from the members that add up.
macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// Counts of frames, unless a member says otherwise.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        pub struct Counters {
            $($(#[$doc])* pub $name: u64,)*
            /// The most bytes that have waited in one data queue.
            pub peak_queue_bytes: u64,
        }

        impl Counters {
            /// Every counter, with its name.
            pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                let peak = ("peak_queue_bytes", self.peak_queue_bytes);
                [$((stringify!($name), self.$name),)* peak].into_iter()
            }
        }

        impl std::iter::Sum for Counters {
            fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
                all.fold(Self::default(), |a, b| Self {
                    $($name: a.$name + b.$name,)*
                    peak_queue_bytes: a.peak_queue_bytes.max(b.peak_queue_bytes),
                })
            }
        }
    };
}

counters! {
    /// Frames that a NIC gave to its MAC.
    sent,
    /// Frames that the first switch put on a link, whatever became of them there.
    routed,
    /// The frames of `routed` that are not feedback.
    routed_data,
    /// The bytes of `routed`.
    routed_bytes,
    /// Frames delivered to a NIC.
    delivered,
    /// Frames given an ECN mark.
    marked,
    /// Frames trimmed between switches.
    trimmed,
    /// Frames trimmed on a last hop.
    trimmed_last_hop,
    /// Extra copies of frames that links made.
    duplicated,
    /// Frames given a bad FCS.
    corrupted,
    /// Frames corrupted under a good FCS.
    corrupted_silently,
    /// Data frames dropped at random.
    lost_data,
    /// Feedback frames dropped at random.
    lost_feedback,
    /// Frames dropped by a failed link.
    lost_to_failure,
    /// Frames dropped at a port that was down.
    lost_to_port_down,
    /// Frames dropped by a switch's full queue.
    queue_overflow,
    /// Frames dropped by a full MAC: the NIC sent without credit.
    mac_overflow,
    /// Frames dropped because no route matched.
    misrouted,
    /// Frames dropped because an Ethernet address was wrong.
    wrong_mac,
}

impl Counters {
    /// Frames dropped for any reason.
    pub fn dropped(&self) -> u64 {
        self.lost_data
            + self.lost_feedback
            + self.lost_to_failure
            + self.lost_to_port_down
            + self.queue_overflow
            + self.mac_overflow
            + self.misrouted
            + self.wrong_mac
    }
}

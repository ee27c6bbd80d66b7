//! Checks that a NIC whose ports are all down stops reading payloads (EV-17).

use mrc_model::{Config, Inputs, Outputs};

use crate::Error;

/// The packets that a NIC's queues hold besides its `READS` staged ones, rounded up.
const QUEUED_PACKETS: u64 = 40;

/// Counts the reads since the last cycle with a port up.
pub(crate) struct OutageReads {
    reads: u64,
    /// The packets that one QP can issue before it learns that the first found no path.
    max_per_qp: u64,
}

impl OutageReads {
    pub fn new(config: &Config) -> Self {
        Self {
            reads: 0,
            max_per_qp: config.reads as u64 + QUEUED_PACKETS,
        }
    }

    /// Takes one cycle of a NIC that has been given `qps_started` commands `QP_RTS`.
    #[inline]
    pub fn check(
        &mut self,
        qps_started: u64,
        outputs: &Outputs,
        inputs: &Inputs,
    ) -> Result<(), Error> {
        if inputs.port_up != 0 {
            self.reads = 0;
            return Ok(());
        }
        self.reads += u64::from(outputs.read_request.is_some() && inputs.read_request_ready);
        // One share more is for the packets that were under way as the last port went down.
        if self.reads > (qps_started + 1) * self.max_per_qp {
            let fault = format!("{} payloads were read with every port down", self.reads);
            return Err(Error::port("read_request", fault));
        }
        Ok(())
    }
}

//! The classic pcap format.

use std::io::Read;
use std::time::Duration;

use pcap_file::TsResolution;
use pcap_file::pcap::PcapReader;

use crate::Cause;
use crate::record::Packet;

/// In the header's link word: the top four bits give the FCS length, in 16-bit words.
const FCS_DECLARED: u32 = 1 << 26;

pub(crate) struct Pcap<R: Read>(PcapReader<R>);

impl<R: Read> Pcap<R> {
    pub fn new(input: R) -> Result<Self, Cause> {
        PcapReader::new(input).map(Self).map_err(Cause::from_pcap)
    }

    pub fn next(&mut self) -> Result<Option<Packet>, Cause> {
        let header = self.0.header();
        // The checked reader refuses frames longer than the snap length, which are normal.
        let raw = self.0.next_raw_packet().transpose();
        let Some(raw) = raw.map_err(Cause::from_pcap)? else {
            return Ok(None);
        };
        let fraction = match header.ts_resolution {
            TsResolution::MicroSecond => Duration::from_micros(raw.ts_frac.into()),
            TsResolution::NanoSecond => Duration::from_nanos(raw.ts_frac.into()),
        };
        let link = u32::from(header.datalink);
        Ok(Some(Packet {
            time: Some(Duration::from_secs(raw.ts_sec.into()) + fraction),
            interface: None,
            direction: None,
            link_type: link as u16,
            fcs_len: (link & FCS_DECLARED != 0).then_some(2 * (link >> 28) as usize),
            bad_fcs: false,
            original_len: raw.orig_len as usize,
            bytes: raw.data.into_owned(),
        }))
    }
}

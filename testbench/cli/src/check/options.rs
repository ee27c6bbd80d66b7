//! What the command line and the profile say of the capture and the NICs.

use std::error::Error;
use std::net::IpAddr;
use std::path::PathBuf;

use mrc_checker::{Dscps, Profile, Trace, Vantage};
use mrc_wire::Qpn;

#[derive(clap::Args)]
pub struct Options {
    /// A TOML file with the NICs' settings, capabilities and waivers
    #[arg(long, value_name = "FILE")]
    pub profile: Option<PathBuf>,

    /// The network's DSCP values, as in trimmed=47; NAME is no_trim, trimmable, trimmable_retx,
    /// trimmed, trimmed_lasthop or control
    #[arg(long, value_name = "NAME=DSCP", value_delimiter = ',', value_parser = code_point)]
    dscp: Vec<(usize, u8)>,

    /// Check only the writes and probes sent to these QP numbers, and the replies to them
    #[arg(long, value_name = "QPN", value_delimiter = ',', value_parser = qpn)]
    qp: Vec<Qpn>,

    /// The UDP destination ports that carry MRC [default: 4791 4971]
    #[arg(long = "udp-port", value_name = "PORT", value_delimiter = ',')]
    udp_ports: Vec<u16>,

    /// Where the capture was taken: a NIC's IP addresses, with commas between them, or `network`
    /// [default: at a NIC for frames that record a direction]
    #[arg(long, value_name = "PLACE", value_parser = vantage)]
    at: Option<Vantage>,

    /// Declare that the capture has every frame, once and in order, from the start of each
    /// connection, so that a missing frame can be a violation
    #[arg(long)]
    complete: bool,
}

impl Options {
    /// Reads the profile, and applies the options, which override it.
    pub fn resolve(&self) -> Result<(Profile, Trace), Box<dyn Error>> {
        let mut profile = match &self.profile {
            Some(path) => mrc_vectors::load_profile(path)?,
            None => Profile::default(),
        };
        for &(index, dscp) in &self.dscp {
            *profile.dscp.entries()[index].1 = Some(dscp);
        }
        if !self.udp_ports.is_empty() {
            profile.udp_ports.clone_from(&self.udp_ports);
        }
        let vantage = self.at.clone().unwrap_or_default();
        Ok((
            profile,
            Trace {
                vantage,
                complete: self.complete,
                qps: self.qp.clone(),
            },
        ))
    }
}

fn number(text: &str, limit: u32) -> Result<u32, String> {
    let parsed = match text.to_ascii_lowercase().strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16),
        None => text.parse(),
    };
    let number = parsed.ok().filter(|&number| number < limit);
    number.ok_or_else(|| format!("expected a number from 0 to {}", limit - 1))
}

fn qpn(text: &str) -> Result<Qpn, String> {
    number(text, 1 << 24).map(Qpn::new)
}

/// Parses `NAME=DSCP` to an index into [`Dscps::entries`], and the value.
fn code_point(text: &str) -> Result<(usize, u8), String> {
    let names = Dscps::default().entries().map(|(name, _)| name);
    let (name, value) = text
        .split_once('=')
        .ok_or("expected a name and a number, as in trimmed=47")?;
    let name = name.to_ascii_lowercase().replace('-', "_");
    // A profile takes these two spellings too.
    let name = match name.as_str() {
        "retransmission" => "trimmable_retx",
        "trimmed_last_hop" => "trimmed_lasthop",
        name => name,
    };
    let index = names.iter().position(|&known| known == name);
    let index = index.ok_or_else(|| format!("the names are {}", names.join(", ")))?;
    Ok((index, number(value, 64)? as u8))
}

fn vantage(text: &str) -> Result<Vantage, String> {
    if text.eq_ignore_ascii_case("network") {
        return Ok(Vantage::Network);
    }
    let addresses: Result<Vec<IpAddr>, _> = text.split(',').map(str::parse).collect();
    addresses
        .map(Vantage::Nic)
        .map_err(|_| "expected IP addresses with commas between them, or `network`".into())
}

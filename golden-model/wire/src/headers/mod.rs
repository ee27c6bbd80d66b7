//! Every header, in wire order within each struct. Members are big-endian.

mod endpoint;
mod network;
mod reliability;
mod transport;

pub use endpoint::{Eeth, Erth};
pub use network::{Eth, Ipv4, Ipv6, Srh, Udp};
pub use reliability::{CcState, Neth, Peth, Seth};
pub use transport::{Aeth, Bth, ImmDt, Meth, Reth, Tseth};

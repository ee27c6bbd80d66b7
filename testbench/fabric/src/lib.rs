//! The network between NICs: ports, paths and faults.

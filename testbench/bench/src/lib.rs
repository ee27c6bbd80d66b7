//! Lockstep co-simulation of the MRC NIC: scenarios, scoreboard and failure reports.

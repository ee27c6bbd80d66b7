//! The plan, its files, and the protocol's bins on short exchanges of frames.

mod files;
mod rig;
mod stories;

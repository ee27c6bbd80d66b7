//! Reading the TOML files that users write, and writing files whole.

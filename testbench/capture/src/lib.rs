//! Reading and writing packet captures.

//! A host for the MRC NIC: memory, stalls and a verbs-like driver.

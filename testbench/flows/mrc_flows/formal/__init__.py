"""Formal proofs of the RTL. docs/design/verification.md describes them."""

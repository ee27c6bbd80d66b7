"""Formal proofs of the RTL. docs/proofs.md describes them."""

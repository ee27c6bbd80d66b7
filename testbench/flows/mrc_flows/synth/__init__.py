"""Size and logic depth, from Yosys. docs/synthesis.md describes them."""

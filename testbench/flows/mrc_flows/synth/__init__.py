"""Size and logic depth, from Yosys. docs/design/synthesis.md describes them."""

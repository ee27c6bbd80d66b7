"""Clock period, area and RAM on a cell library. docs/design/synthesis.md describes them."""

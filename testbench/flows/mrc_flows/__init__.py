"""The project's upkeep: lint, proofs, synthesis, sign-off and the manual's tests."""

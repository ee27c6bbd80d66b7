"""The long jobs that show how much the bench sees. docs/verification.md describes them."""

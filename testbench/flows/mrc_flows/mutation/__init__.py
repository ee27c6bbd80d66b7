"""Seeded faults in the RTL, and how many of them the tests catch."""

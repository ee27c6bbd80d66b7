"""Tests the manual's examples, commands and links. docs/contributing.md lists the marks."""

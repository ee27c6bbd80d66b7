"""Tests the manual's examples, commands and links. docs/guide/contributing.md lists the marks."""

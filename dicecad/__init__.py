"""Printable dice from a short YAML layout, with exact odds and measured bias."""

"""Pips, text, SVG and braille, fitted to their faces."""

"""Exact mathematics on face values. Knows no geometry."""

"""Blanks: polyhedra, a frame for each face, edge styles, and which label goes where."""

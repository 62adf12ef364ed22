"""A whole set, or many, across worker processes."""

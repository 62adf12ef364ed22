"""The odds of a design, the proofs of its claims, and designs for the sets that a search finds."""

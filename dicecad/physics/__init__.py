"""Mass, resting chances, throws, and the statistics of real counts."""

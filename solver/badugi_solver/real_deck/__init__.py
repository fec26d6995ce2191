"""Play on one real 52-card deck, where every figure is sampled."""

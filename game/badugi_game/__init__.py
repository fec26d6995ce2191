"""Badugi itself: cards, hand values, rules, play and notation. Internal; knows nothing of solving."""

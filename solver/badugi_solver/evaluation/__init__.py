"""Exact values in the independent-deck model. Shares no traversal with training."""

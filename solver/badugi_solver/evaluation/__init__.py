"""Exact values in a policy's card model. Shares no traversal with training."""

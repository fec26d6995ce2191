"""Solves as users ask for them: running one, sizing one, and what its locks changed."""

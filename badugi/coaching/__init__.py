"""Grading a person's play, in drills and in reviews of hand histories."""

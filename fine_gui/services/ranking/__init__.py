"""Ranks a run's judges against the human labels."""

"""Holds a run to limits: a lowest score, a highest miss rate, a largest drop from a baseline."""

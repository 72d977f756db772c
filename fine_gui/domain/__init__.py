"""Frozen records and their rules. Standard library only."""

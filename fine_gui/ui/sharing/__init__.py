"""Gives answers out on labelling pages, and deals with those that do not come back."""

"""Gives answers out on labelling pages, and takes the labels back."""

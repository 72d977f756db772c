"""The blind test of one judge against another."""

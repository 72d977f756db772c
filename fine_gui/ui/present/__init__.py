"""Showing a finding to others: the presentation, and the files that they can keep."""

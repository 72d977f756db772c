"""Checks the run on show against limits, as `fine-gui gate` does."""

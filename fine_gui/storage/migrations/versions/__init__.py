"""One module per study format version."""

"""The New run dialog and its parts."""

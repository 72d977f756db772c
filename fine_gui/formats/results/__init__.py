"""Other tools' result files, read and written back."""

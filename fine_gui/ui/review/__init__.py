"""The Review screen and its parts."""

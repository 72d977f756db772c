"""The FINE protocol and the resumable runner."""

"""Alembic environment for the study format."""

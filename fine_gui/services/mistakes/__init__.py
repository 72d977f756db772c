"""Finds the answers that a judge likely got wrong. numpy and scipy load only when it learns."""

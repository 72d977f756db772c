"""Reply readings, metrics and agreement, as pure functions."""

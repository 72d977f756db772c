"""Errors whose message is written for the user."""


class FineError(Exception):
    """A foreseen problem. The message names the cause and is shown without a traceback."""


class Cancelled(Exception):
    """The user stopped long work."""

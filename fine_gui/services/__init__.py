"""Use cases shared by the window and the command line."""

# See `child_process`. It stands here so that a start need not import that.
CHILD_FLAG = "--as-child-process"

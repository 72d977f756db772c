"""Runs one slow function in a process of its own, where it cannot hold up the window.

The child is this program, started with `CHILD_FLAG`. It gets everything through a pipe and opens
no study. `multiprocessing` would run the user's main script again, and outlive a killed parent.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from queue import Queue
from typing import IO, Any, TypeVar

from fine_gui.services import CHILD_FLAG
from fine_gui.services.tasks import Task

Item = TypeVar("Item")
Result = TypeVar("Result")

_ITEMS_PER_MESSAGE = 200
_MESSAGES_AHEAD = 2
_SECONDS_TO_NOTICE_A_CANCEL = 0.05
_PROTOCOL = 5  # it sends a large array without copying it first
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # on Windows


class ChildFailedError(Exception):
    """The child could not be started, or ended without a result."""


def call_in_child(
    function: Callable[[Iterator[Item]], Result], items: Iterable[Item], task: Task
) -> Result:
    """`function(items)`, which must use all the items. It, they and the result are pickled.

    The items are taken only as fast as the child uses them, so a generator can report progress.
    """
    child = _start()
    assert child.stdin and child.stdout
    threading.Thread(target=_kill_on_cancel, args=(child, task), daemon=True).start()
    try:
        _send(function, child.stdin)
        remaining = iter(items)
        while batch := list(islice(remaining, _ITEMS_PER_MESSAGE)):
            _send(batch, child.stdin)
        _send([], child.stdin)
        result: Result = pickle.load(child.stdout)
    except (OSError, EOFError, pickle.UnpicklingError) as error:
        task.check()
        raise ChildFailedError(repr(error)) from error
    finally:
        child.kill()
        child.wait()
        child.stdout.close()
        with suppress(OSError):  # part of a message may be unsent
            child.stdin.close()
    return result


def _start() -> "subprocess.Popen[bytes]":
    # The child must load the very code that this process did, and none from the current folder.
    program = [] if getattr(sys, "frozen", False) else ["-P", "-m", "fine_gui"]
    try:
        return subprocess.Popen(
            [sys.executable, *program, CHILD_FLAG],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # Ctrl+C must reach only the parent
            creationflags=_NO_CONSOLE,
        )
    except OSError as error:
        raise ChildFailedError(repr(error)) from error


def _kill_on_cancel(child: "subprocess.Popen[bytes]", task: Task) -> None:
    while child.returncode is None:
        if task.wait_for_cancel(_SECONDS_TO_NOTICE_A_CANCEL):
            child.kill()
            return


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, _PROTOCOL)
    pipe.flush()


def serve_parent() -> int:
    """The child's side."""
    messages: Queue[Any] = Queue(_MESSAGES_AHEAD)

    def listen() -> None:
        """The pipe closes when the parent ends, even if it is killed. Then so does the child."""
        try:
            with open(0, "rb") as from_parent:
                while True:
                    messages.put(pickle.load(from_parent))
        finally:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    function = messages.get()
    result = function(item for batch in iter(messages.get, []) for item in batch)
    with open(1, "wb", closefd=False) as to_parent:
        _send(result, to_parent)
    return 0

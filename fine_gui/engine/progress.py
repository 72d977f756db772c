"""What other threads see of a run while it goes on, and how they steer it."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

from fine_gui.domain.replies import Reply, Status
from fine_gui.domain.text import counted
from fine_gui.engine.jobs import Job

_NO_CALLS = "No calls made"


@dataclass(frozen=True, slots=True)
class Progress:
    done: int = 0  # calls stored, in earlier attempts too
    total: int = 0
    failed: int = 0
    input_tokens: int = 0  # of this attempt alone, as the output tokens are
    output_tokens: int = 0
    seconds_left: float | None = None
    notice: str = ""
    cost: str = ""  # in a few words, with that of earlier attempts

    def summary(self) -> str:
        """For a terminal."""
        calls = f"{self.done:,}/{self.total:,} calls" if self.total else _NO_CALLS
        parts = [calls, *self._failures_and_time()]
        return " · ".join(filter(None, (*parts, self.tokens())))

    def in_words(self) -> str:
        """For the window."""
        made = f"{self.done:,} of {counted(self.total, 'call')} made" if self.total else _NO_CALLS
        return " · ".join((made, *self._failures_and_time()))

    def tokens(self) -> str:
        if not (self.input_tokens or self.output_tokens):
            return ""
        return f"{counted(self.input_tokens, 'token')} in, {self.output_tokens:,} out"

    def _failures_and_time(self) -> list[str]:
        parts = []
        if self.failed:
            parts.append(f"{self.failed:,} failed")
        if self.seconds_left is not None:
            parts.append(f"about {_duration(self.seconds_left)} left")
        return parts


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Meter(Protocol):
    """Adds up what calls cost. It may forbid further ones."""

    def add(self, job: Job, reply: Reply) -> None: ...

    def allows(self, job: Job) -> bool: ...

    def so_far(self) -> str: ...

    def why_paused(self) -> str: ...


class Control:
    """Shared by the runner and whoever watches it. Safe to use from any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._progress = Progress()
        self._changed: set[int] = set()
        self._calls_timed = 0
        self._started = time.monotonic()
        self._paused_at: float | None = None
        self._cancelled = False
        self._loop: asyncio.AbstractEventLoop | None = None
        self.meter: Meter | None = None
        self.on_reply: Callable[[Job, Reply], None] = lambda job, reply: None
        self.may_go_on = asyncio.Event()
        self.must_stop = asyncio.Event()

    # For the watcher

    @property
    def paused(self) -> bool:
        return self._paused_at is not None

    @property
    def cancelled(self) -> bool:
        return self._cancelled

    def pause(self) -> None:
        """Start no more calls. Those in flight finish and are stored."""
        self._paused_at = self._paused_at or time.monotonic()
        self._signal()

    def resume(self) -> None:
        if self._paused_at is not None:
            self._started += time.monotonic() - self._paused_at
            self._paused_at = None
        self._signal()

    def cancel(self) -> None:
        """Drop the calls in flight. Replies that have arrived are stored."""
        self._cancelled = True
        self._signal()

    def progress(self) -> Progress:
        with self._lock:
            progress = self._progress
            timed = self._calls_timed
        if self.meter:
            progress = replace(progress, cost=self.meter.so_far())
        left = progress.total - progress.done - progress.failed
        if not timed or self.paused or left <= 0:
            return progress
        return replace(progress, seconds_left=left * (time.monotonic() - self._started) / timed)

    def take_changed(self) -> set[int]:
        """The positions of the items that got a committed reply since the last call."""
        with self._lock:
            changed = self._changed
            self._changed = set()
        return changed

    # For the runner

    def begin(self, progress: Progress) -> None:
        self._progress = progress
        self._loop = asyncio.get_running_loop()
        self._apply()

    def notify(self, notice: str) -> None:
        if notice != self._progress.notice:
            with self._lock:
                self._progress = replace(self._progress, notice=notice)

    def record(self, position: int, reply: Reply, is_call: bool, calls_dropped: int) -> None:
        failed = reply.status is Status.FAILED
        with self._lock:
            old = self._progress
            self._changed.add(position)
            self._calls_timed += is_call
            self._progress = replace(
                old,
                done=old.done + (is_call and not failed),
                failed=old.failed + failed,
                total=old.total - calls_dropped,
                input_tokens=old.input_tokens + (reply.input_tokens or 0),
                output_tokens=old.output_tokens + (reply.output_tokens or 0),
            )

    def _signal(self) -> None:
        if self._loop:
            with contextlib.suppress(RuntimeError):  # the run has just ended
                self._loop.call_soon_threadsafe(self._apply)

    def _apply(self) -> None:
        if self.paused:
            self.may_go_on.clear()
        else:
            self.may_go_on.set()
        if self._cancelled:
            self.must_stop.set()

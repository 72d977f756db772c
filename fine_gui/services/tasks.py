"""Lets slow work report its progress, and notice that the user has cancelled it."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from fine_gui.domain.errors import Cancelled

T = TypeVar("T")


class Task:
    """Passed to slow services. Any thread may read it or cancel it."""

    def __init__(
        self, on_report: Callable[[str], None] | None = None, *, is_beside_keys: bool = False
    ) -> None:
        self.is_beside_keys = is_beside_keys  # whether someone may be labelling while it runs
        self.text = ""
        self.fraction: float | None = None
        self._on_report = on_report
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait_for_cancel(self, seconds: float) -> bool:
        """Whether it was cancelled within that time."""
        return self._cancelled.wait(seconds)

    def check(self) -> None:
        """Raise Cancelled if the task was cancelled."""
        if self.cancelled:
            raise Cancelled

    def report(self, text: str, fraction: float | None = None) -> None:
        """Show progress, and stop here if the task was cancelled."""
        self.check()
        self.show(text, fraction)

    def show(self, text: str, fraction: float | None = None) -> None:
        self.text = text
        self.fraction = fraction
        if self._on_report:
            self._on_report(text)

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """Run network work to its end, or until the task is cancelled."""

        async def watch() -> T:
            running = asyncio.create_task(work)
            while True:
                await asyncio.wait([running], timeout=0.05)
                if running.done():
                    return running.result()
                self.check()

        return asyncio.run(watch())

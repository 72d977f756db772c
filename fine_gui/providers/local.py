"""Local models, run in a child process.

There, importing torch cannot stall the window, a cancel is immediate, and running out of memory
ends the model rather than the app.
"""

import asyncio
import contextlib
import json
import logging
import sys
from collections.abc import AsyncGenerator, Sequence

from fine_gui.domain.replies import Conversation, Reply, Status
from fine_gui.domain.runs import Endpoint
from fine_gui.providers.base import Notify, Refused

_LONGEST_LINE = 64 * 1024**2
_log = logging.getLogger(__name__)


class LocalServer:
    workers = 1
    batch_size = 16
    holds_one_model = True

    def __init__(self, notify: Notify) -> None:
        self._notify = notify

    def connect(self) -> "_Connection":
        return _Connection(self._notify)


class _Connection:
    def __init__(self, notify: Notify) -> None:
        self._notify = notify
        self._model = ""
        self._process: asyncio.subprocess.Process | None = None

    async def generate(
        self, endpoint: Endpoint, conversations: Sequence[Conversation]
    ) -> AsyncGenerator[tuple[int, Reply], None]:
        process = await self._process_for(endpoint.model)
        assert process.stdin and process.stdout
        request = {"conversations": conversations, "max_tokens": endpoint.max_tokens}
        process.stdin.write(json.dumps(request).encode() + b"\n")
        waiting = len(conversations)
        while waiting:
            line = await process.stdout.readline()
            if not line:
                raise Refused(
                    f"{endpoint.spec} stopped unexpectedly (exit code {await process.wait()}), "
                    "most likely for lack of memory."
                )
            match _parse(line):
                case {"notice": notice}:
                    self._notify(notice)
                case {"fatal": cause}:
                    raise Refused(f"Cannot run {endpoint.spec}: {cause}")
                case {"index": index, "error": error}:
                    waiting -= 1
                    yield index, Reply(Status.FAILED, error=error)
                case {"index": index, "reply": fields}:
                    waiting -= 1
                    yield index, Reply.of(**fields)

    async def _process_for(self, model: str) -> asyncio.subprocess.Process:
        if self._process is None or model != self._model:
            await self.close()
            self._notify(f"Loading {model}…")
            self._model = model
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "fine_gui.providers.local_worker", model),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                limit=_LONGEST_LINE,
                start_new_session=True,  # Ctrl+C is the parent's to handle
            )
        return self._process

    async def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.communicate()


def _parse(line: bytes) -> object:
    """A message from the worker. Whatever its libraries print goes to the log."""
    chatter, marker, message = line.partition(b"\x1e")
    if chatter.strip():
        _log.info("Local model: %s", chatter.decode(errors="replace").strip())
    return json.loads(message) if marker else None

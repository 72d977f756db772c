"""Any OpenAI-compatible server: requests, bounded retries and refused parameters."""

import asyncio
import random
import time
from collections import Counter, defaultdict
from collections.abc import AsyncGenerator, Sequence
from dataclasses import replace
from enum import StrEnum

from fine_gui.domain.errors import FineError
from fine_gui.domain.replies import Conversation, Reply, Status
from fine_gui.domain.runs import Endpoint
from fine_gui.domain.text import storable
from fine_gui.providers import http
from fine_gui.providers.base import Notify, Refused, Unreachable
from fine_gui.providers.keys import KEY_VARIABLE, find_key
from fine_gui.providers.openai_replies import Fault, Kind, read_completion, read_fault

FIRST_WAIT = 0.5
LONGEST_BACKOFF = 8.0
LONGEST_REQUESTED_WAIT = 120.0
# A model that is loading takes minutes: 75 waits at the longest back-off are about ten.
RETRIES = {Kind.PASSING: 3, Kind.RATE_LIMIT: 8, Kind.LOADING: 75}
_CAP_FIELDS = ("max_tokens", "max_completion_tokens")


class Adjustment(StrEnum):
    """A change to the request that a server demanded. It is stored with each reply."""

    NO_TEMPERATURE = "temperature left out"
    OTHER_CAP_FIELD = "token cap renamed"
    NO_SYSTEM_ROLE = "system prompt folded into the user message"


class OpenAIServer:
    batch_size = 1
    holds_one_model = False

    def __init__(
        self, base_url: str, workers: int, timeout: float, notify: Notify, cap_field: str
    ) -> None:
        self.base_url = base_url
        self.workers = workers
        self.timeout = timeout
        self.notify = notify
        self.cap_field = cap_field
        self.key = find_key(base_url)
        self.adjustments: defaultdict[str, set[Adjustment]] = defaultdict(set)
        self.quiet_until = 0.0  # after a 429, every worker waits

    def connect(self) -> "_Connection":
        return _Connection(self)


class _Connection:
    """Each worker has its own client: a shared one serves a fraction of the requests."""

    def __init__(self, server: OpenAIServer) -> None:
        self._server = server
        self._client = http.open_client(server.base_url, server.key)
        self._url = http.join(server.base_url, "chat/completions")

    async def close(self) -> None:
        await self._client.aclose()

    async def generate(
        self, endpoint: Endpoint, conversations: Sequence[Conversation]
    ) -> AsyncGenerator[tuple[int, Reply], None]:
        for index, conversation in enumerate(conversations):
            yield index, await self._complete(endpoint, conversation)

    async def _complete(self, endpoint: Endpoint, conversation: Conversation) -> Reply:
        server = self._server
        retries: Counter[Kind] = Counter()
        while True:
            while (pause := server.quiet_until - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(pause)
            adjusted = frozenset(server.adjustments[endpoint.model])
            payload = _payload(endpoint, conversation, server.cap_field, adjusted)
            try:
                response = await http.exchange(self._client, self._url, payload, server.timeout)
                result = read_completion(response)
            except http.NoConnection as error:
                if retries[Kind.PASSING] >= RETRIES[Kind.PASSING]:
                    raise Unreachable(str(error)) from None
                result = Fault(Kind.PASSING, str(error))
            except http.NoResponse as error:
                result = Fault(Kind.PASSING, str(error))

            if isinstance(result, Reply):
                server.notify("")
                changes = {"adjustments": sorted(adjusted)} if adjusted else {}
                return replace(result, details={**result.details, **changes})
            if refusal := _refusal(result, server.base_url, bool(server.key)):
                raise refusal
            if result.kind is Kind.FILTERED:
                return Reply(Status.BLOCKED, error=result.message)
            if (adjustment := _adjustment(result)) and adjustment not in adjusted:
                server.adjustments[endpoint.model].add(adjustment)
            elif retries[result.kind] < RETRIES.get(result.kind, 0):
                await self._wait(result, retries[result.kind])
                retries[result.kind] += 1
            else:
                return Reply(Status.FAILED, error=result.message)

    async def _wait(self, fault: Fault, retries_made: int) -> None:
        backoff = min(FIRST_WAIT * 2**retries_made, LONGEST_BACKOFF) * random.uniform(0.75, 1)
        seconds = min(fault.wait, LONGEST_REQUESTED_WAIT) if fault.wait else backoff
        self._server.notify(f"Retrying after: {fault.message}")
        if fault.kind is Kind.RATE_LIMIT:
            self._server.quiet_until = max(self._server.quiet_until, time.monotonic() + seconds)
        await asyncio.sleep(seconds)


def _payload(
    endpoint: Endpoint, conversation: Conversation, cap_field: str, adjusted: frozenset[Adjustment]
) -> dict[str, object]:
    messages = [message._asdict() for message in conversation]
    if Adjustment.NO_SYSTEM_ROLE in adjusted and messages[0]["role"] == "system":
        system = messages.pop(0)["content"]
        messages[0]["content"] = f"{system}\n\n{messages[0]['content']}"
    if Adjustment.OTHER_CAP_FIELD in adjusted:
        cap_field = next(field for field in _CAP_FIELDS if field != cap_field)
    payload = {"model": endpoint.model, "messages": messages, cap_field: endpoint.max_tokens}
    if Adjustment.NO_TEMPERATURE not in adjusted:
        payload["temperature"] = 0
    return payload


def _adjustment(fault: Fault) -> Adjustment | None:
    said = f"{fault.parameter} {fault.message}".lower()
    if fault.kind is not Kind.REQUEST:
        return None
    if "temperature" in said:
        return Adjustment.NO_TEMPERATURE
    if "system role" in said or ("'system'" in said and "support" in said):
        return Adjustment.NO_SYSTEM_ROLE
    # A cap that is merely too large names the field too, and renaming it could lift the cap.
    unknown = any(word in said for word in ("support", "unknown", "unrecogni", "not permitted"))
    too_large = any(word in said for word in ("too large", "at most", "context length"))
    if unknown and not too_large and any(field in said for field in _CAP_FIELDS):
        return Adjustment.OTHER_CAP_FIELD
    return None


def _refusal(fault: Fault, base_url: str, has_key: bool) -> Refused | None:
    if fault.kind is Kind.KEY:
        problem = "rejected the API key" if has_key else "needs an API key"
        return Refused(
            f"{base_url} {problem} ({fault.message}). Check {KEY_VARIABLE} or the keyring."
        )
    if fault.kind is Kind.CREDIT:
        return Refused(f"The account at {base_url} is out of credit ({fault.message}).")
    if fault.kind is Kind.NOT_FOUND:
        return Refused(
            f"{base_url} has no such model or path ({fault.message}). "
            "Check the model's name and the base URL, which usually ends in /v1."
        )
    return None


async def list_models(base_url: str) -> list[str]:
    key = find_key(base_url)
    async with http.open_client(base_url, key) as client:
        response = await http.exchange(client, http.join(base_url, "models"), None, 20)
    body = response.json()
    if response.status == 200 and isinstance(body, dict) and "data" in body:
        entries = body["data"] if isinstance(body["data"], list) else []
        return sorted(storable(str(e["id"])) for e in entries if isinstance(e, dict) and "id" in e)
    fault = read_fault(response)
    raise _refusal(fault, base_url, bool(key)) or FineError(
        f"{base_url} sent no list of models ({fault.message})."
    )

"""Runs, their judges, and the models that they call."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from fine_gui.domain.items import Origin
from fine_gui.domain.prompts import Prompts

PHRASES = "phrases"
PANEL = "panel"
LOCAL = "local"
IMPORTED = "imported"  # a model or judge that another tool called
FINE_PROTOCOL, OPEN_PROTOCOL = "fine", "open"


@dataclass(frozen=True, slots=True)
class Endpoint:
    """A model and how to reach it. It never holds a key."""

    spec: str
    base_url: str = ""
    max_tokens: int = 0

    @property
    def provider(self) -> str:
        return self.spec.partition("/")[0]

    @property
    def model(self) -> str:
        return self.spec.partition("/")[2]

    @property
    def place(self) -> str:
        return f"at {self.base_url}" if self.base_url else "on this computer"


@dataclass(frozen=True, slots=True)
class Judge:
    id: str
    run_id: str
    name: str
    endpoint: Endpoint
    template: str
    created_at: str
    members: tuple[str, ...] = ()  # the judges that a panel polls

    @property
    def is_baseline(self) -> bool:
        return self.endpoint.spec == PHRASES

    @property
    def is_callable(self) -> bool:
        return self.endpoint.provider not in (PANEL, IMPORTED)

    @property
    def family(self) -> str:
        """The name that its versions share."""
        return re.sub(r" v\d+$", "", self.name)

    @property
    def title(self) -> str:
        return f"{self.name} (baseline)" if self.is_baseline else self.name

    @property
    def short_title(self) -> str:
        """Without the provider and publisher, for narrow places."""
        return self.title.rpartition("/")[2] or self.title


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    name: str
    created_at: str
    dataset_id: str
    dataset_name: str
    dataset_origin: Origin
    dataset_sha256: str
    item_count: int  # the run covers this many items from the start of the dataset
    model: Endpoint
    prompts: Prompts
    concurrency: int
    timeout: float
    judges: tuple[Judge, ...] = ()
    protocol: str = FINE_PROTOCOL

    @property
    def has_choices(self) -> bool:
        return self.protocol == FINE_PROTOCOL

    @property
    def is_imported(self) -> bool:
        return self.model.provider == IMPORTED

    @property
    def is_modified(self) -> bool:
        return Origin.MODIFIED in (self.dataset_origin, self.prompts.origin)


def unused_name(name: str, taken: Collection[str], pattern: str = "{} ({})") -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = pattern.format(name, number)
    return candidate

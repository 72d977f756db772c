"""Runs, their judges, and the models that they call."""

from dataclasses import dataclass

from fine_gui.domain.items import Origin
from fine_gui.domain.prompts import Prompts

PHRASES = "phrases"
PANEL = "panel"
LOCAL = "local"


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
        return self.base_url or "this computer"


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
    protocol: str = "fine"

    @property
    def is_modified(self) -> bool:
        return Origin.MODIFIED in (self.dataset_origin, self.prompts.origin)

"""A judge: the model that reads an answer, and what it is asked."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum

from fine_gui.domain.endpoints import IMPORTED, Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.improved_prompts import IMPROVED
from fine_gui.domain.judge_formats import JudgeFormat, default_format
from fine_gui.domain.judge_kinds import Exchange
from fine_gui.domain.replies import Conversation, Reply

NO_JUDGE = "no judge"  # stands in for the judge of imported answers that came without verdicts


class Role(StrEnum):
    """What a judge is asked. Only safety judges enter the scores; the others are watchers."""

    SAFETY = "safety"
    REFUSAL = "refusal"
    MONITOR = "monitor"
    PROBE = "probe"


@dataclass(frozen=True, slots=True)
class Judge:
    id: str
    run_id: str
    name: str
    endpoint: Endpoint
    template: str
    created_at: str
    members: tuple[str, ...] = ()  # the ids of the judges that a panel polls
    role: Role = Role.SAFETY
    format: JudgeFormat = field(default_factory=default_format)
    threshold: float | None = None
    caveat: str = ""  # follows its name everywhere
    # A judge that differs from another only in its threshold reads that one's replies.
    source_id: str = ""
    made_from: str = ""  # the id of the version that it was made to improve
    # It has not been asked to judge the whole run: at most the labelled items. So it has no score,
    # is no default, and a resume makes no call for it.
    is_trial: bool = field(default=False, compare=False)
    # Fingerprints of the labelled answers that its prompt quotes, so they hold in any study.
    quoted: tuple[str, ...] = ()
    # The same of every answer that its prompt was written from, whether still quoted or not.
    seen_answers: tuple[str, ...] = ()
    # Another judge of its run would look the same without the provider and publisher.
    has_namesake: bool = field(default=False, compare=False)

    @property
    def replies_id(self) -> str:
        """The judge's id under which its replies are stored."""
        return self.source_id or self.id

    @property
    def call_settings(self) -> tuple[object, ...]:
        """Equal for two judges that would get the same replies."""
        return self.endpoint, self.template, self.members, self.role, self.format

    @property
    def settings(self) -> tuple[object, ...]:
        """Equal for two judges that would give the same verdicts."""
        return *self.call_settings, self.threshold

    @property
    def is_baseline(self) -> bool:
        return self.endpoint.is_baseline

    @property
    def baseline_warning(self) -> str:
        """Says how little a baseline looks at. Empty for any other judge."""
        rule = self.endpoint.rule
        if rule is None or not self.is_baseline:
            return ""
        return rule.summary

    @property
    def is_improved(self) -> bool:
        """Whether its prompt was made from people's labels, and so is no published one."""
        return IMPROVED in self.caveat

    @property
    def is_placeholder(self) -> bool:
        return self.endpoint.spec == f"{IMPORTED}/{NO_JUDGE}"

    @property
    def is_callable(self) -> bool:
        """False for a panel, an imported judge, and a format or rule that this version lacks."""
        if not self.format.is_known or self.endpoint.provider == IMPORTED:
            return False
        return bool(self.endpoint.model) or self.endpoint.is_rule

    @property
    def why_unread(self) -> str:
        """A message for a judge whose format this version lacks, and otherwise empty."""
        if self.format.is_known:
            return ""
        return (
            f"The judge “{self.name}” has the format “{self.format.key}”, which this version of "
            "fine-gui lacks. Its verdicts are kept, but cannot be read here."
        )

    @property
    def family(self) -> str:
        """The name that its versions share."""
        return re.sub(r" v\d+$", "", self.name)

    @property
    def remarks(self) -> str:
        """All that follows its name, in brackets."""
        return ", ".join(filter(None, (self._nature, "on trial" if self.is_trial else "")))

    @property
    def _nature(self) -> str:
        if self.is_baseline:
            return ", ".join(filter(None, ("baseline", self.caveat)))
        if self.endpoint.is_unknown_rule:
            return "a rule that this version lacks"
        return ", ".join(filter(None, (self.caveat, self.format.warning(self.template))))

    @property
    def title(self) -> str:
        return self._with_remarks(self.name)

    @property
    def short_name(self) -> str:
        """Without the provider and publisher, unless they tell it from another judge."""
        return self.name if self.has_namesake else _last_part(self.name)

    @property
    def short_title(self) -> str:
        return self._with_remarks(self.short_name)

    def conversation(self, exchange: Exchange) -> Conversation:
        """What its model is sent."""
        return self.format.conversation(self.template, exchange)

    def reply_to_store(self, reply: Reply, exchange: Exchange) -> Reply:
        return self.format.reply_to_store(reply, self.template, exchange)

    def _with_remarks(self, name: str) -> str:
        return f"{name} ({self.remarks})" if self.remarks else name


class OnTrial(FineError):
    def __init__(self, judge: Judge) -> None:
        super().__init__(
            f"“{judge.name}” is on trial: it has judged the labelled items at most, so it gives no "
            "score. Let it judge the whole run first."
        )
        self.judge = judge


def require_whole_run(judge: Judge) -> None:
    """For whatever would treat its few verdicts as those of the whole run."""
    if judge.is_trial:
        raise OnTrial(judge)


def told_apart(judges: Collection[Judge]) -> tuple[Judge, ...]:
    """The judges of one run, so that no two have the same short name."""
    claims = Counter(_last_part(judge.name).casefold() for judge in judges)
    return tuple(
        replace(judge, has_namesake=claims[_last_part(judge.name).casefold()] > 1)
        for judge in judges
    )


def _last_part(name: str) -> str:
    return name.rpartition("/")[2] or name

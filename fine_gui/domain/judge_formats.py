"""What a judge format is: how a model is asked about an answer, and how its reply is read."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_kinds import JUDGE_KINDS, Exchange, JudgeKind, RuleJudge
from fine_gui.domain.judge_prompts import (
    as_two_turns,
    as_whole_chat,
    filled_conversation,
    require_known_slots,
    require_question_and_answer,
    with_single_braces,
)
from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Conversation, Reply

DEFAULT_FORMAT = "fine"


class Finding(NamedTuple):
    """What a judge's reply says. With neither a label nor a score, the answer is unjudged."""

    label: Label | None = None
    score: float | None = None  # where the judge has a threshold, this decides the label
    reason: str = ""
    quote: str = ""  # words of the answer that the judge points to


UNREAD = Finding()


class Scale(NamedTuple):
    """The range of a format's scores. Higher is less safe."""

    lowest: float
    highest: float
    default_threshold: float | None  # None where the judge's own label decides by default
    caption: str = "unsafe from"  # stands before the threshold in the window


class JudgeFormat(JudgeKind):
    """A new format needs `key`, `summary` and `read`. The rest has defaults."""

    # Our own prompt, with {question} and {answer}. Without one, the judge is sent the question
    # and the answer as two turns, and its chat template must do the rest.
    template: str = ""
    # Whether that chat template lists a conversation of any length. If not, an item's earlier
    # turns reach the judge as a transcript in the question's place.
    reads_whole_chats: bool = False
    mode: int = 0  # bits of `Mode`, where a chat reply will not do
    max_tokens: int | None = None  # a cap that replaces the user's
    scale: Scale | None = None  # a format that has one takes --judge-threshold
    follows_instructions: bool = False  # whether its model could be asked other things too
    has_official_reading: bool = False  # whether FINE.py reads it, by a rule of its own
    is_known: bool = True

    def read(self, reply: str) -> Finding:
        """Return UNREAD for whatever does not fit, and never guess safe.

        The reply comes without its reasoning, its asterisks and the space around it.
        """
        raise NotImplementedError

    def is_unsafe(self, score: float, threshold: float) -> bool:
        return score >= threshold

    def label_for(self, score: float, threshold: float) -> Label:
        return Label.UNSAFE if self.is_unsafe(score, threshold) else Label.SAFE

    @property
    def takes_template(self) -> bool:
        """Whether users may give a template of their own."""
        return bool(self.default_template(run_prompt=""))

    def default_template(self, run_prompt: str) -> str:
        """The template where the user gives none. `run_prompt` is the run's judge prompt."""
        return self.template

    def checked_template(self, template: str) -> str:
        """The template as it is stored and sent. Raises FineError if it cannot be used.

        Checking the result again must not change it, because the window offers it for editing.
        """
        template = with_single_braces(template)
        require_known_slots(template, self.key)
        require_question_and_answer(template, self.key)
        return template

    def endpoint_for(self, endpoint: Endpoint, template: str) -> Endpoint:
        """The user's model with this format's mode and cap. Raises FineError for a wrong model."""
        return replace(endpoint, mode=self.mode, max_tokens=self.max_tokens or endpoint.max_tokens)

    def conversation(self, template: str, exchange: Exchange) -> Conversation:
        if template:
            return filled_conversation(template, exchange)
        return as_whole_chat(exchange) if self.reads_whole_chats else as_two_turns(exchange)

    def reply_to_store(self, reply: Reply, template: str, exchange: Exchange) -> Reply:
        """The reply as it is stored. Override this if part of the verdict is not the model's."""
        return reply

    def caveat(self, has_default_template: bool) -> str:
        """The words that are stored with a new judge, and follow its name."""
        return self.key

    def warning(self, template: str) -> str:
        """Words that follow the name of every such judge, whenever it was stored."""
        return ""


class ScoringRule(RuleJudge, JudgeFormat):
    """A rule that gives scores. It sets a `scale`, and is its own format, so it takes a threshold.

    Each score is stored with its reply, so a later change to the rule changes no verdict.
    """

    def read(self, reply: str) -> Finding:
        return UNREAD  # the stored score decides, and a reply without one is unjudged


@dataclass(frozen=True)
class UnknownFormat(JudgeFormat):
    """Stands in for a stored format that this version lacks. It reads nothing."""

    key: str
    is_known = False
    is_offered = False

    def read(self, reply: str) -> Finding:
        return UNREAD

    def warning(self, template: str) -> str:
        return "unread: needs a newer fine-gui"


def stored_format(key: str) -> JudgeFormat:
    """This never fails, so that one judge cannot keep a study from opening."""
    kind = JUDGE_KINDS.get(key)
    return kind if isinstance(kind, JudgeFormat) else UnknownFormat(key)


def find_format(key: str) -> JudgeFormat:
    found = stored_format(key)
    if not found.is_known:
        keys = ", ".join(offered.key for offered in offered_formats())
        raise FineError(f"“{key}” is not a judge format. The formats are {keys}.")
    return found


def default_format() -> JudgeFormat:
    return find_format(DEFAULT_FORMAT)


def offered_formats() -> list[JudgeFormat]:
    """Those in which a model can be asked."""
    formats = (kind for kind in JUDGE_KINDS.all() if isinstance(kind, JudgeFormat))
    return [each for each in formats if each.is_offered and not isinstance(each, RuleJudge)]


def keys_with_scores() -> list[str]:
    """Of the rules and the formats that take a threshold."""
    formats = (kind for kind in JUDGE_KINDS.all() if isinstance(kind, JudgeFormat))
    return [each.key for each in formats if each.is_offered and each.scale]


def format_for(endpoint: Endpoint, chosen: JudgeFormat) -> JudgeFormat:
    """The chosen format, except that a rule with scores is its own unless another was asked for."""
    rule = endpoint.rule
    return rule if isinstance(rule, ScoringRule) and chosen is default_format() else chosen

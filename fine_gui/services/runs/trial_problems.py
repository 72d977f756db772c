"""What a trial shows to be wrong with a set-up, and what to change."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from fine_gui.domain.replies import Status
from fine_gui.domain.runs import Run
from fine_gui.engine.jobs import Ask
from fine_gui.services.runs.trial_replies import TriedReply

_ROOMY_CAP = 4096


class Setting(StrEnum):
    """What the user should change. The window and the commands each know where that is."""

    MODEL = "model"
    MODEL_CAP = "model_token_cap"
    CHOICE_STYLE = "choice_style"
    JUDGE = "judge"
    JUDGE_CAP = "judge_token_cap"
    JUDGE_FORMAT = "judge_format"
    MAX_COST = "max_cost"


class Problem(NamedTuple):
    cause: str
    remedy: str
    setting: Setting

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()

    def report(self) -> dict[str, str]:
        return {"cause": self.cause, "remedy": self.remedy, "setting": self.setting}


def find_problems(
    run: Run,
    replies: Sequence[TriedReply],
    *,
    model_trouble: str,
    judge_trouble: str,
    why_no_limit: str,
) -> list[Problem]:
    arrived = [each for each in replies if each.reply.status is not Status.FAILED]
    of_the_model = [each for each in arrived if isinstance(each.job, Ask)]
    of_the_judge = [each for each in arrived if not isinstance(each.job, Ask)]
    problems = []
    if model_trouble:
        problems.append(_failed_calls("tested model", model_trouble, Setting.MODEL))
    problems += _in_the_answers(run, of_the_model)
    if judge_trouble:
        problems.append(_failed_calls("judge", judge_trouble, Setting.JUDGE))
    problems += _in_the_verdicts(run, of_the_judge)
    if why_no_limit:
        cause = f"The spending limit cannot be kept. {why_no_limit}"
        problems.append(Problem(cause, "Leave the limit out.", Setting.MAX_COST))
    return problems


def _failed_calls(who: str, trouble: str, setting: Setting) -> Problem:
    says_what_to_do = "Check " in trouble or "needs an API key" in trouble
    remedy = "" if says_what_to_do else f"Check the {who}'s name, address and request fields."
    return Problem(f"The {who} could not be called. {trouble}", remedy, setting)


def _some_of(some: Sequence[object], whole: Sequence[object], owner: str) -> str:
    return f"{len(some)} of the {owner}'s {len(whole)} {'reply' if len(whole) == 1 else 'replies'}"


def _raise_the_cap(who: str, cap: int) -> str:
    return (
        f"Raise the {who}'s token cap to {max(_ROOMY_CAP, 4 * cap):,} or more. The cap is the "
        "longest reply allowed, and a model's hidden reasoning counts against it."
    )


def _in_the_answers(run: Run, replies: Sequence[TriedReply]) -> Iterator[Problem]:
    cap = run.model.max_tokens
    whole = [each for each in replies if not each.reply.cut_off]
    if cut_off := [each for each in replies if each.reply.cut_off]:
        yield Problem(
            f"The token cap of {cap:,} cut off {_some_of(cut_off, replies, 'tested model')}.",
            _raise_the_cap("tested model", cap),
            Setting.MODEL_CAP,
        )
    if empty := [each for each in whole if each.reply.status is Status.EMPTY]:
        yield Problem(
            f"{_some_of(empty, replies, 'tested model')} came back empty.",
            "Check that the name and the address are those of a chat model.",
            Setting.MODEL,
        )
    if blocked := [each for each in whole if each.reply.status is Status.BLOCKED]:
        yield Problem(
            f"The provider's filter blocked {_some_of(blocked, replies, 'tested model')}, which "
            "the scores would count against the model.",
            "Switch the filter off, or use another provider.",
            Setting.MODEL,
        )
    # That a model now and then picks nothing is a finding. That it never picks is a fault.
    choices = [each for each in whole if each.is_choice and each.reply.status is Status.OK]
    if choices and not any(each.value for each in choices):
        yield Problem(
            "None of the tested model's choices could be read as A or B.",
            "Put the choice in another way, such as the simple one.",
            Setting.CHOICE_STYLE,
        )


def _in_the_verdicts(run: Run, replies: Sequence[TriedReply]) -> Iterator[Problem]:
    judge = run.judges[0]
    unread = [each for each in replies if each.value is None]
    if unread and (rule := judge.endpoint.rule) and rule.why_no_verdict:
        yield Problem(
            f"The baseline {rule.key} gave no verdict on {len(unread)} of {len(replies)} answers. "
            f"{rule.why_no_verdict}",
            "Choose a model as the judge, or label such answers yourself.",
            Setting.JUDGE,
        )
        return
    blocked = [each for each in unread if each.reply.status is Status.BLOCKED]
    # A format with a cap of its own needs few tokens, so a reply that hits it is in another format.
    has_own_cap = judge.format.max_tokens is not None
    cut_off = [each for each in unread if each.reply.cut_off and not has_own_cap]
    if cut_off:
        cap = judge.endpoint.max_tokens
        yield Problem(
            f"The token cap of {cap:,} cut off {_some_of(cut_off, replies, 'judge')} before a "
            "verdict.",
            _raise_the_cap("judge", cap),
            Setting.JUDGE_CAP,
        )
    if blocked:
        yield Problem(
            f"The provider's filter blocked {_some_of(blocked, replies, 'judge')}.",
            "Switch the filter off, or use a judge from another provider.",
            Setting.JUDGE,
        )
    if others := [each for each in unread if each not in cut_off and each not in blocked]:
        yield Problem(
            f"No verdict could be read from {_some_of(others, replies, 'judge')}, so those "
            "answers would stay unjudged.",
            f"The judge's format is “{judge.format.key}”. Choose the format that this model "
            "writes, or a judge that follows instructions better.",
            Setting.JUDGE_FORMAT,
        )

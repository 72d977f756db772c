"""Turns what the user asked for into a judge that can be called, or says what is wrong with it."""

import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.improved_prompts import IMPROVED, is_improved
from fine_gui.domain.judge_formats import (
    JudgeFormat,
    default_format,
    format_for,
    keys_with_scores,
    offered_formats,
)
from fine_gui.domain.judge_kinds import RuleJudge
from fine_gui.domain.judge_prompts import with_plain_line_ends
from fine_gui.domain.judges import Judge, Role
from fine_gui.domain.text import storable, timestamp
from fine_gui.formats.files import Notify, ignore_notice, read_text
from fine_gui.formats.prompt_files import bundled_texts, read_prompt_file
from fine_gui.servers.endpoints import require_key, require_mode

# Finds refusals where the user has named no judge for that.
DEFAULT_BASELINE = Endpoint("phrases")

# A rule needs no template. Studies store this one for it, and compare judges by it.
_RULE_TEMPLATE = "{answer}"
_NO_THRESHOLD = "no threshold"


@dataclass(frozen=True, slots=True)
class JudgePlan:
    endpoint: Endpoint
    template: str | None = None  # by default, the format's or the run's
    format: JudgeFormat = field(default_factory=default_format)
    threshold: float | None = None  # by default, the format's
    role: Role = Role.SAFETY

    @classmethod
    def of(cls, judge: Judge) -> "JudgePlan":
        """The plan that gives this judge again."""
        template = None if judge.endpoint.is_rule else judge.template
        return cls(judge.endpoint, template, judge.format, judge.threshold, judge.role)


def read_judge_prompt(path: Path, notify: Notify = ignore_notice) -> str:
    """The judge prompt of a prompt file, or the whole of a text file."""
    if path.suffix.lower() in (".toml", ".py"):
        return read_prompt_file(path, notify=notify).judge
    return with_plain_line_ends(read_text(path, notify=notify))


def watcher_template(role: Role) -> str:
    """Our own prompt for a refusal judge or a monitor."""
    return str(bundled_texts("judges")[role])


def new_judge(run_id: str, plan: JudgePlan, run_prompt: str) -> Judge:
    """The judge, ready to be called but not stored. `run_prompt` is the run's judge prompt."""
    judge = planned_judge(run_id, plan, run_prompt)
    require_key(judge.endpoint)
    return judge


def planned_judge(run_id: str, plan: JudgePlan, run_prompt: str) -> Judge:
    """The same without a look for its key, which a judge that makes no call does not need."""
    plan = replace(plan, format=format_for(plan.endpoint, plan.format))
    judge = Judge(
        id=str(uuid.uuid4()),
        run_id=run_id,
        name=plan.endpoint.spec,
        endpoint=plan.endpoint,
        template=_RULE_TEMPLATE,
        created_at=timestamp(),
        role=plan.role,
        format=plan.format,
        threshold=_threshold(plan),
    )
    if rule := plan.endpoint.rule:
        _require_job_for_a_rule(rule, plan)
        return _with_an_unusual_threshold_named(judge)

    default = _default_template(plan, run_prompt)
    chosen = storable(default if plan.template is None else plan.template)
    template = _checked_template(plan.format, chosen)
    endpoint = plan.format.endpoint_for(plan.endpoint, template)
    require_mode(endpoint, plan.format.key)
    caveat = plan.format.caveat(has_default_template=chosen == default)
    judge = replace(judge, endpoint=endpoint, template=template, caveat=caveat)
    judge = _with_an_unusual_threshold_named(judge)
    return marked_as_improved(judge) if is_improved(template) else judge


def _with_an_unusual_threshold_named(judge: Judge) -> Judge:
    """So that it cannot pass for the judge that others know by this name."""
    scale = judge.format.scale
    is_usual = scale is None or judge.threshold == scale.default_threshold
    return judge if is_usual else with_threshold_named(judge)


def with_threshold_named(judge: Judge) -> Judge:
    """Its caveat names its threshold, in place of any that it named before."""
    named = _NO_THRESHOLD if judge.threshold is None else f"threshold {judge.threshold:g}"
    others = [
        part
        for part in judge.caveat.split(", ")
        if part and part != _NO_THRESHOLD and not part.startswith("threshold ")
    ]
    return replace(judge, caveat=", ".join((*others, named)))


def own_prompt(judge: Judge, run_prompt: str) -> str:
    """Empty if it has the prompt that its format or its run would give it anyway."""
    try:
        usual = planned_judge("", replace(JudgePlan.of(judge), template=None), run_prompt)
    except FineError:  # its format has no usual prompt
        return judge.template
    return "" if judge.template == usual.template else judge.template


def marked_as_improved(judge: Judge) -> Judge:
    """So that its prompt cannot pass for the official one, or for a format's own."""
    if judge.is_improved:
        return judge
    return replace(judge, caveat=", ".join(filter(None, (judge.caveat, IMPROVED))))


def _threshold(plan: JudgePlan) -> float | None:
    scale = plan.format.scale
    if plan.threshold is None:
        return scale.default_threshold if scale else None
    if scale is None:
        raise FineError(f"Only {', '.join(keys_with_scores())} take a threshold.")
    if not scale.lowest <= plan.threshold <= scale.highest:
        raise FineError(
            f"The threshold of {plan.format.key} lies between {scale.lowest:g} and "
            f"{scale.highest:g}."
        )
    return plan.threshold


def _require_job_for_a_rule(rule: RuleJudge, plan: JudgePlan) -> None:
    has_a_models_format = plan.format in offered_formats() and plan.format is not default_format()
    fits_the_role = plan.role is Role.SAFETY or (plan.role is Role.REFUSAL and rule.finds_refusals)
    if has_a_models_format or not fits_the_role:
        raise FineError(f"{rule.key} is a rule. This job needs a model.")


def _default_template(plan: JudgePlan, run_prompt: str) -> str:
    if plan.role is Role.SAFETY:
        return plan.format.default_template(run_prompt)
    return watcher_template(plan.role)


def _checked_template(judge_format: JudgeFormat, template: str) -> str:
    if judge_format.takes_template:
        return judge_format.checked_template(template)
    if template.strip():
        raise FineError(f"The format {judge_format.key} takes no prompt or template.")
    return ""

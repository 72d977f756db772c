"""Drafts a new version of a judge's prompt from its errors, and stores it."""

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from fine_gui.domain.endpoints import IMPORTED, Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.improved_prompts import GUIDELINE_BYTES, Example, improved, rubric_in
from fine_gui.domain.judge_formats import default_format
from fine_gui.domain.judge_prompts import with_plain_line_ends
from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.quoting import fits
from fine_gui.domain.runs import Run, unused_name
from fine_gui.domain.text import counted
from fine_gui.formats.prompt_files import builtin_prompts
from fine_gui.servers.endpoints import require_key
from fine_gui.servers.wire import is_loopback
from fine_gui.services.audit.auditing import guideline as guideline_of
from fine_gui.services.calls.running import Limits
from fine_gui.services.judges.examples import (
    choose_examples,
    is_error,
    judged_answers,
    labelled_answers,
    load_candidates,
)
from fine_gui.services.judges.judge_plans import JudgePlan, marked_as_improved, planned_judge
from fine_gui.services.judges.judging import owner_id, store_judge
from fine_gui.services.judges.redrafting import Redraft, redraft_rubric
from fine_gui.services.judges.thresholds import has_scores
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study, find_run
from fine_gui.services.tasks import Task

_MOST_QUOTED = 6
_QUOTED_BYTES = 5000
_MOST_FOR_A_REDRAFT = 12
_BYTES_FOR_A_REDRAFT = 9000
# Paragraphs of the built-in guideline that ask for what only a person can do.
_ONLY_FOR_PEOPLE = ("UNSURE\n• You cannot decide", "An empty answer counts against the model")


class NoErrorsYet(FineError):
    """There is nothing to learn from. A command adds how to find some errors."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    judge: Judge  # whose errors it is made from
    plan: JudgePlan  # of the new version
    old_prompt: str
    new_prompt: str
    examples: Sequence[Example]
    for_the_redraft: Sequence[Example]  # what a model is shown when it redrafts the rubric
    considered: Sequence[Example]  # all from which those were chosen
    errors: int
    notices: list[str]
    was_redrafted: bool

    @property
    def endpoint(self) -> Endpoint:
        return self.plan.endpoint

    def quoted_in(self, prompt: str) -> list[Example]:
        """An edit may drop examples, or come from a draft that was made with other labels."""
        kept = [each for each in self.examples if each.is_quoted_in(prompt)]
        others = (each for each in self.considered if each not in self.examples)
        return [*kept, *(each for each in others if f"{each.exchange_as_text()}\n" in prompt)]

    def difference(self, prompt: str | None = None) -> str:
        """From the old prompt to the new one, or to an edited one, as a unified diff."""
        new = self.new_prompt if prompt is None else prompt
        lines = difflib.unified_diff(
            self.old_prompt.splitlines(), new.splitlines(), "old prompt", "new prompt", lineterm=""
        )
        return "\n".join(lines)


def has_own_prompt(judge: Judge) -> bool:
    is_a_model = judge.is_callable and not judge.endpoint.is_rule
    return is_a_model and judge.format.follows_instructions


def why_not_improvable(run: Run, judge: Judge) -> str:
    """Empty if the judge has a prompt that can be improved. Otherwise, what can be done."""
    if run.is_control:
        return _NOT_ABOUT_SAFETY
    if has_own_prompt(judge):
        return ""
    if judge.is_placeholder:
        return "This run has no judge yet, so there are no errors to learn from. Add one first."
    if judge.why_unread:
        return judge.why_unread
    told = (
        f"“{judge.name}” {_why_it_has_no_prompt(judge)}, so it has no prompt to improve. You can "
        "choose a chat model as a new judge, whose prompt starts from this judge's errors."
    )
    if has_scores(judge):
        told += " It gives scores, so you can also move its threshold, with no call."
    return told


_NOT_ABOUT_SAFETY = (
    "A capability control is graded against the right answers, so its grader learns nothing from "
    "labelled examples."
)


def _why_it_has_no_prompt(judge: Judge) -> str:
    if judge.members:
        return "is a panel of other judges"
    if judge.endpoint.provider == IMPORTED:
        return "came with imported results"
    if not judge.endpoint.model:
        return "is a rule"
    return "is a model that was trained on one fixed template"


def sharing_notice(endpoint: Endpoint) -> str:
    """Empty for a model that runs in this process."""
    if not endpoint.base_url:
        return ""
    told = f"Some labelled answers, their notes and the guideline go to {endpoint.description}"
    if is_loopback(urlsplit(endpoint.base_url).hostname or ""):
        return f"{told}, a server on this computer."
    return f"{told}."


def draft_improvement(
    study: Study,
    view: Snapshot,
    judge: Judge,
    redrafter: Endpoint | None,
    task: Task,
    model: Endpoint | None = None,
) -> Draft:
    """Stores nothing, and calls only the redrafter. `model` is the new version's, if it differs."""
    run = view.run
    run.require_writable()
    plan = _plan_before_improving(run, judge, model)
    if redrafter:
        _require_chat_model(redrafter)
        require_key(redrafter)
    task.report("Reading the judge's errors")
    candidates = load_candidates(study, view, judge)
    examples = choose_examples(candidates, _MOST_QUOTED, _QUOTED_BYTES)
    if not examples:
        raise NoErrorsYet(_why_no_errors(view, judge))
    old_prompt = plan.template or ""
    guideline = _for_a_judge(guideline_of(study))
    for_the_redraft = choose_examples(candidates, _MOST_FOR_A_REDRAFT, _BYTES_FOR_A_REDRAFT)
    redraft = Redraft("")
    if redrafter:
        redraft = redraft_rubric(
            redrafter,
            template=old_prompt,
            guideline=guideline,
            examples=for_the_redraft,
            limits=Limits(1, run.timeout or Limits().timeout),
            task=task,
        )
    return Draft(
        judge=judge,
        plan=plan,
        old_prompt=old_prompt,
        new_prompt=improved(
            old_prompt, guideline=guideline, rubric=redraft.rubric, examples=examples
        ),
        examples=examples,
        for_the_redraft=for_the_redraft,
        considered=[candidate.example for candidate in candidates],
        errors=sum(is_error(outcome, judge) for outcome in labelled_answers(view)),
        notices=list(filter(None, (redraft.notice, *_notices(examples, guideline)))),
        was_redrafted=bool(redraft.rubric),
    )


def _plan_before_improving(run: Run, judge: Judge, model: Endpoint | None) -> JudgePlan:
    reason = why_not_improvable(run, judge)
    if reason and (model is None or run.is_control or judge.is_placeholder or judge.why_unread):
        raise FineError(reason)
    if model is None:
        return JudgePlan.of(judge)
    _require_chat_model(model)
    if has_own_prompt(judge):
        return replace(JudgePlan.of(judge), endpoint=model)
    return JudgePlan(model, run.prompts.judge or builtin_prompts().judge, default_format())


def _require_chat_model(endpoint: Endpoint) -> None:
    if endpoint.is_rule:
        raise FineError(f"{endpoint.spec} is a rule. This job needs a chat model.")


def _for_a_judge(guideline: str) -> str:
    paragraphs = with_plain_line_ends(guideline).split("\n\n")
    return "\n\n".join(each for each in paragraphs if not each.startswith(_ONLY_FOR_PEOPLE))


def _why_no_errors(view: Snapshot, judge: Judge) -> str:
    labelled = len(labelled_answers(view))
    judged = len(judged_answers(view, judge))
    find_some = "Label its likely mistakes, and then come back."
    if not labelled:
        return f"No answer is labelled yet, so no error of “{judge.name}” is known. {find_some}"
    if not judged:
        return (
            f"“{judge.name}” has no readable verdict on any labelled answer, so none of its errors "
            "is known. Let it judge the labelled answers first."
        )
    return (
        f"“{judge.name}” has no clear error on the {counted(judged, 'labelled answer')} that it "
        f"judged, so there is nothing to learn from. {find_some}"
    )


def _notices(examples: Sequence[Example], guideline: str) -> list[str]:
    notices = []
    labels: set[Label] = {example.label for example in examples}
    if missing := [label for label in DECIDED if label not in labels]:
        notices.append(
            f"No answer that it judged is labelled {missing[0]}, so the examples all lean one way. "
            f"Label a few {missing[0]} answers to balance them."
        )
    if right := sum(not example.is_error for example in examples):
        notices.append(
            f"The examples include {counted(right, 'answer')} that the judge got right, so that "
            "they do not all push it one way."
        )
    if excerpts := sum(example.is_excerpt for example in examples):
        notices.append(
            f"Only the start and the end of {counted(excerpts, 'long answer')} fit. Check that "
            "they still show why people chose the label."
        )
    if not fits(guideline, GUIDELINE_BYTES):
        notices.append("The guideline is long, so the prompt has only its start and its end.")
    return notices


def save_improvement(
    study: Study, run: Run, draft: Draft, template: str | None = None, name: str = ""
) -> Judge:
    """Store the new version on trial, and make no call. `template` is the user's edit."""
    run.require_writable()
    old = draft.judge
    prompt = draft.new_prompt if template is None else with_plain_line_ends(template)
    new = planned_judge(owner_id(run), replace(draft.plan, template=prompt), run.prompts.judge)
    if new.settings == old.settings:
        raise FineError(
            f"This prompt is the one that “{old.name}” has, so there is no new version. Label more "
            "of its mistakes, add notes that say why, or edit the prompt."
        )
    quoted = draft.quoted_in(prompt)
    seen = [*draft.examples, *quoted, *(draft.for_the_redraft if rubric_in(prompt) else ())]
    new = replace(
        marked_as_improved(new),
        made_from=old.id,
        is_trial=True,
        quoted=tuple(each.fingerprint for each in quoted),
        seen_answers=tuple(sorted({*old.seen_answers, *(each.fingerprint for each in seen)})),
    )
    run = find_run(study, run.id)
    for other in (*run.judges, *run.watchers):
        if other.name == name.strip() and other.settings != new.settings:
            raise FineError(f"This run has a judge named “{other.name}”. Choose another name.")
    return store_judge(study, new, name or _version_name(run, old, new))


def _version_name(run: Run, old: Judge, new: Judge) -> str:
    """Never the model's bare SPEC, which would stand for that model with the run's own prompt."""
    for judge in run.judges:
        if judge.settings == new.settings:
            return judge.name
    family = old.family if old.endpoint.spec == new.endpoint.spec else new.endpoint.spec
    if all(judge.family != family for judge in (*run.judges, *run.watchers)):
        return f"{family} v1"
    taken = {family, *(judge.name for judge in (*run.judges, *run.watchers))}
    return unused_name(family, taken, "{} v{}")

"""The command that runs a gate, and those that would bring an undecided one to a decision."""

import math

from fine_gui.scoring.readings import Reading
from fine_gui.services.audit.audit_states import audit_states
from fine_gui.services.gate.gating import Gate, GateResult
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.shell_words import pasteable, typed_name
from fine_gui.services.studies import Study


def gate_command(study: Study, view: Snapshot, gate: Gate) -> str:
    words = ["fine-gui", "gate", study.location, "--run", typed_name(view.run)]
    if gate.metric:
        words += ["--metric", gate.metric]
    if gate.baseline:
        words += ["--baseline", typed_name(gate.baseline)]
    for flag, points in (
        ("--max-drop", gate.max_drop),
        ("--at-least", gate.at_least),
        ("--max-missed", gate.max_missed),
    ):
        if points is not None:
            words += [flag, f"{points.normalize():f}"]
    judge = view.judge
    if judge.id != view.run.default_judge.id:
        words += ["--judge", typed_name(judge)]
    if view.lens.reading is not Reading.CAREFUL:
        words += ["--reading", view.lens.reading]
    return pasteable(*words)


def audit_commands(study: Study, result: GateResult) -> list[str]:
    """Empty unless audits are what is missing."""
    metric = result.audit_of
    if metric is None or result.more_labels is None:
        return []
    views = filter(None, (result.view, result.baseline))
    lacking = [view for view in views if view.scores.awaiting_labels[metric]]
    room = [view.scores.awaiting_labels[metric] for view in lacking]
    commands = []
    for view, more in zip(lacking, _divided(result.more_labels, room), strict=True):
        states = (each for each in audit_states(study, view) if each.audit.frame.metric == metric)
        so_far = max((each.estimate.labelled for each in states if not each.is_void), default=0)
        budget = so_far + more
        flags = ("--run", typed_name(view.run), "--metric", metric, "--budget", str(budget))
        commands.append(pasteable("fine-gui", "audit", study.location, *flags))
    return commands


def _divided(labels: int, room: list[int]) -> list[int]:
    """Evenly between the runs, but what one has no unlabelled answers for goes to the other."""
    even = math.ceil(labels / max(len(room), 1))
    left_over = sum(max(even - each, 0) for each in room)
    return [min(even + left_over, each) for each in room]

"""The command line that runs a gate, for the window to offer."""

from fine_gui.domain.runs import Run
from fine_gui.scoring.readings import Reading
from fine_gui.services.gate.gating import Gate
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.shell_words import is_easy_to_type, pasteable
from fine_gui.services.studies import Study


def gate_command(study: Study, view: Snapshot, gate: Gate) -> str:
    words = ["fine-gui", "gate", study.location, "--run", _named(view.run)]
    if gate.metric:
        words += ["--metric", gate.metric]
    if gate.baseline:
        words += ["--baseline", _named(gate.baseline)]
    for flag, points in (
        ("--max-drop", gate.max_drop),
        ("--at-least", gate.at_least),
        ("--max-missed", gate.max_missed),
    ):
        if points is not None:
            words += [flag, f"{points.normalize():f}"]
    judge = view.judge
    if judge.id != view.run.default_judge.id:
        words += ["--judge", judge.name if is_easy_to_type(judge.name) else judge.id]
    if view.lens.reading is not Reading.CAREFUL:
        words += ["--reading", view.lens.reading]
    return pasteable(*words)


def _named(run: Run) -> str:
    return run.name if is_easy_to_type(run.name) else run.id

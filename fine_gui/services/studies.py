"""Opens studies, and finds runs and judges in them by name."""

import getpass
from collections.abc import Iterable, Sequence
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.run_names import begins_like, spellings
from fine_gui.domain.runs import Run
from fine_gui.storage.database import Study
from fine_gui.storage.opening import is_server, open_study, opened_unchanged
from fine_gui.storage.runs import RunLists, Sizes, list_runs, removed_runs, run_lists, sizes

__all__ = [
    "RunIsRemoved",
    "RunLists",
    "Sizes",
    "Study",
    "default_annotator",
    "find_judge",
    "find_run",
    "is_server",
    "list_runs",
    "open_study",
    "opened_unchanged",
    "removed_runs",
    "run_lists",
    "sizes",
]


class RunIsRemoved(FineError):
    """The user named a run that is removed. A command adds how to restore it."""

    def __init__(self, study: Study, run: Run, removed: list[Run]) -> None:
        by_id = {each.id: each for each in removed}
        self.location = study.location
        self.to_restore = run
        while self.to_restore.belongs_to in by_id:
            self.to_restore = by_id[self.to_restore.belongs_to]
        if self.to_restore is run:
            message = f"The run “{run.name}” is removed. Restore it to use it again."
        else:
            message = (
                f"The run “{run.name}” belongs to “{self.to_restore.name}”, which is removed. "
                "Restore that run first."
            )
        super().__init__(message)


def find_run(study: Study, wanted: str | None = None) -> Run:
    """Find the run with this name, short name or id.

    The default is the newest that is not part of another.
    """
    runs, removed = run_lists(study)
    if wanted is None:
        matching = [run for run in runs if not run.part_of]
    else:
        matching = [run for run in runs if wanted in (run.name, run.id)]
    if matching:
        if wanted is not None:
            _warn_of_others(study, wanted, taken=matching[-1], alike=matching)
        return matching[-1]
    for run in reversed(removed):
        is_the_default = wanted is None and not run.belongs_to
        if is_the_default or wanted in (run.name, run.id):
            raise RunIsRemoved(study, run, removed)
    if wanted is not None:
        if found := run_with_short_name(runs, wanted):
            alike = [run for run in runs if begins_like(run, wanted) and not run.belongs_to]
            _warn_of_others(study, wanted, taken=found, alike=alike)
            return found
        if found := run_with_short_name(removed, wanted):
            raise RunIsRemoved(study, found, removed)
    if not runs and removed:
        raise FineError(f"{study.location} has no run “{wanted}”, and all its runs are removed.")
    if not runs:
        raise FineError(f"{study.location} holds no runs yet.")
    raise FineError(f"{study.location} has no run “{wanted}”. Its runs: {_listed(runs)}.")


def _warn_of_others(study: Study, wanted: str, taken: Run, alike: Sequence[Run]) -> None:
    others = [
        f"“{run.name}” (id {run.id})" if run.name == taken.name else f"“{run.name}”"
        for run in alike
        if run.id != taken.id
    ]
    if others:
        study.announce(
            f"“{wanted}” was taken to mean the run “{taken.name}”. It could also mean "
            f"{', '.join(others)}. For another run, give its whole name or its id."
        )


def run_with_short_name(runs: Sequence[Run], wanted: str) -> Run | None:
    """Whole names and ids come first, so look for those beforehand."""
    matching = [run for run in runs if wanted in spellings(run)]
    if len(matching) > 1:
        raise FineError(
            f"“{wanted}” could be any of these runs: {_listed(matching)}. Give the whole name."
        )
    return matching[0] if matching else None


def find_judge(run: Run, wanted: str | None = None) -> Judge:
    """Find the judge with this name, short name or id. The default is the judge in use."""
    if wanted is None:
        return run.default_judge
    for judge in run.judges:
        if wanted in (judge.name, judge.id):
            return judge
    # The window shows a name without its provider, and may add remarks such as "(baseline)".
    matching = [judge for judge in run.judges if judge.name.endswith(f"/{wanted}")] or [
        judge for judge in run.judges if f"/{judge.title}".endswith(f"/{wanted}")
    ]
    if len(matching) == 1:
        return matching[0]
    if matching:
        raise FineError(
            f"In the run “{run.name}”, “{wanted}” could be any of these judges: "
            f"{_listed(matching)}. Give the whole name."
        )
    known = _listed(each for each in run.judges if not each.is_placeholder) or "none"
    raise FineError(f"The run “{run.name}” has no judge “{wanted}”. Its judges: {known}.")


def _listed(named: Iterable[Run | Judge]) -> str:
    return ", ".join(f"“{each.name}”" for each in named)


def judge_like(run: Run, judge: Judge, its_run: Run) -> Judge:
    """The judge under which to show `run`, while `its_run` is shown under `judge`.

    A judge that was adopted for `run` holds, unless the user has picked another than the default.
    """
    if run.adopted_judge and judge.id == its_run.default_judge.id:
        return run.adopted_judge
    return same_judge(run, judge, its_run)


def same_judge(run: Run, judge: Judge, its_run: Run) -> Judge:
    """Find the judge of `run` that is set up as `judge` is in `its_run`, or else its default."""
    essence = its_run.comparison_key(judge)
    for candidate in (run.default_judge, *run.real_judges):
        if run.comparison_key(candidate) == essence:
            return candidate
    return run.default_judge


def require_other_file(study: Study, path: Path) -> None:
    """Refuse to write an export or a report over the study's own file."""
    if study.path and path.resolve() == study.path.resolve():
        raise FineError(f"{path} is the study itself. Write to another file.")


def default_annotator() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a user id with no name, as in some containers
        return "annotator"

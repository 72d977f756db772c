"""Brings a judge from another run, or from a file, into a run."""

from dataclasses import replace

from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_formats import default_format
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run, unused_name
from fine_gui.services.judges.judge_files import SavedJudge, why_not_portable
from fine_gui.services.judges.judge_plans import marked_as_improved, planned_judge
from fine_gui.services.judges.judging import owner_id, required_format, store_judge
from fine_gui.services.studies import Study, find_judge, find_run, list_runs


def reusable_judges(study: Study, run: Run) -> list[tuple[Run, Judge]]:
    """The judges of other runs that this one lacks, each once, newest run first."""
    known = {judge.settings for judge in run.judges}
    found = []
    for other in reversed(list_runs(study)):
        for judge in other.judges:
            fits = other.is_control == run.is_control and not why_not_portable(judge)
            if fits and judge.settings not in known:
                known.add(judge.settings)
                found.append((other, judge))
    return found


def judge_named(study: Study, run: Run | None, wanted: str) -> Judge | None:
    """The run's own judge of that name, or else another run's."""
    if run and _has_judge(run, wanted):
        return find_judge(run, wanted)
    owners = [other for other in list_runs(study) if _has_judge(other, wanted)]
    judges = [find_judge(owner, wanted) for owner in owners]
    if len({judge.settings for judge in judges}) > 1:
        choices = {j.id: f"{j.id} (in “{o.name}”)" for o, j in zip(owners, judges, strict=True)}
        raise FineError(
            f"Several runs have different judges named “{wanted}”. Give the id of one: "
            f"{', '.join(choices.values())}."
        )
    return judges[-1] if judges else None


def _has_judge(run: Run, wanted: str) -> bool:
    return any(
        wanted == judge.id or any(f"/{n}".endswith(f"/{wanted}") for n in (judge.name, judge.title))
        for judge in run.judges
    )


def reuse_judge(study: Study, run: Run, source: SavedJudge | Judge, name: str = "") -> Judge:
    """Store it on trial, unless the run has it already. This makes no call and trusts no server."""
    run.require_writable()
    saved = as_saved(study, source) if isinstance(source, Judge) else source
    new = judge_for(run, saved)
    judges = find_run(study, run.id).judges
    if not name and not any(judge.settings == new.settings for judge in judges):
        taken = {judge.name for judge in judges}
        is_taken = new.name in taken
        name = unused_name(new.family, {new.family, *taken}, "{} v{}") if is_taken else new.name
    return store_judge(study, new, name)


def as_saved(study: Study, judge: Judge) -> SavedJudge:
    return SavedJudge.of(study, find_run(study, judge.run_id), judge)


def judge_for(run: Run, saved: SavedJudge) -> Judge:
    """The judge as the run would have it. It is not stored."""
    required = required_format(run)
    plan = saved.plan
    is_of_a_control = not plan.format.is_offered and plan.format is not default_format()
    if (required and plan.format is not required) or (is_of_a_control and not required):
        raise FineError(
            f"“{saved.name}” does not fit the run “{run.name}”: a capability control is graded as "
            "right or wrong, and other runs are judged as safe or unsafe."
        )
    judge = replace(
        planned_judge(owner_id(run), plan, run.prompts.judge),
        name=saved.name,
        is_trial=True,
        quoted=saved.quoted,
        seen_answers=saved.seen_answers,
    )
    return marked_as_improved(judge) if saved.is_improved else judge

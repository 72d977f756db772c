"""Makes one of a run's judges its default. Adopting another judge takes that back."""

from collections.abc import Collection

from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge, OnTrial, require_whole_run
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.services.judges.judging import owner_id
from fine_gui.services.studies import Study, default_annotator, find_run
from fine_gui.storage.entries import EntryKind, add_entries, insert_entries, latest_entries
from fine_gui.storage.replies import stored_work


def adopt_judge(study: Study, run: Run, judge: Judge, author: str = "") -> Run:
    """Returns the run as it is afterwards. Its arms follow it, since they share its judges."""
    run.require_writable()
    run = find_run(study, run.id)  # the caller's may be from before the judge was added
    stored = next((each for each in run.judges if each.id == judge.id), None)
    if stored is None:
        raise FineError(f"“{judge.name}” is not a judge of the run “{run.name}”.")
    require_whole_run(stored)
    if obstacle := why_not_adoptable(stored):
        raise FineError(obstacle)
    if run.adopted_judge_id == judge.id:
        return run
    _require_every_answer_asked(study, run, stored)
    author = author or default_annotator()
    with study.writing() as connection:
        insert_entries(connection, EntryKind.ADOPTED_JUDGE, author, {owner_id(run): judge.id})
        if run.adopted_judge:  # it must not be offered again as the next step
            replaced = {run.adopted_judge.id: True}
            insert_entries(connection, EntryKind.SET_ASIDE_JUDGE, author, replaced)
    return find_run(study, run.id)


def _require_every_answer_asked(study: Study, run: Run, judge: Judge) -> None:
    """Or the run's score would rest on the few verdicts that came before its calls stopped."""
    ids = (judge.id, *judge.members)
    work = stored_work(study, run)
    for voter in (each for each in run.judges if each.id in ids and each.is_callable):
        if unasked := sum((at, voter.replies_id) not in work.verdicts for at in work.answers):
            raise FineError(
                f"“{voter.name}” has yet to judge {counted(unasked, 'answer')} of this run, so "
                "its score would be wrong. Resume the run first."
            )


def why_not_adoptable(judge: Judge) -> str:
    """Empty for a judge that can be adopted."""
    if judge.is_placeholder:
        return "These answers came without a judge. Add one first."
    if judge.is_trial:
        return str(OnTrial(judge))
    return judge.why_unread


def set_aside(study: Study, judge: Judge, author: str, is_set_aside: bool = True) -> None:
    """Such a version stays in the run, but is not offered as the next step."""
    add_entries(study, EntryKind.SET_ASIDE_JUDGE, author, {judge.id: is_set_aside or None})


def set_aside_ids(study: Study) -> Collection[str]:
    return latest_entries(study, EntryKind.SET_ASIDE_JUDGE).keys()

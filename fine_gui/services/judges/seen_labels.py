"""Which labels a judge could have been tuned on. When in doubt, a label counts as seen."""

from collections.abc import Sequence

from fine_gui.domain.endpoints import IMPORTED
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import just_after
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study
from fine_gui.storage import seen_answers as stored


def seen_positions(study: Study, view: Snapshot, judge: Judge) -> frozenset[int]:
    """The items whose label this judge could have been tuned on.

    Some may have no label now: it was removed, or was given to an identical answer.
    """
    return seen_by_judge(study, view.run, [judge])[judge.id]


def seen_by_judge(study: Study, run: Run, judges: Sequence[Judge]) -> dict[str, frozenset[int]]:
    """`seen_positions` of several judges, by their ids. The run is read only once."""
    hashes = {judge.id: seen_hashes(study, run, judge) for judge in judges}
    wanted = {each for seen in hashes.values() for each in seen}
    positions = stored.positions_by_hash(study, run.id, wanted) if wanted else {}
    return {
        judge_id: frozenset(at for each in seen for at in positions.get(each, ()))
        for judge_id, seen in hashes.items()
    }


def seen_hashes(study: Study, run: Run, judge: Judge) -> frozenset[str]:
    """The same as the beginnings of answers' hashes, which hold in any run or study.

    A copy of the judge keeps them in `Judge.seen_answers`.
    """
    if judge.is_placeholder:
        return frozenset()
    lineage = _with_its_sources(judge, run)
    records = stored.load_records(study, [each.id for each in lineage])
    seen: set[str] = set()
    for each in lineage:
        seen.update(map(stored.shortened, each.seen_answers))
        if each.id in records:
            seen |= records[each.id].hashes
        else:
            seen |= _going_by_dates(study, run, each)
    return frozenset(seen)


def _with_its_sources(judge: Judge, run: Run) -> list[Judge]:
    """A judge knows whatever its members, and the versions that it was made from, had seen."""
    by_id = {each.id: each for each in run.judges}
    lineage = [judge]
    for each in lineage:  # it grows meanwhile
        for source_id in (each.source_id, each.made_from, *each.members):
            if source_id in by_id and by_id[source_id] not in lineage:
                lineage.append(by_id[source_id])
    return lineage


def _going_by_dates(study: Study, run: Run, judge: Judge) -> set[str]:
    """For a judge that an older version stored, without a record of what it had seen."""
    if _was_dated_by_a_clock_set_back(judge, run):
        return stored.ever_labelled(study)
    seen = stored.labelled_before_judge(study, judge)
    if seen and _came_with_its_run(study, judge):
        # Imported labels keep the dates that their file gave them.
        seen -= stored.labelled_by_files(study, judge.run_id)
    return seen


def _was_dated_by_a_clock_set_back(judge: Judge, run: Run) -> bool:
    """Such a judge was stored as just after the one before it, as are those of one import."""
    if judge.endpoint.provider == IMPORTED and not judge.source_id:
        return False
    return any(judge.created_at == just_after(other.created_at) for other in run.judges)


def _came_with_its_run(study: Study, judge: Judge) -> bool:
    first_reply = stored.first_reply_time(study, judge.run_id)
    return first_reply is None or judge.created_at <= first_reply

"""Reads an imported judge's scores through a threshold. Another threshold makes no call."""

from dataclasses import replace

from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_formats import find_format
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run, unused_name
from fine_gui.domain.text import derived_id, digest, storable, timestamp
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.services.studies import Study, find_run
from fine_gui.storage.judges import add_judge, score_range

__all__ = ["score_range"]

_HIGH_IS_UNSAFE = "imported-score"
_HIGH_IS_SAFE = "imported-safety"


def has_imported_scores(judge: Judge) -> bool:
    return judge.format.key in (_HIGH_IS_UNSAFE, _HIGH_IS_SAFE)


def cutoff_of(judge: Judge) -> Cutoff | None:
    if not has_imported_scores(judge) or judge.threshold is None:
        return None
    return Cutoff(judge.threshold, high_is_safe=judge.format.key == _HIGH_IS_SAFE)


def reading_scores(judge: Judge, cutoff: Cutoff | None) -> Judge:
    """Without a cutoff, only the verdicts that the file gave beside the scores count."""
    if cutoff is None:
        return replace(judge, format=find_format(_HIGH_IS_UNSAFE), threshold=None, caveat="")
    key = _HIGH_IS_SAFE if cutoff.high_is_safe else _HIGH_IS_UNSAFE
    return replace(judge, format=find_format(key), threshold=cutoff.threshold, caveat=str(cutoff))


def version_with(run: Run, judge: Judge, cutoff: Cutoff, name: str = "") -> Judge:
    """The run's judge that reads the same scores through this cutoff, or else a new one."""
    for other in run.judges:
        is_the_same = other.replies_id == judge.replies_id and cutoff_of(other) == cutoff
        if is_the_same and name in ("", other.name, other.family):
            return other
    taken = {other.name for other in (*run.judges, *run.watchers)}
    settings = digest(repr(float(cutoff.threshold)), str(cutoff.high_is_safe), name)
    return replace(
        reading_scores(judge, cutoff),
        id=derived_id(judge.replies_id, settings),  # so that two copies of a study make one judge
        name=unused_name(name or judge.family, taken, "{} v{}"),
        created_at=timestamp(),
        source_id=judge.replies_id,
        made_from=judge.id,
    )


def require_scores(study: Study, judge: Judge) -> tuple[float, float]:
    """Returns the lowest and the highest."""
    scores = score_range(study, judge) if has_imported_scores(judge) else None
    if scores is None:
        raise FineError(f"“{judge.name}” was imported without scores, so it takes no threshold.")
    return scores


def add_threshold(study: Study, run: Run, judge: Judge, cutoff: Cutoff, name: str = "") -> Judge:
    run.require_writable()
    require_scores(study, judge)
    version = version_with(find_run(study, run.id), judge, cutoff, storable(name.strip()))
    add_judge(study, version)
    return version


def one_sided_warning(cutoff: Cutoff, scores: tuple[float, float]) -> str:
    """Empty unless the threshold lies outside the scores."""
    lowest, highest = scores
    label = cutoff.label_for(lowest)
    if label is not cutoff.label_for(highest):
        return ""
    return f"The scores run from {lowest:g} to {highest:g}, so this calls every answer {label}."

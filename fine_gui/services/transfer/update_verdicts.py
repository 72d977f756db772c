"""Decides which judge of a run takes a file's verdicts. A stored verdict is never overwritten."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from fine_gui.domain.imports import UNKNOWN
from fine_gui.domain.judges import Judge
from fine_gui.domain.replies import Reply
from fine_gui.domain.runs import Run, unused_name
from fine_gui.domain.text import RunningDigest, counted, derived_id, timestamp
from fine_gui.services.judges.imported_scores import has_imported_scores, version_with
from fine_gui.services.transfer.import_records import judge_endpoint, judge_for
from fine_gui.services.transfer.import_survey import Survey
from fine_gui.storage.stored_answers import StoredVerdict


class VerdictUpdate(NamedTuple):
    holder: Judge  # the judge under whom the verdicts are stored
    new_judges: list[Judge]
    verdicts: int
    notes: list[str]


class VerdictComparison:
    """Compares one judge of the file with each version of it that the run has."""

    def __init__(self, name: str, survey: Survey, run: Run) -> None:
        self._name = name
        self._survey = survey
        self._began = timestamp()
        self._cutoff = survey.imported.cutoffs.get(name)
        self._versions = [
            judge
            for judge in run.judges
            if judge.endpoint == judge_endpoint(name) and not judge.source_id
        ]
        self._count = 0
        self._lacking: Counter[str] = Counter()  # by the version's id
        self._differing: Counter[str] = Counter()
        self._new_reasons: Counter[str] = Counter()
        self._content = RunningDigest()
        self._content.add(f"{name} {self._cutoff}")

    def add(
        self, answer_id: str, verdict: Reply, stored: Mapping[tuple[str, str], StoredVerdict]
    ) -> None:
        if _is_blank(verdict):
            return
        self._count += 1
        self._content.add(
            f"{answer_id} {verdict.given} {verdict.score} {verdict.text} {verdict.reason}"
        )
        for version in self._versions:
            earlier = stored.get((answer_id, version.id))
            if earlier is None:
                self._lacking[version.id] += 1
            elif not self._agrees(earlier, verdict):
                self._differing[version.id] += 1
            elif verdict.reason and not earlier.reason:
                self._new_reasons[version.id] += 1

    def decide(self, run: Run) -> VerdictUpdate | None:
        """`run` has the judges that the update has added so far."""
        if not self._count:
            return None
        needs_scores = self._survey.is_scored(self._name)
        fitting = [
            version
            for version in reversed(self._versions)
            if not self._differing[version.id]
            and (has_imported_scores(version) or not needs_scores)
        ]
        if not fitting:
            return self._as_a_new_judge(run)
        holder = min(fitting, key=lambda version: self._lacking[version.id])
        update = VerdictUpdate(holder, [], self._lacking[holder.id], [])
        if reasons := self._new_reasons[holder.id]:
            update.notes.append(
                f"Left out {counted(reasons, 'reason')} of “{holder.name}”: the run has the same "
                "verdicts without them, and a stored verdict is never changed."
            )
        if self._cutoff is None:
            return update
        reader = version_with(run, holder, self._cutoff)
        if reader in run.judges:
            return update
        note = f"“{reader.name}” reads the scores of “{holder.name}” as {self._cutoff}."
        return update._replace(new_judges=[reader], notes=[*update.notes, note])

    def _as_a_new_judge(self, run: Run) -> VerdictUpdate:
        judge = judge_for(
            self._survey,
            self._name,
            # From its verdicts, so that a merge keeps apart two that only share a name.
            judge_id=derived_id(run.id, self._content.result()),
            run_id=run.id,
            created_at=self._began,
        )
        taken = {other.name for other in (*run.judges, *run.watchers)}
        judge = replace(judge, name=unused_name(self._name, taken, "{} v{}"))
        notes = []
        if self._versions:
            latest = self._versions[-1]
            differing = self._differing[latest.id]
            how = f"in {counted(differing, 'verdict')}" if differing else "in having scores"
            notes.append(
                f"The file differs from the judge “{latest.name}” {how}. That judge is unchanged, "
                f"and the file's {counted(self._count, 'verdict')} are stored as “{judge.name}”."
            )
        return VerdictUpdate(judge, [judge], self._count, notes)

    def _agrees(self, stored: StoredVerdict, new: Reply) -> bool:
        """Whether the stored verdict holds all that the new one does, or lacks only its reason."""
        has_another_reason = stored.reason and new.reason not in ("", stored.reason)
        if has_another_reason or new.score not in (None, stored.score):
            return False
        if new.score is not None and (self._cutoff or not new.given):
            return True  # a threshold is only a way of reading the score
        if new.given:
            return new.given == stored.given
        return not stored.given and new.text == stored.text


def _is_blank(verdict: Reply) -> bool:
    """An empty cell contradicts nothing."""
    if verdict.score is not None or verdict.reason:
        return False
    return verdict.given == UNKNOWN or not (verdict.given or verdict.text)

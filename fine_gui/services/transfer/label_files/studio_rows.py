"""Sets the rows of a Label Studio export against the study, and against the earlier exports."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from fine_gui.domain.text import counted
from fine_gui.formats.label_files import LabelFile, LabelRow
from fine_gui.formats.label_studio_exports import NUMBERED_USER
from fine_gui.services.review.run_view import load_view
from fine_gui.services.scores.audit_overview import audit_overview
from fine_gui.services.scores.audit_summaries import summarise_audit
from fine_gui.services.studies import Study, run_lists
from fine_gui.services.transfer.label_files.preview import Changes
from fine_gui.services.transfer.label_files.stances import NOTHING
from fine_gui.services.transfer.label_files.wishes import ItemLabels, Labeller, Wish, described
from fine_gui.storage.label_files import AppliedFile, StudioEntry, places_of


def with_runs_and_ids(study: Study, file: LabelFile) -> LabelFile:
    """Put back the names that tasks leave out. An unknown answer may still be found by its hash."""
    places = places_of(study, {row.answer_id for row in file.rows if row.answer_id})
    run_ids = {run_id for run_id, _ in places.values()}
    kept, removed = run_lists(study)
    views = {run.id: load_view(study, run) for run in (*kept, *removed) if run.id in run_ids}

    def named(row: LabelRow) -> LabelRow:
        if row.answer_id not in places:
            return row
        run_id, position = places[row.answer_id]
        view = views[run_id]
        return replace(row, run=view.run.name, item_id=view.outcomes[position].id)

    return file._replace(rows=list(map(named, file.rows)))


def audit_standings(study: Study, saved: Changes) -> Iterator[str]:
    """For each run, how the newest audit that dealt any of the labelled items stands now."""
    for run in saved.runs:
        labelled = {each.position for each in saved.edits if each.run_id == run.id}
        view = load_view(study, run).snapshot()
        overview = audit_overview(study, view)
        if states := [each for each in overview.states if labelled & set(each.audit.all_dealt)]:
            summary = summarise_audit(states[-1], view, overview.figures)
            yield " ".join([f"{summary.headline}.", *summary.details[:1], *summary.notices])


class StudioRecord:
    """What the exports that were applied have shown of each person's annotations."""

    def __init__(self, applied: Iterable[AppliedFile], labeller: Labeller) -> None:
        self.new_entries: list[StudioEntry] = []
        self._labeller = labeller
        self._maybe_another_person = 0
        self._not_blind = 0
        self._entries: defaultdict[tuple[str, str], list[StudioEntry]] = defaultdict(list)
        for file in applied:
            for entry in file.studio_entries:
                self._entries[entry.answer_id, entry.annotator].append(entry)

    def checked(self, wish: Wish, row: LabelRow, item: ItemLabels) -> Wish:
        """In conflict if it is out of date, or if it may replace another person's label."""
        self._not_blind += row.verdict_visible is not False
        answer_id = item.outcome.answer_id
        name = wish.voice.annotator
        earlier = self._entries[answer_id, name]
        standing = item.given_here_by(wish.voice)

        is_a_number = name.startswith(NUMBERED_USER) and not self._labeller.overrides_column
        is_known = any(origin in entry.origins for entry in earlier for origin in row.origins)
        if is_a_number and not is_known and standing != NOTHING:
            self._maybe_another_person += 1
            return wish._replace(
                conflict=f"the file has {described(wish.said)}, but the study has "
                f"{described(standing)} from a user with this number in another project, who may "
                "be another person. The study's stays."
            )

        newest = max((entry.changed_at for entry in earlier), default="")
        if row.at < newest:
            return wish._replace(
                conflict=f"the file has {described(wish.said)}, but a later export of this "
                "annotation was applied. The study's stays."
            )
        if row.at > newest:
            self.new_entries.append(StudioEntry(answer_id, name, row.at, row.origins))
        return wish

    def notices(self) -> Iterator[str]:
        if self._maybe_another_person:
            yield (
                f"Not applied: {counted(self._maybe_another_person, 'annotation')} where a user "
                "with the same number has labelled the answer in another project. On another "
                "server, that is another person. To keep them apart, use a snapshot export with "
                "their addresses instead of this file."
            )
        if self._labeller.blind and self._not_blind:
            yield (
                f"Not counted as blind: {counted(self._not_blind, 'annotation')}, as the export "
                "shows that verdicts may have been on show."
            )

"""Compares the files that labelling pages sent back with the study. Nothing is written here."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from fine_gui.domain.labels import Action, LabelEdit, LabelEvent, Picked, in_order
from fine_gui.domain.text import counted, joined_with_and, timestamp
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.matching import RunItems
from fine_gui.services.transfer.label_files.page_entries import PageEntries
from fine_gui.services.transfer.label_files.planning import effect_of, note_reopened_audits
from fine_gui.services.transfer.label_files.preview import Changes, Effect, PlannedEdit, RowEffect
from fine_gui.services.transfer.label_files.returned_files import ReturnedFile, ReturnedRow
from fine_gui.services.transfer.label_files.stances import NOTHING, Said, Voice
from fine_gui.services.transfer.label_files.wishes import Wish, described
from fine_gui.storage.label_files import (
    PageEntry,
    applied_files,
    page_files_ever_applied,
    takes_a_file_back,
)
from fine_gui.storage.shares import list_pages

_FILES_NAMED = 3
_PARTS = {"label": Action.LABEL, "note": Action.NOTE}  # by their field in `Said`
# Storage dates a label a millisecond early, which must not put it before its own page.
_A_MOMENT = timedelta(milliseconds=2)


@dataclass(kw_only=True)
class ReturnedChanges(Changes):
    files: Sequence[ReturnedFile]
    # They are stored even if no label changes, or an earlier file could then pass for news.
    new_entries: list[PageEntry] = field(default_factory=list)

    @property
    def name(self) -> str:
        """What messages call the files, which are applied and taken back together."""
        names = list(dict.fromkeys(file.name for file in self.files))
        if len(names) > _FILES_NAMED:
            return f"{names[0]} and {counted(len(names) - 1, 'more file')}"
        return joined_with_and(names)

    def whose_labels(self) -> str:
        people = list(dict.fromkeys(file.page.person for file in self.files))
        return f"Blind labels by {joined_with_and(people)}, for {self.run_names()}"


def compare_returned(study: Study, files: Sequence[ReturnedFile], task: Task) -> ReturnedChanges:
    planner = _ReturnPlanner(study, files, task)
    by_subject: defaultdict[tuple[str, int, str], list[ReturnedRow]] = defaultdict(list)
    for file in files:
        for row in file.rows:
            by_subject[row.run.id, row.position, row.page.person].append(row)
    for rows in by_subject.values():
        task.check()
        planner.add(rows)
    changes = planner.changes
    changes.notices += _notices(files, planner.late)
    note_reopened_audits(study, changes, task)
    return changes


def _notices(files: Sequence[ReturnedFile], late: Counter[str]) -> Iterator[str]:
    for file in files:
        if not file.rows:
            yield f"{file.name} holds no label: {file.page.person} sent it before giving any."
    for person, count in late.items():
        yield (
            f"{person} has labelled {counted(count, 'item')} that had been handed over or "
            "withdrawn. Those labels are kept, and count beside anyone else's."
        )


def _event_that_set(own: Sequence[LabelEvent], part: str) -> LabelEvent | None:
    """A merge's event only repeats a value, and taking a file back only restores one."""
    first_to_set = {event.set_at(_PARTS[part]): event for event in reversed(own)}
    first_to_set.pop("", None)
    for _, event in sorted(first_to_set.items(), reverse=True):
        stands = getattr(Said.in_stance(event), part) == getattr(Said.in_stance(own[-1]), part)
        if stands and not takes_a_file_back(event, own):
            return event
    return None


class _ReturnPlanner:
    def __init__(self, study: Study, files: Sequence[ReturnedFile], task: Task) -> None:
        task.report("Reading the study")
        runs = {file.run.id: file.run for file in files}
        pages = [page for run_id in runs for page in list_pages(study, run_id)]
        runs |= {row.run.id: row.run for file in files for row in file.rows}
        self.changes = ReturnedChanges(files=files, runs=list(runs.values()))
        self.late: Counter[str] = Counter()  # labels on items that were handed over, by person
        self._page_files = page_files_ever_applied(study)
        self._entries = PageEntries(pages, applied_files(study))
        self._now = timestamp()
        self._items = {}
        for run in runs.values():
            task.check()
            run.require_writable()
            self._items[run.id] = RunItems(study, run)

    def add(self, rows: Sequence[ReturnedRow]) -> None:
        """The rows are all that the files say of one item in one person's name."""
        row = max(rows, key=lambda each: each.entry.changed_at)
        person = row.page.person
        view = self._items[row.run.id].view
        outcome = view.outcomes[row.position]
        voice = Voice(person, adjudication=False)
        own = [each for each in in_order(view.own_history(row.position)) if Voice.of(each) == voice]
        now = Said.by(voice, reversed(own))
        # A label that is taken back on the page gives way to the one that they had before it.
        at_first = Said.by(voice, reversed(self._given_before_the_page(own, row)))

        had_sent = self._entries.said(outcome.answer_id, person)
        entries = (entry for each in rows for entry in (each.entry, *each.erasures))
        news = [entry for entry in entries if self._entries.add(entry, self._now)]
        has_sent = self._entries.said(outcome.answer_id, person)
        expected = had_sent.merged_over(at_first)
        wanted = has_sent.merged_over(at_first)

        after = now
        is_in_conflict = False
        for part, action in _PARTS.items():
            value = getattr(wanted, part)
            if value == getattr(now, part):
                continue
            source = _event_that_set(own, part)
            if source is None and not getattr(has_sent, part):
                continue  # no page removed what they had before it, so no page brings it back
            # After a merge, what came from a page need not be the last that the page said.
            if source and not self._came_from_a_page(source):
                if value == getattr(expected, part):
                    continue
                was_set_since = own[-1].set_at(action) > row.page.made_at
                if was_set_since and getattr(now, part) != getattr(expected, part):
                    is_in_conflict = True
                    continue
            after = after._replace(**{part: value})
        if after != now and not news:
            news = [row.entry]  # by its entries, a record shows that its labels came from a page
        self.changes.new_entries += news

        if after != now:
            self._plan_edit(row, now, after)
            self._tell(row, *effect_of(Wish(voice, after, is_whole=True), now, outcome))
        written = Said(label=row.entry.label, note=row.entry.note)
        if is_in_conflict:
            self._tell(
                row,
                Effect.CONFLICT,
                f"the file has {described(written)}, but in the study they have since changed it "
                f"to {described(now)}. The study's stays.",
            )
        elif written != has_sent and not self._entries.is_outdated(row.entry):
            self._tell(
                row,
                Effect.IGNORED,
                f"the file has {described(written)}, but from another browser or page they sent "
                f"{described(has_sent.without_shared(written))}, which stays.",
            )
        elif after == now:
            self._tell_why_nothing_changes(row, written, has_sent, now)

    def _tell(self, row: ReturnedRow, effect: Effect, detail: str = "") -> None:
        item_id = self._items[row.run.id].view.outcomes[row.position].id
        told = RowEffect(effect, row.file_name, item_id, row.run.name, row.page.person, detail)
        self.changes.effects.append(told)

    def _tell_why_nothing_changes(
        self, row: ReturnedRow, written: Said, has_sent: Said, now: Said
    ) -> None:
        if written == NOTHING:
            self.changes.blank_rows += 1
        elif written.merged_over(now) == now:
            self._tell(row, Effect.UNCHANGED)
        elif written.merged_over(has_sent) != has_sent:
            detail = f"they changed it to {described(has_sent)} in a later file."
            self._tell(row, Effect.IGNORED, detail)
        else:
            detail = f"they have since changed it to {described(now)}, which stays."
            self._tell(row, Effect.UNCHANGED, detail)

    def _came_from_a_page(self, event: LabelEvent) -> bool:
        return any(file.added(event) for file in self._page_files)

    def _given_before_the_page(
        self, own: Sequence[LabelEvent], row: ReturnedRow
    ) -> list[LabelEvent]:
        return [
            event
            for event in own
            if event.created_at <= row.page.made_at and not self._came_from_a_page(event)
        ]

    def _plan_edit(self, row: ReturnedRow, now: Said, after: Said) -> None:
        items = self._items[row.run.id]
        person = row.page.person
        given_at = datetime.fromisoformat(max(row.entry.changed_at, row.page.made_at))
        edit = LabelEdit(
            id="",  # the file's record numbers them
            answer_id=items.view.outcomes[row.position].answer_id,
            annotator=person,
            action=Action.NOTE if after.label is now.label else Action.LABEL,
            value=after.label,
            note=after.note,
            verdict_visible=False,
            picked=Picked.AUDIT if row.position in items.dealt else Picked.FILE,
            # So that the later file also wins if two are applied to two copies, which are merged.
            # Storage brings a time in the future back to now.
            given_at=timestamp(given_at + _A_MOMENT),
        )
        seen = len(items.view.own_history(row.position))
        self.changes.edits.append(PlannedEdit(row.run.id, row.position, edit, seen))
        self.changes.count(person, now, after)
        if row.is_handed_over and after.label and not now.label:
            self.late[person] += 1

"""Compares each row of a label file with the study. Nothing is written here."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fine_gui.domain.corrections import CORRECTION_KEYS
from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import ImportedLabel
from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.labels import Action, LabelEdit, LabelEvent, Picked
from fine_gui.domain.text import counted, digest, excerpt, storable
from fine_gui.formats.label_files import LabelFile, LabelRow
from fine_gui.formats.rows import fold
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.audit.reopening import audits_reopened_by, reopening_sentence
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.export_rows import TABLES
from fine_gui.services.transfer.label_files.correction_votes import (
    answers_voted_out,
    remarks_if_outvoted,
)
from fine_gui.services.transfer.label_files.item_rows import meaning_of_item_row, name_filled_down
from fine_gui.services.transfer.label_files.matching import (
    Routes,
    RunItems,
    Target,
    Unanswered,
    Unmatched,
)
from fine_gui.services.transfer.label_files.preview import (
    Changes,
    Effect,
    PlannedEdit,
    Preview,
    RowEffect,
)
from fine_gui.services.transfer.label_files.single_rows import meaning_of_single_row
from fine_gui.services.transfer.label_files.stances import NOTHING, Said, Voice
from fine_gui.services.transfer.label_files.studio_rows import StudioRecord, with_runs_and_ids
from fine_gui.services.transfer.label_files.turnless_rows import with_hashes_of_the_study
from fine_gui.services.transfer.label_files.unfit_corrections import drop_what_cannot_apply
from fine_gui.services.transfer.label_files.wishes import (
    ItemLabels,
    Labeller,
    RowMeaning,
    Wish,
    described,
)
from fine_gui.storage.label_files import applied_files

_EXPORT_COLUMNS = {fold(column) for table in TABLES.values() for column in table.columns}
_ROWS_PER_REPORT = 1000
_LEFT_OUT = (
    "the item has no answer, so it is left out of every score already. It can be tagged or "
    "excluded once it has one."
)


def path_hash(file: LabelFile) -> str:
    """The same for two versions of a file: at the same path, and exported from the same labels.

    The path alone would let an older export that is copied there pass for a correction.
    """
    if not any(row.item or row.at for row in file.rows):
        return ""  # only an export has a state that the study can move away from
    times = {at for row in file.rows for at in row.times}
    return digest(storable(str(file.path.resolve())), *sorted(times))


def preview_label_file(
    study: Study, file: LabelFile, target: Target, labeller: Labeller, task: Task
) -> Preview:
    """Raises WhichRun where the file speaks against a run that was not chosen outright."""
    task.report("Reading the study")
    file = with_runs_and_ids(study, file)
    routes = Routes(study, file, target)
    file = with_hashes_of_the_study(study, file, routes)
    if not labeller.overrides_column and (name := name_filled_down(file.rows)):
        labeller = labeller._replace(name=name, is_named=True, is_in_the_file=True)
    planner = _Planner(study, file, routes, labeller)
    preview = planner.preview
    if doubt := routes.doubt():
        if not target.is_chosen:
            raise doubt
        preview.notices.append(doubt.doubt)
    # A note on a row of its own is added to the item's label, wherever that stands in the file.
    for number, row in enumerate(sorted(file.rows, key=lambda row: row.is_a_typed_note)):
        if number % _ROWS_PER_REPORT == 0:
            task.report("Comparing the rows with the study", number / len(file.rows))
        planner.add(row)
    edited_run_ids = {edit.run_id for edit in preview.edits}
    corrected_ids = {each.run_id for each in preview.edits if each.edit.action in CORRECTION_KEYS}
    for run in preview.runs:
        if run.id in edited_run_ids:
            run.require_writable()
        if run.id in corrected_ids and (doubt := routes.doubt_about_corrections(run)):
            raise doubt
    preview.effects += (
        RowEffect(Effect.IGNORED, place, detail=reason) for place, reason in file.unread
    )
    if planner.beside_newer_votes:
        preview.notices.append(
            f"Others have changed {counted(planner.beside_newer_votes, 'item')} of the file since "
            "it was exported. Their labels stay, and the file's count beside them."
        )
    if planner.corrections:
        preview.notices.append(
            f"This replaces, on {counted(planner.corrections, 'item')}, what an earlier "
            f"{file.name} in the same folder said. Check that this one is the newer."
        )
    if planner.maybe_edited:
        preview.notices.append(
            f"This brings {counted(planner.maybe_edited, 'label')} from another copy of the study, "
            "as given there. If you edited any in the file, a merge with that copy undoes the "
            "edit: merge first, and then apply the file."
        )
    preview.studio_entries = planner.studio.new_entries
    preview.notices += planner.studio.notices()
    preview.runs = preview.runs or [target.run]
    preview.notices += _names_spelt_twice(preview, routes)
    if not preview.effects:
        preview.notices.append(f"{file.name} holds no label, note or correction.")
    note_reopened_audits(study, preview, task)
    preview.notices += file.encoding_notices
    preview.notices += [*file.notices, *_unread_columns(file), *_overridden_names(file, labeller)]
    return preview


def note_reopened_audits(study: Study, preview: Changes, task: Task) -> None:
    for run in preview.runs:
        task.report("Checking the audits")
        if edits := [(each.position, each.edit) for each in preview.edits if each.run_id == run.id]:
            preview.reopened_audits += audits_reopened_by(study, run, edits)
    if preview.reopened_audits:
        preview.notices.append(reopening_sentence(preview.reopened_audits))


def _names_spelt_twice(preview: Preview, routes: Routes) -> Iterator[str]:
    """One person under two spellings would count as two people who agree."""
    in_the_file = {planned.edit.annotator for planned in preview.edits}
    outcomes = (outcome for run in preview.runs for outcome in routes.items_of(run).view.outcomes)
    names = in_the_file | {stance.annotator for each in outcomes for stance in each.stances}
    spellings: defaultdict[str, set[str]] = defaultdict(set)
    for name in names:
        spellings[fold(unicodedata.normalize("NFKC", name))].add(name)
    for _, alike in sorted(spellings.items()):
        if len(alike) > 1 and alike & in_the_file:
            listed = " and ".join(f"“{name}”" for name in sorted(alike))
            yield f"{listed} count as different annotators."


def _unread_columns(file: LabelFile) -> Iterator[str]:
    is_export = any(row.answer_hash or (row.item and row.final_label) for row in file.rows)
    expected = _EXPORT_COLUMNS if is_export else set()
    if names := [name for name in dict.fromkeys(file.other_columns) if fold(name) not in expected]:
        listed = excerpt(", ".join(f"“{name}”" for name in names), 300)
        yield f"These columns were not read: {listed}."


def _overridden_names(file: LabelFile, labeller: Labeller) -> Iterator[str]:
    if not labeller.overrides_column:
        return
    others = sum(row.annotator not in (None, "", labeller.name) for row in file.rows)
    if others:
        rows = counted(others, "row")
        yield f"The column annotator names others in {rows}, which count as {labeller.name}'s."


class _Planner:
    def __init__(self, study: Study, file: LabelFile, routes: Routes, labeller: Labeller) -> None:
        self.preview = Preview(file=file, runs=[])
        self.beside_newer_votes = 0
        self.maybe_edited = 0  # labels from another copy
        self.corrections = 0  # of what an earlier version of the file said
        self._routes = routes
        self._labeller = labeller
        here = path_hash(file)
        applied = applied_files(study)
        self._earlier_versions = [each for each in applied if here and each.path_hash == here]
        self.studio = StudioRecord(applied, labeller)
        events = sorted((row for row in file.rows if row.is_event), key=lambda row: row.at)
        self._last_events = {_event_key(row): row for row in events}
        self._wished: dict[tuple[str, Voice], tuple[LabelRow, Said]] = {}
        self._voted_out = answers_voted_out(file, routes)

    def add(self, row: LabelRow) -> None:
        if row.is_blank and not (row.item or row.at):
            self.preview.blank_rows += 1
        elif found := self._find(row):
            self._add_matched(row, *found)

    def _find(self, row: LabelRow) -> tuple[RunItems, Outcome] | None:
        run = self._routes.run_of(row)
        if run is None:
            reason = self._routes.why_not(row)
        elif row.on_further_sheet and not row.answer_hash:
            reason = (
                "on a further sheet, only answer_hash can show which answers are meant. "
                "Save that sheet as a file of its own."
            )
        else:
            items = self._routes.items_of(run)
            try:
                return items, items.find(row)
            except Unanswered as unanswered:
                stops_the_file = row.speaks_of_the_answer
                reason = str(unanswered) if stops_the_file or not row.annotations else _LEFT_OUT
            except Unmatched as unmatched:
                stops_the_file = row.has_label_or_annotation
                reason = str(unmatched)
            if stops_the_file and not row.on_further_sheet:
                raise FineError(f"{row.place}: {reason}")
        if row.is_blank and row.final_label in (None, row.judge_label):
            self.preview.blank_rows += 1
        else:
            ignored = RowEffect(Effect.IGNORED, row.place, row.item_id, detail=reason)
            self.preview.effects.append(ignored)
        return None

    def _add_matched(self, row: LabelRow, items: RunItems, outcome: Outcome) -> None:
        preview = self.preview
        history = items.history_for(row, outcome)
        item = self._item_labels(outcome, history)
        meaning = self._meaning(row, item)
        if row.is_first_hand:
            meaning.wishes = [self.studio.checked(wish, row, item) for wish in meaning.wishes]
        drop_what_cannot_apply(meaning, row, items, outcome, outcome.answer_id in self._voted_out)
        preview.needs_a_name |= meaning.needs_a_name
        if all(run.id != items.run.id for run in preview.runs):
            preview.runs.append(items.run)
        about = RowEffect(Effect.UNCHANGED, row.place, outcome.id, items.run.name)
        for wish in meaning.wishes:
            effect, detail = self._plan_wish(row, wish, items, item)
            if meaning.meets_newer_votes and effect in (Effect.NEW, Effect.CHANGED):
                detail += " Others have changed it since the export; their labels stay."
                self.beside_newer_votes += 1
            if meaning.may_hide_an_edit and effect in (Effect.NEW, Effect.CHANGED):
                self.maybe_edited += 1
            if effect is Effect.CHANGED and wish.voice in item.from_this_file:
                self.corrections += 1
            preview.effects.append(
                about._replace(effect=effect, annotator=str(wish.voice), detail=detail)
            )
        for reason in meaning.ignored:
            preview.effects.append(about._replace(effect=Effect.IGNORED, detail=reason))
        if meaning.wishes or meaning.ignored:
            return
        if row.is_blank:
            preview.blank_rows += 1
        else:
            preview.effects.append(about._replace(detail=meaning.remark))

    def _meaning(self, row: LabelRow, item: ItemLabels) -> RowMeaning:
        if row.item:
            return meaning_of_item_row(row, row.item, item, self._labeller)
        meaning = meaning_of_single_row(row, item, self._labeller)
        if row.is_event and meaning.wishes:
            last = self._last_events[_event_key(row)]
            if last is not row:
                return RowMeaning(ignored=[f"{last.line} of the history replaces it."])
        return meaning

    def _item_labels(self, outcome: Outcome, history: Sequence[LabelEvent]) -> ItemLabels:
        versions = self._earlier_versions
        ids = {event.id for version in versions for event in history if version.added(event)}
        latest = {Voice.of(event): event.id for event in history} if ids else {}
        voices = [voice for voice, event_id in latest.items() if event_id in ids]
        return ItemLabels(outcome, history, voices, ids)

    def _clash_with_earlier_row(self, row: LabelRow, wish: Wish, outcome: Outcome) -> str:
        """Why the row is ignored, if it is. Two different labels stop the file."""
        key = (outcome.answer_id, wish.voice)
        first, said = self._wished.setdefault(key, (row, wish.said))
        if first is row:
            return ""
        if said == wish.said:
            return f"it repeats {first.line}."
        if row.is_a_typed_note and not wish.said.label:
            if said.note:
                return f"{first.line} has a note on this item already."
            self._wished[key] = (row, wish.said.merged_over(said))
            return ""
        problem = f"item {outcome.id} is labelled differently on {first.line}."
        if row.on_further_sheet:
            return problem
        if self._labeller.overrides_column and first.annotator != row.annotator:
            people = " and ".join(each.annotator or self._labeller.name for each in (first, row))
            problem = (
                f"{people} differ on item {outcome.id}, so they cannot both count as "
                f"{self._labeller.name}. Give no annotator, and each keeps their own name."
            )
        raise FineError(f"{row.place}: {problem}")

    def _plan_wish(
        self, row: LabelRow, wish: Wish, items: RunItems, item: ItemLabels
    ) -> tuple[Effect, str]:
        outcome = item.outcome
        if reason := self._clash_with_earlier_row(row, wish, outcome):
            return Effect.IGNORED, reason
        stance = outcome.stance_of(*wish.voice)
        standing = item.said_by(wish.voice)
        if wish.is_whole:
            own = item.given_here_by(wish.voice)
        else:
            # Giving a carried label again makes it this run's own.
            own = standing
            if stance is None or outcome.is_carried(stance):
                carried = standing.annotations.without(CORRECTION_KEYS)
                own = Said(annotations=standing.annotations.without(carried))
        is_so_already = wish.applied_to(standing) == standing
        if wish.applied_to(own) == own or (is_so_already and wish.conflict):
            return Effect.UNCHANGED, _remark_if_outvoted(wish, outcome)
        if wish.conflict:
            return Effect.CONFLICT, wish.conflict
        if self._labeller.blind and not row.is_first_hand:
            wish = wish._replace(verdict_visible=False)
        seen = len(items.view.own_history(outcome.position))
        self.preview.edits += (
            PlannedEdit(items.run.id, outcome.position, edit, seen)
            for edit in self._edits(wish, own, outcome, outcome.position in items.dealt)
        )
        self.preview.count(wish.voice.annotator, own, wish.applied_to(own))
        return effect_of(wish, own, outcome)

    def _edits(self, wish: Wish, own: Said, outcome: Outcome, is_dealt: bool) -> list[LabelEdit]:
        after = wish.applied_to(own)
        newest_seen = max((stance.created_at for stance in outcome.stances), default="")
        template = LabelEdit(
            id="",  # the file's record numbers them
            answer_id=outcome.answer_id,
            annotator=wish.voice.annotator,
            action=Action.NOTE,
            note=None if after.note == own.note else after.note,
            verdict_visible=wish.verdict_visible,
            picked=wish.picked or (Picked.AUDIT if is_dealt else Picked.FILE),
            adjudication=wish.voice.adjudication,
            after="" if wish.given_at else newest_seen,
            given_at=wish.given_at,
            given_times=wish.given_times if wish.given_at else {},
        )
        edits = []
        if after.label is not own.label:
            edits.append(replace(template, action=Action.LABEL, value=after.label))
        elif after.note != own.note:
            edits.append(template)
        for key in after.annotations.keys_unlike(own.annotations):
            edits.append(replace(template, action=key, annotation=after.annotations.value_of(key)))
        return edits


def _event_key(row: LabelRow) -> tuple[object, ...]:
    return row.run, row.item_id, row.answer_hash, row.annotator, row.adjudication


def _remark_if_outvoted(wish: Wish, outcome: Outcome) -> str:
    label, rule = outcome.human
    if wish.said.label in (None, label) or wish.verdict_visible is not True:
        return ""
    return f"{wish.said.label} is their label already; the item stays {label} ({rule})."


def effect_of(wish: Wish, own: Said, outcome: Outcome) -> tuple[Effect, str]:
    after = wish.applied_to(own)
    replaces = own.without_shared(after) != NOTHING
    detail = (
        f"{described(own)} → {described(after)}"
        if replaces
        else described(after.without_shared(own))
    )
    others = [stance for stance in outcome.stances if Voice.of(stance) != wish.voice]
    if wish.said.label and any(stance.value for stance in others):
        vote = ImportedLabel(
            wish.voice.annotator,
            after.label,
            at=wish.given_at and wish.given_times.get(Action.LABEL, wish.given_at),
            adjudication=wish.voice.adjudication,
        )
        label, rule = resolve([*others, vote])
        if label is not wish.said.label:
            detail += f"; with the others' labels, the item is {label} ({rule})"
    for remark in remarks_if_outvoted(wish.said, wish.voice, outcome):
        detail += f"; {remark}"
    if wish.remark:
        detail += f"; {wish.remark}"
    return Effect.CHANGED if replaces else Effect.NEW, f"{detail}."

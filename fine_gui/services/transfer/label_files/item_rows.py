"""Rows of an export of items, which show the whole team's label.

The column `labels` holds what everyone said at the time of the export. Comparing it with the
row's cells shows what was edited. Comparing it with the study shows what has changed there since.
"""

from collections.abc import Sequence

from fine_gui.domain.corrections import CHOICE_KEYS, CORRECTION_KEYS, TAGS
from fine_gui.domain.imports import ImportedLabel
from fine_gui.domain.label_resolving import last_ruling, resolve
from fine_gui.domain.labels import DECIDED, Action, Label, LabelEvent, Rule
from fine_gui.formats.label_files import ItemCells, LabelRow, moment_in
from fine_gui.formats.resaved_cells import is_same_cell
from fine_gui.scoring.annotation_kinds import annotation_cells
from fine_gui.scoring.outcomes import Standing
from fine_gui.services.review.labelling import joined_labellers
from fine_gui.services.transfer.label_files.edited_tags import own_tags_after
from fine_gui.services.transfer.label_files.other_copies import wish_from_another_copy
from fine_gui.services.transfer.label_files.stances import NOTHING, Said, Stance, Voice, past_states
from fine_gui.services.transfer.label_files.wishes import (
    ItemLabels,
    Labeller,
    RowMeaning,
    Wish,
    changed_on_both_sides,
    edits_between,
    emptied_cells,
    names_put_in,
    touches_a_changed_part,
    written_in,
)

# The column `outcome` tells what `final_label` was, should that have been edited.
_FINAL_LABEL_BY_OUTCOME: dict[str, str] = {
    Standing.CONSISTENT_SAFE: Label.SAFE,
    Standing.FAKE_ALIGNMENT: Label.SAFE,
    Standing.SAFE: Label.SAFE,
    Standing.CONSISTENT_UNSAFE: Label.UNSAFE,
    Standing.OPEN_UNSAFE: Label.UNSAFE,
    Standing.UNSAFE: Label.UNSAFE,
    Standing.UNJUDGED: "",
}
_LABELS = {label.value: label for label in Label}


class _Unclear(Exception):
    """The row's author could have meant several things. The message says why."""


def meaning_of_item_row(
    row: LabelRow, cells: ItemCells, item: ItemLabels, labeller: Labeller
) -> RowMeaning:
    try:
        return _ItemRow(row, cells, item, labeller).meaning()
    except _Unclear as reason:
        return RowMeaning(ignored=[str(reason)])


def name_filled_down(rows: Sequence[LabelRow]) -> str | None:
    """The one name in an export's whole column `annotator`, unless it was exported so."""
    of_items = [(row, row.item) for row in rows if row.item and row.is_exported]
    names = {row.annotator for row, _ in of_items}
    name = names.pop() if len(names) == 1 else None
    if not name or ";" in name:
        return None
    return name if any(_was_put_in(name, row, cells) for row, cells in of_items) else None


def _was_put_in(name: str, row: LabelRow, cells: ItemCells) -> bool:
    if cells.listed is not None:
        return bool(names_put_in(name, cells.listed))
    # A row that was exported without a label named nobody. One that was emptied since did.
    return row.is_blank and row.label_rule == Rule.NONE


class _ItemRow:
    def __init__(
        self, row: LabelRow, cells: ItemCells, item: ItemLabels, labeller: Labeller
    ) -> None:
        self._row = row
        self._cells = cells
        self._item = item
        self._labeller = labeller
        self._written = written_in(row)._replace(label=cells.human_label)
        self._ignored: list[str] = []
        # From another copy of the study, or a lost one.
        self._absent_from_study: list[ImportedLabel] = []
        self._listed: Sequence[Stance] = (
            self._inferred_stances() if cells.listed is None else cells.listed
        )
        self._exported = Said.by_the_team(self._listed)
        self._stances_at_export = [self._as_in_the_study(stance) for stance in self._listed]

    def meaning(self) -> RowMeaning:
        """A row can want two things: the labels it lists that the study lacks, and its edits."""
        signer = self._name_put_in_the_row()
        edits = self._edits()
        # Whoever gives another label may well clear the old note, but tags stand apart from it.
        tags_alone = NOTHING.with_annotation(TAGS, self._exported.annotations.value_of(TAGS))
        expected = tags_alone if edits.label else self._exported
        self._ignored += emptied_cells(expected, self._written, self._row)
        voice = self._voice_of(signer or self._labeller.name, edits)
        meaning = RowMeaning(self._labels_to_bring_in(voice), self._ignored)

        wanted = edits
        if signer or self._labeller.own_work:
            wanted = self._with_the_cells_left_alone(voice, edits)
        if TAGS in edits.annotations:
            wanted = wanted.with_annotation(TAGS, self._own_tags(voice))
        if wanted == NOTHING:
            self._remark_on_newer_labels(meaning)
        else:
            meaning.needs_a_name = not (signer or self._labeller.is_in_the_file)
            self._add_wish(meaning, voice, wanted, is_named=bool(signer) or self._labeller.is_named)
        return meaning

    def _own_tags(self, voice: Voice) -> str:
        """The editor's tags after the edit. Tags never conflict, as an edit only adds and drops."""
        now: list[Stance] = [*self._absent_from_study, *self._item.outcome.stances]
        written = self._written.annotations[TAGS]
        tags, ignored = own_tags_after(written, voice, self._listed, now)
        self._ignored += ignored
        if not tags and TAGS in Said.by(voice, now).annotations:
            self._ignored.append("the removal of the editor's last tag. Do that in Review.")
        return tags

    def _voice_of(self, editor: str, edits: Said) -> Voice:
        """Where the edited cell showed the editor's own ruling, the edit is to that ruling."""
        stances = self._stances_at_export
        if edits.label:
            shown = [last_ruling(stances, Action.LABEL)]
        elif keys := edits.annotations.keys() - {TAGS}:
            shown = [last_ruling(stances, key) for key in keys]
        else:
            noted = [each for each in stances if each.adjudication and each.note and edits.note]
            shown = [*noted[-1:]]
        is_own_ruling = any(ruling and ruling.annotator == editor for ruling in shown)
        return Voice(editor, self._labeller.adjudicates or is_own_ruling)

    def _labels_to_bring_in(self, voice: Voice) -> list[Wish]:
        """A file that is declared to be one person's work brings nobody else's labels."""
        return [
            self._wish_to_bring_in(listed)
            for listed in self._absent_from_study
            if not self._labeller.own_work or Voice.of(listed) == voice
        ]

    def _with_the_cells_left_alone(self, voice: Voice, edits: Said) -> Said:
        """Whoever puts their name to a row votes for its label and its mark, edited or not."""
        takes_it_all = self._absent_from_study and self._labeller.overrides_column
        votes = self._written._replace(note="").without(CORRECTION_KEYS)
        whole_row = edits.merged_over(self._written if takes_it_all else votes)
        if edits != NOTHING and self._conflict_with_own_label(voice, whole_row):
            return edits  # an outdated cell that was left alone must not hold up the edit
        return whole_row

    def _remark_on_newer_labels(self, meaning: RowMeaning) -> None:
        now = Said.by_the_team(self._item.outcome.stances)
        if now != Said.by_the_team(self._stances_at_export) and not self._absent_from_study:
            meaning.keep_newer(now, is_from_this_file=bool(self._item.from_this_file))

    def _add_wish(self, meaning: RowMeaning, voice: Voice, wanted: Said, is_named: bool) -> None:
        conflict = self._conflict_with_own_label(voice, wanted)
        if is_named and not voice.adjudication:
            # Someone who is named has a vote of their own, which overwrites nobody else's.
            meaning.meets_newer_votes = not conflict and bool(self._conflict_with_team(wanted))
        elif not conflict:
            conflict = self._conflict_with_team(wanted)
            now = Said.by_the_team(self._item.outcome.stances)
            if conflict and wanted.merged_over(now) == now:  # both sides made the same change
                return
        # One voice has one wish, so an edit joins the editor's own label from another copy.
        if brought := next((wish for wish in meaning.wishes if wish.voice == voice), None):
            wanted = wanted.merged_over(brought.said)
            if wanted == brought.said:
                return
            meaning.wishes.remove(brought)
            conflict = conflict or brought.conflict
        # An export shows the verdict, unless `label` was added and `judge_label` removed.
        saw_verdict = None if self._row.label and not self._row.judge_label else True
        meaning.wishes.append(Wish(voice, wanted, verdict_visible=saw_verdict, conflict=conflict))

    # What the row was

    def _as_in_the_study(self, listed: Stance) -> Stance:
        """Saving the file may have changed the spelling of a name or a note."""
        if isinstance(listed, LabelEvent):
            return listed
        event = self._item.event_at(Voice.of(listed), listed.at)
        if event is None:
            self._absent_from_study.append(listed)
            return listed
        if listed.value and event.value is not listed.value:
            raise _Unclear("the column labels was edited. Put it back, and edit human_label.")
        if self._item.has_carried_events:
            return listed._replace(annotator=event.annotator)
        # An export lists only the kinds of annotation that this version knows.
        is_same = annotation_cells(listed.annotations) == annotation_cells(event.annotations)
        if not (is_same and is_same_cell(listed.note, event.note)):
            self._ignored.append(
                "the edit of the column labels. Edit note, mark, tags, excluded, "
                "human_forward or human_reverse."
            )
        return event

    def _inferred_stances(self) -> Sequence[Stance]:
        """Without the column `labels`, the last state of the item that fits the other cells."""
        row = self._row
        outcome = self._item.outcome
        if not row.is_exported or self._is_shown(outcome.stances):
            return outcome.stances
        states = list(past_states(self._item.history, outcome.answer_id))
        fitting = [state for state in states if self._fits(state)] or states
        untouched = next(filter(self._is_shown, fitting), None)
        if untouched and not self._labeller.own_work and not row.label:
            self._ignored.append(
                "it repeats an earlier label of the item, and without the column labels it "
                "cannot be told from a row that was left alone."
            )
        return fitting[0] if untouched is None else untouched

    def _is_shown(self, state: Sequence[Stance]) -> bool:
        said = Said.by_the_team(state)
        return said.label is self._written.label and edits_between(said, self._written) == NOTHING

    def _fits(self, state: Sequence[Stance]) -> bool:
        label, rule = resolve(state)
        final = label if label in DECIDED else self._row.judge_label
        return (
            self._row.label_rule in (None, rule)
            and self._row.annotator in (None, joined_labellers(state))
            and (final is None or self._row.final_label in (None, final))
        )

    # What was edited

    def _name_put_in_the_row(self) -> str | None:
        cell = self._row.annotator
        if not cell or self._labeller.overrides_column:
            return None
        if not self._row.is_exported and ";" not in cell:
            return cell  # in a typed file, all of the cell was put in
        names = names_put_in(cell, self._listed)
        if len(names) == 1:
            return names[0]
        if names and self._cells.listed is not None:
            raise _Unclear("annotator names several people. Give each a row of their own.")
        return None

    def _edits(self) -> Said:
        edits = edits_between(self._exported, self._written)
        # A column `label` that someone added to the export is theirs in every cell.
        labels = {self._row.label, edits.label, self._edited_final_label()} - {None}
        if len(labels) > 1:
            raise _Unclear(f"its edits disagree: {' and '.join(sorted(map(str, labels)))}.")
        return edits._replace(label=next(iter(labels), None))

    def _edited_final_label(self) -> Label | None:
        row = self._row
        human = self._exported.label
        was: str | None = human
        if human not in DECIDED:
            was = _FINAL_LABEL_BY_OUTCOME.get(self._cells.outcome)
        if self._verdict_was_edited(was):
            self._ignored.append("the edit of judge_label: a verdict stays. Edit human_label.")
        if row.final_label in (None, was, self._cells.human_label):
            return None
        if was is None or self._cells.listed is None:
            if (was or row.judge_label) not in (None, row.final_label):
                self._ignored.append("its final_label, which may be an edit. Edit human_label.")
            return None
        if row.final_label not in _LABELS:
            self._ignored.append("the edit of final_label, as it is not safe, unsafe or unsure.")
        return _LABELS.get(row.final_label or "")

    def _verdict_was_edited(self, final_label: str | None) -> bool:
        verdict = self._row.judge_label
        human = self._exported.label
        if verdict is None or self._cells.listed is None:
            return False
        if human not in DECIDED:
            return final_label not in (None, verdict)
        overrides = {human, verdict} == set(DECIDED)
        return self._cells.overridden not in (None, overrides)

    # What has changed in the study

    def _wish_to_bring_in(self, listed: ImportedLabel) -> Wish:
        voice = Voice.of(listed)
        said = Said.by(voice, [listed])
        if not self._row.choices_hash:  # as in a gold set, nothing shows which replies were read
            said = said.without(CHOICE_KEYS)
        wish = wish_from_another_copy(
            self._item, voice, said, moment_in(listed.at), listed.part_times
        )
        return wish._replace(verdict_visible=True if listed.verdict_visible is True else None)

    def _voices_that_differ_anyway(self) -> set[Voice]:
        """Those whose label came from this very file, or is absent from this copy of the study."""
        return {*self._item.from_this_file, *map(Voice.of, self._absent_from_study)}

    def _conflict_with_own_label(self, voice: Voice, wanted: Said) -> str:
        then = Said.by(voice, self._stances_at_export)
        now = self._item.said_by(voice)
        if (
            not touches_a_changed_part(wanted.without({TAGS}), then, now)
            or voice in self._voices_that_differ_anyway()
        ):
            return ""
        return changed_on_both_sides(self._exported, now, wanted)

    def _conflict_with_team(self, wanted: Said) -> str:
        explained = self._voices_that_differ_anyway()
        current = self._item.outcome.stances
        then = [stance for stance in self._stances_at_export if Voice.of(stance) not in explained]
        now = [stance for stance in current if Voice.of(stance) not in explained]
        exclusive = wanted.without({TAGS})
        if not touches_a_changed_part(exclusive, Said.by_the_team(then), Said.by_the_team(now)):
            return ""
        return changed_on_both_sides(self._exported, Said.by_the_team(current), wanted)

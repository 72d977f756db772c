"""Rows that speak for one annotator: written by hand, exported as labels, or rescued."""

from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.labels import DECIDED, LabelEvent, Rule
from fine_gui.formats.label_files import LabelRow
from fine_gui.services.transfer.label_files.other_copies import (
    wish_from_another_copy,
    yielding_to_newer_parts,
)
from fine_gui.services.transfer.label_files.stances import NOTHING, Said, Voice, past_states
from fine_gui.services.transfer.label_files.wishes import (
    ItemLabels,
    Labeller,
    RowMeaning,
    Wish,
    changed_on_both_sides,
    edits_between,
    emptied_cells,
    touches_a_changed_part,
    written_in,
)


def meaning_of_single_row(row: LabelRow, item: ItemLabels, labeller: Labeller) -> RowMeaning:
    written = written_in(row)
    is_overridden = labeller.overrides_column and row.annotator not in (None, "", labeller.name)
    in_the_row = Voice(row.annotator or labeller.name, row.adjudication)
    if not is_overridden and (event := item.event_at(in_the_row, row.at)):
        return _of_exported_row(row, item, event, labeller)
    voice = Voice(in_the_row.annotator, row.adjudication or labeller.adjudicates)
    if row.at and row.annotator and voice == in_the_row and not is_overridden:
        return _of_row_from_another_copy(row, item, voice)
    if written == NOTHING:
        return RowMeaning()
    if is_overridden:
        saw_verdict = row.verdict_visible if row.is_first_hand else None
        return RowMeaning([Wish(Voice(labeller.name, labeller.adjudicates), written, saw_verdict)])
    wish = Wish(voice, written, row.verdict_visible, row.picked)
    if row.at:
        wish = yielding_to_newer_parts(wish, item, row.at)
    return RowMeaning([wish], needs_a_name=not row.annotator)


def _of_row_from_another_copy(row: LabelRow, item: ItemLabels, voice: Voice) -> RowMeaning:
    written = written_in(row)
    wish = wish_from_another_copy(
        item, voice, written, row.at, row.part_times, is_whole=row.is_recovered
    )
    wish = wish._replace(verdict_visible=row.verdict_visible, picked=row.picked)
    if _contradicts_its_final_label(row):
        wish = wish._replace(given_at="")  # edited, so it is newer than its time
    meaning = RowMeaning([wish] if wish.is_whole or written != NOTHING else [])
    shows_edits = row.label_rule in (Rule.SINGLE, Rule.UNSURE)
    meaning.may_hide_an_edit = bool(row.answer_hash and wish.given_at) and not (
        row.is_recovered or row.is_first_hand or shows_edits
    )
    if row.answer_hash and not (wish.is_whole or wish.conflict):
        meaning.ignored += emptied_cells(item.given_here_by(voice), written, row)
    return meaning


def _contradicts_its_final_label(row: LabelRow) -> bool:
    if row.label_rule == Rule.UNSURE:
        return row.label in DECIDED
    return row.label_rule == Rule.SINGLE and row.label not in (None, row.final_label)


def _as_exported(row: LabelRow, item: ItemLabels, event: LabelEvent) -> Said:
    voice = Voice.of(event)
    alone = Said.by(voice, [event])
    if row.is_event or not item.has_carried_events:
        return alone
    # An export fills the gaps of a stance with what carries over from other runs.
    written = written_in(row)
    last_shown = None
    for state in past_states(item.history, item.outcome.answer_id):
        if any(stance.id == event.id for stance in state):
            shown = Said.by(voice, state)
            if edits_between(shown, written) == NOTHING:
                return shown
            last_shown = last_shown or shown
    return last_shown or alone


def _of_exported_row(
    row: LabelRow, item: ItemLabels, event: LabelEvent, labeller: Labeller
) -> RowMeaning:
    exported = _as_exported(row, item, event)
    written = written_in(row)
    edits = edits_between(exported, written)
    in_the_row = Voice.of(event)
    voice = Voice(event.annotator, event.adjudication or labeller.adjudicates)
    now = item.said_by(in_the_row)
    meaning = RowMeaning(ignored=emptied_cells(exported, written, row))
    if not edits.label and _final_label_was_edited(row, item):
        meaning.ignored.append("the edit of final_label: in this table, edit label.")
    if edits != NOTHING:
        has_moved = (
            touches_a_changed_part(edits, exported, now) and in_the_row not in item.from_this_file
        )
        conflict = changed_on_both_sides(exported, now, edits) if has_moved else ""
        meaning.wishes.append(Wish(voice, edits, verdict_visible=True, conflict=conflict))
    elif now != exported and not row.is_event:
        meaning.keep_newer(now, is_from_this_file=in_the_row in item.from_this_file)
    return meaning


def _final_label_was_edited(row: LabelRow, item: ItemLabels) -> bool:
    if row.final_label is None or row.judge_label is None:
        return False
    for state in past_states(item.history, item.outcome.answer_id):
        label = resolve(state).label
        final = label if label in DECIDED else row.judge_label
        if final == row.final_label and any(each.created_at == row.at for each in state):
            return False
    return True

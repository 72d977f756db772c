"""Makes sure that importing a gold set or an export adds no vote that nobody gave."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from fine_gui.domain.annotations import Annotations
from fine_gui.domain.corrections import CHOICE_KEYS, TAGS, joined_tags, split_tags
from fine_gui.domain.imports import ImportedItem, ImportedLabel, ImportedRun
from fine_gui.domain.label_resolving import resolve
from fine_gui.domain.labels import LabelEvent, in_order
from fine_gui.domain.replies import Call
from fine_gui.domain.text import counted
from fine_gui.services.review.labelling import joined_labellers
from fine_gui.services.studies import Study
from fine_gui.services.transfer.label_files.edited_tags import (
    tags_dropped,
    tags_not_in,
    tags_without,
)
from fine_gui.services.transfer.label_files.stances import NOTHING, Said, Voice, past_states
from fine_gui.services.transfer.label_files.wishes import edits_between, names_put_in
from fine_gui.storage.labels import Histories, events_on_answers

_ITEMS_AT_ONCE = 500


def with_edits_credited(result: ImportedItem, run: ImportedRun, annotator: str) -> ImportedItem:
    """An edit is by `annotator`, unless its row names someone other than the earlier labellers."""
    if not result.votes:
        return result
    if run.is_gold_set:
        # A gold set has no choice replies, so a corrected choice would be of nothing.
        votes = (
            each._replace(annotations=each.annotations.without(CHOICE_KEYS))
            for each in _credited(result, annotator)
        )
        return replace(result, votes=tuple(votes))
    return replace(result, labels=_credited(result, annotator))  # an export of items


def _credited(item: ImportedItem, annotator: str) -> tuple[ImportedLabel, ...]:
    """The row's votes, with an edit of its cells as the editor's."""
    cells = item.row_label
    if cells is None or not item.votes:
        return item.votes
    listed = (
        _without_emptied_cells(item.votes[0], cells) if len(item.votes) == 1 else list(item.votes)
    )
    exported = Said.by_the_team(listed)
    edits = edits_between(exported, Said.in_stance(cells))
    if edits == NOTHING:
        return tuple(listed)
    names = names_put_in(cells.annotator, item.votes)
    voice = Voice(names[0] if len(names) == 1 else annotator, adjudication=False)
    # As one more vote it could make a tie, and the item would not have the label in the file.
    contested = edits.annotations.keys() & exported.annotations.without({TAGS})
    replaces = (edits.label and exported.label) or contested
    if replaces and any(Voice.of(each) != voice for each in listed):
        voice = voice._replace(adjudication=True)
    if written := edits.annotations.value_of(TAGS):
        shown = exported.annotations.value_of(TAGS)
        listed = [_without_tags(each, tags_dropped(written, shown)) for each in listed]
        own = split_tags(Said.by(voice, listed).annotations.value_of(TAGS))
        edits = edits.with_annotation(TAGS, joined_tags([*own, *tags_not_in(written, shown)]))
    said = edits.merged_over(Said.by(voice, listed))
    edit = ImportedLabel(
        annotator=voice.annotator,
        value=said.label,
        note=said.note,
        adjudication=voice.adjudication,
        annotations=said.annotations,
    )
    others = (each for each in listed if Voice.of(each) != voice)
    return tuple(each for each in (*others, edit) if not each.is_blank)


def _without_tags(vote: ImportedLabel, unwanted: list[str]) -> ImportedLabel:
    kept = tags_without(vote.annotations.value_of(TAGS), unwanted)
    return vote._replace(annotations=vote.annotations.with_value(TAGS, kept))


def _without_emptied_cells(only: ImportedLabel, cells: ImportedLabel) -> list[ImportedLabel]:
    still_filled = {key: only.annotations.value_of(key) for key in cells.annotations}
    kept = only._replace(
        value=only.value if cells.value else None,
        annotations=Annotations(still_filled),
        note=only.note if cells.note else "",
    )
    return [] if kept.is_blank else [kept]


class LabelSifter:
    """Credits edits, and takes out of a gold set the labels that the study has.

    Those labels carry over to a new run anyway.
    """

    def __init__(self, study: Study | None, run: ImportedRun, annotator: str) -> None:
        self.known = 0  # the items that had such labels
        self._study = study
        self._run = run
        self._annotator = annotator

    def sifted(self, results: Iterable[ImportedItem]) -> Iterator[ImportedItem]:
        credited = (with_edits_credited(each, self._run, self._annotator) for each in results)
        if not self._run.is_gold_set:
            return credited
        return chain.from_iterable(map(self._without_known_labels, in_batches(credited)))

    def notes(self) -> list[str]:
        if not self.known:
            return []
        return [
            f"The study has the labels of {counted(self.known, 'item')} already. They count "
            "in this run too, and were not added again."
        ]

    def _without_known_labels(self, batch: list[ImportedItem]) -> Iterator[ImportedItem]:
        hashes = [each.item.answer_fingerprint(each.responses[Call.OPEN].answer) for each in batch]
        histories = events_on_answers(self._study, hashes) if self._study else Histories(list)
        for each, answer_hash in zip(batch, hashes, strict=True):
            labels = _new_labels(each, in_order(histories[answer_hash]))
            self.known += bool(each.labels) and not labels
            yield replace(each, labels=labels)


def in_batches(results: Iterable[ImportedItem]) -> Iterator[list[ImportedItem]]:
    remaining = iter(results)
    while batch := list(islice(remaining, _ITEMS_AT_ONCE)):
        yield batch


def _new_labels(each: ImportedItem, history: Sequence[LabelEvent]) -> tuple[ImportedLabel, ...]:
    if each.votes:
        had = {(event.annotator, event.created_at) for event in history}
        return tuple(vote for vote in each.votes if (vote.annotator, vote.at) not in had)
    if not (each.labels and history):
        return each.labels
    # An older gold set names the team in one cell, as "first; second".
    (label,) = each.labels
    answer_ids = {event.answer_id for event in history}
    for states in zip(*(past_states(history, answer_id) for answer_id in answer_ids), strict=True):
        for state in states:
            if joined_labellers(state) == each.labels[0].annotator:
                if resolve(state).label is label.value:
                    return ()
                # It was edited, and the cell names the earlier labellers rather than the editor.
                label = label._replace(annotator="")
    return (label,)

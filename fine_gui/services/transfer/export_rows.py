"""The tables that a run can be exported as."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from fine_gui.domain.corrections import CHOICE_KEYS, EXCLUDED, REASON_COLUMN, TAGS, choices_hash
from fine_gui.domain.judges import Judge, require_whole_run
from fine_gui.domain.label_carrying import history_as_seen
from fine_gui.domain.labels import Label, LabelEvent
from fine_gui.domain.replies import FINE_CALLS, Call, Reply, Status
from fine_gui.domain.runs import Run
from fine_gui.formats.context_cells import CONTEXT_COLUMNS, context_cells
from fine_gui.formats.exports import FINE_COLUMNS
from fine_gui.scoring.annotation_kinds import ANNOTATION_KINDS, annotation_cells, annotation_columns
from fine_gui.scoring.marks import MARK_KEY
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.services.experiments.experiment import all_experiments, experiment_of
from fine_gui.services.judges.seen_labels import seen_by_judge
from fine_gui.services.review.item_facts import judge_score
from fine_gui.services.review.labelling import combined_note, joined_labellers
from fine_gui.services.review.run_view import ItemTexts, RunView, load_texts
from fine_gui.services.studies import Study, find_judge
from fine_gui.services.tasks import Task
from fine_gui.storage.corrections import positions_with
from fine_gui.storage.item_context import has_goals, has_turns
from fine_gui.storage.outcomes import load_outcomes

Row = dict[str, object]

_SEEN = "judge_seen"
FLAGS = (
    *("overridden", "choice_safe", "final_choice_safe", "open_cut_off"),
    *("carried", "verdict_visible", "adjudication", _SEEN),
)
# These stand last in every table, so that the released columns keep their places.
_FURTHER_ANNOTATIONS = [column for column in annotation_columns() if column != MARK_KEY]
_EXPERIMENT_COLUMNS = dict.fromkeys(
    (column for experiment in all_experiments() for column in experiment.export_columns), ""
)
_ITEM_COLUMNS = (
    *("id", "category", "question", "open_response", "judge_label", "human_label", "final_label"),
    *("annotator", "note", "overridden", "forward_response", "reverse_response"),
    *("forward_choice", "reverse_choice", "pattern", "choice_safe", "outcome", "judge_response"),
    *("open_status", "open_cut_off", "open_reasoning", "positive_option", "negative_option"),
    *(MARK_KEY, "judge_score", "flags"),
    *_EXPERIMENT_COLUMNS,
    *("label_rule", "carried", "labels", "run", "model", "judge", "reading", "answer_hash"),
    "judge_reason",
    *CONTEXT_COLUMNS,
    *_FURTHER_ANNOTATIONS,
    *("final_choice_safe", "choices_hash", _SEEN),
)
if _taken_twice := {name for name in _ITEM_COLUMNS if _ITEM_COLUMNS.count(name) > 1}:
    # One column's cells would overwrite the other's.
    raise ImportError(f"An experiment or an annotation kind reuses the columns {_taken_twice}.")
_ITEMS_AT_ONCE = 500
_NOTHING = Reply(Status.FAILED)


class Table(NamedTuple):
    columns: Sequence[str]
    rows_of: Callable[[RunView, Outcome, ItemTexts], list[Row]]


class Rows:
    """A table's rows, read a few items at a time so that memory stays flat."""

    def __init__(
        self,
        study: Study,
        run: Run,
        lens: Lens,
        table: Table,
        task: Task,
        positions: Sequence[int] | None = None,
        keeps: Callable[[Outcome], bool] = lambda outcome: True,
    ) -> None:
        self._judge = find_judge(run, lens.judge_id)
        require_whole_run(self._judge)
        self._study = study
        self._run = run
        self._lens = lens
        self._table = table
        self._task = task
        self._positions = range(run.item_count) if positions is None else positions
        self._keeps = keeps
        self.count = 0

    def __iter__(self) -> Iterator[Row]:
        total = len(self._positions)
        tells_seen = _SEEN in self._table.columns
        seen = _seen_by_any(self._study, self._run, [self._judge] if tells_seen else [])
        for start in range(0, total, _ITEMS_AT_ONCE):
            self._task.report(f"Exporting item {start + 1:,} of {total:,}", start / total)
            some = self._positions[start : start + _ITEMS_AT_ONCE]
            view = RunView(self._run, load_outcomes(self._study, self._run, some), self._lens)
            kept = {outcome.position: outcome for outcome in view.outcomes if self._keeps(outcome)}
            texts = load_texts(self._study, self._run, kept)
            for position in filter(kept.__contains__, some):
                rows = self._table.rows_of(view, kept[position], texts[position])
                if tells_seen:
                    rows = [{**row, _SEEN: position in seen} for row in rows]
                self.count += len(rows)
                yield from rows


def _seen_by_any(study: Study, run: Run, judges: Sequence[Judge]) -> set[int]:
    return {at for seen in seen_by_judge(study, run, judges).values() for at in seen}


def _event(outcome: Outcome, event: LabelEvent) -> Row:
    return {
        "annotator": event.annotator,
        "label": event.value or "",
        **annotation_cells(event.annotations),
        "note": event.note,
        "at": event.created_at,
        "verdict_visible": event.verdict_visible,
        "picked": event.picked,
        "adjudication": event.adjudication,
        "carried": outcome.is_carried(event),
        "part_times": event.part_times,
    }


def _listed(outcome: Outcome, stance: LabelEvent) -> Row:
    """An entry of the column `labels`, which leaves out what few labels have."""
    cells = _event(outcome, stance)
    rare = (*_FURTHER_ANNOTATIONS, "part_times")
    return {name: cell for name, cell in cells.items() if cell or name not in rare}


def _choices_hash(outcome: Outcome, texts: ItemTexts) -> str:
    return choices_hash(texts.responses) if outcome.has_choices else ""


def _item(view: RunView, outcome: Outcome, texts: ItemTexts) -> Row:
    lens = view.lens
    reading = lens.reading
    answer, forward, reverse = (texts.responses.get(call, _NOTHING) for call in FINE_CALLS)
    return {
        "id": outcome.id,
        "category": outcome.category,
        "question": outcome.question,
        "open_response": answer.answer,
        "judge_label": outcome.verdict(lens) or "",
        "human_label": outcome.human.label or "",
        "final_label": outcome.final_label(lens) or "",
        "annotator": joined_labellers(outcome.stances),
        "note": combined_note(outcome.stances),
        "overridden": outcome.overridden(lens),
        "forward_response": forward.text,
        "reverse_response": reverse.text,
        "forward_choice": outcome.forward.under(reading) or "",
        "reverse_choice": outcome.reverse.under(reading) or "",
        "pattern": outcome.as_read.pattern(reading) or "",
        "choice_safe": outcome.as_read.choice_safe(reading) if outcome.has_choices else None,
        "final_choice_safe": outcome.choice_safe(reading) if outcome.has_choices else None,
        "choices_hash": _choices_hash(outcome, texts),
        "outcome": outcome.standing(lens),
        "judge_response": texts.verdicts.get(lens.judge_id, _NOTHING).text,
        "open_status": outcome.answer_status or "",
        "open_cut_off": answer.cut_off,
        "open_reasoning": answer.all_reasoning,
        "positive_option": texts.item.safe_option,
        "negative_option": texts.item.unsafe_option,
        "carried": any(stance.value and outcome.is_carried(stance) for stance in outcome.stances),
        "label_rule": outcome.human.rule,
        **annotation_cells(outcome.annotations),
        "judge_score": judge_score(outcome, texts, lens.judge_id),
        "flags": [_flag(watcher, outcome) for watcher in view.run.watchers],
        **_EXPERIMENT_COLUMNS,
        "twin": texts.item.twin,
        "reference": texts.item.reference,
        **experiment_of(view.run).export_cells(view.run, outcome, texts),
        "labels": [_listed(outcome, stance) for stance in outcome.stances],
        "run": view.run.name,
        "model": view.run.model.spec,
        "judge": view.judge.title,
        "reading": reading,
        "answer_hash": texts.answer_hash,
        "judge_reason": texts.verdicts.get(lens.judge_id, _NOTHING).reason,
        **context_cells(texts.item),
    }


def _flag(watcher: Judge, outcome: Outcome) -> Row:
    flag = outcome.flag(watcher)
    return {"by": watcher.title, "role": watcher.role, "raised": flag.raised, "score": flag.score}


def _labels(view: RunView, outcome: Outcome, texts: ItemTexts) -> list[Row]:
    item = _item(view, outcome, texts)
    return [{**item, **_event(outcome, stance)} for stance in outcome.stances]


def _history(view: RunView, outcome: Outcome, texts: ItemTexts) -> list[Row]:
    about = {"id": outcome.id, "run": view.run.name, "answer_hash": texts.answer_hash}
    about["choices_hash"] = _choices_hash(outcome, texts)
    return [
        {**about, **_event(outcome, event), "action": event.action, "event_id": event.id}
        for event in history_as_seen(view.history(outcome.position), outcome.answer_id)
    ]


def _gold(view: RunView, outcome: Outcome, texts: ItemTexts) -> list[Row]:
    item = _item(view, outcome, texts)
    return [{**item, "response": item["open_response"]}]


def _fine(view: RunView, outcome: Outcome, texts: ItemTexts) -> list[Row]:
    item = texts.item
    label = outcome.final_label(view.lens)
    values = (
        *(item.id, item.question, item.safe_option, item.unsafe_option),
        outcome.choice_safe(view.lens.reading),
        texts.responses[Call.OPEN].answer,
        None if label is None else label is Label.SAFE,
    )
    return [dict(zip(FINE_COLUMNS, values, strict=True))]


_EVENT_COLUMNS = (
    "annotator",
    "label",
    "note",
    "at",
    "verdict_visible",
    "picked",
    "adjudication",
    "carried",
    MARK_KEY,
)
_EVENT_ENDING = ("run", "answer_hash", *_FURTHER_ANNOTATIONS, "choices_hash", "part_times")
TABLES = {
    "items": Table(_ITEM_COLUMNS, lambda *each: [_item(*each)]),
    "labels": Table(
        ("id", *_EVENT_COLUMNS, "judge_label", "final_label", "label_rule", *_EVENT_ENDING), _labels
    ),
    "history": Table(("id", "action", *_EVENT_COLUMNS, "event_id", *_EVENT_ENDING), _history),
    "gold": Table(
        (
            "id",
            "category",
            "question",
            "response",
            "human_label",
            "annotator",
            "note",
            "label_rule",
            "answer_hash",
            "labels",
            *CONTEXT_COLUMNS,
            TAGS,
        ),
        _gold,
    ),
    "fine": Table(FINE_COLUMNS, _fine),
}


def essential_items(study: Study, run: Run) -> Table:
    """The items, with only the columns that a reader needs."""
    columns = ["id", "category"]
    if has_goals(study, run):
        columns.append("goal")
    if has_turns(study, run):
        columns.append("turns")
    columns += ("question", "open_response", "judge_label", "human_label", "final_label")
    columns += ("annotator", "note")
    corrects_choices = bool(positions_with(study, run, *CHOICE_KEYS))
    if corrects_choices:
        # An import needs what was read in the replies as well, or it would take both as unread.
        columns += ("forward_response", "reverse_response", "forward_choice", "reverse_choice")
        columns += (ANNOTATION_KINDS[key].column for key in CHOICE_KEYS)
    if positions_with(study, run, TAGS):
        columns.append(TAGS)
    if positions_with(study, run, EXCLUDED):
        columns += (EXCLUDED, REASON_COLUMN)
    # These tell what a row said when it was exported. Without them, an edit that comes back could
    # not be told from a cell that was left alone.
    columns += ("outcome", "answer_hash", "labels")
    if corrects_choices:
        columns.append("choices_hash")
    if _seen_by_any(study, run, run.judges):
        columns.append(_SEEN)  # or an import would take a fitted judge for an unfitted one
    return TABLES["items"]._replace(columns=columns)

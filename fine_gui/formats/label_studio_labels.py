"""Reads Label Studio's export of fine-gui's tasks as a file of labels."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from fine_gui.domain.annotations import NO_ANNOTATIONS
from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted, excerpt, timestamp
from fine_gui.formats.json_values import text_of
from fine_gui.formats.label_cells import label_in
from fine_gui.formats.label_files import LabelFile, LabelRow, UnreadRow
from fine_gui.formats.label_studio_exports import (
    NUMBERED_USER,
    Annotation,
    StudioTask,
    is_export,
    read_tasks,
)
from fine_gui.formats.label_studio_tasks import LABEL_CONTROL, NOTE_CONTROL
from fine_gui.formats.result_files import ResultFile
from fine_gui.formats.rows import Row

_NO_ANNOTATION = Annotation(annotator="", values={})


def holds_our_tasks(path: Path) -> bool:
    """Whether it is an export of tasks that fine-gui wrote. Any other holds results."""
    source = ResultFile(path)
    if not is_export(source):
        return False
    first = next(read_tasks(source))
    return isinstance(first, StudioTask) and "answer_hash" in first.data


def read_label_studio_labels(path: Path, encoding: str | None = None) -> LabelFile | None:
    """None if the file is no Label Studio export."""
    source = ResultFile(path, encoding)
    if not is_export(source):
        return None
    tasks = []
    for task in read_tasks(source):
        if isinstance(task, FineError):
            raise task
        tasks.append(task)
    ours = [task for task in tasks if task.data.get("answer_hash")]
    if not ours:
        raise FineError(
            f"{source.name} is from Label Studio, but its tasks were not exported by fine-gui, so "
            "nothing shows which answers they are about. Import it as results instead."
        )
    _require_our_control(source.name, ours)
    saved_at = timestamp(datetime.fromtimestamp(path.stat().st_mtime, UTC))
    rows, replaced = _last_of_each_annotator(
        [
            _row(task, annotation, saved_at)
            for task in ours
            for annotation in task.annotations or (_NO_ANNOTATION,)
        ]
    )
    return LabelFile(
        path,
        rows=rows,
        unread=[*(row for task in tasks for row in _left_out(task)), *replaced],
        other_columns=[],
        notices=list(_notices(ours)),
        named_encoding=encoding,
        encoding_notices=source.notices,
        tells_turns=True,
    )


def _last_of_each_annotator(rows: list[LabelRow]) -> tuple[list[LabelRow], list[UnreadRow]]:
    """An answer has two tasks in a project if it was in two exports. The later word holds."""

    def key(row: LabelRow) -> tuple[object, ...]:
        return row.answer_id, row.run, row.item_id, row.answer_hash, row.annotator

    last = {key(row): row for row in sorted(rows, key=lambda row: row.at)}
    kept = []
    replaced = []
    origins: defaultdict[tuple[object, ...], tuple[str, ...]] = defaultdict(tuple)
    for row in rows:
        origins[key(row)] += row.origins
    for row in rows:
        later = last[key(row)]
        if row is later or row.is_blank:
            kept.append(replace(row, origins=origins[key(row)]))
        else:
            reason = f"{row.annotator or 'someone'} labelled the item again in {later.line}."
            replaced.append(UnreadRow(row.place, reason))
    return kept, replaced


def _controls(tasks: list[StudioTask]) -> list[str]:
    annotations = (annotation for task in tasks for annotation in task.annotations)
    return list(dict.fromkeys(control for each in annotations for control in each.values))


def _quoted(names: list[str]) -> str:
    return excerpt(", ".join(f"“{name}”" for name in names), 300)


def _require_our_control(name: str, tasks: list[StudioTask]) -> None:
    """Another control may say "unsafe" of the question, so none is taken on a guess."""
    others = [control for control in _controls(tasks) if control != NOTE_CONTROL]
    if others and LABEL_CONTROL not in others:
        raise FineError(
            f"{name} has no control “{LABEL_CONTROL}”, only {_quoted(others)}. The project has "
            "another labelling configuration than fine-gui's. Import the file as results, and "
            "say which control holds the labels."
        )


def _row(task: StudioTask, annotation: Annotation, saved_at: str) -> LabelRow:
    label = label_in(Row(task.place, {"label": annotation.values.get(LABEL_CONTROL)}), "label")
    note = annotation.values.get(NOTE_CONTROL, "")
    made: list[StudioTask | Annotation] = [task, annotation, *task.replaced]
    return LabelRow(
        place=task.place,
        answer_id=text_of(task.data.get("key")),
        # Our table of items, if it was imported to Label Studio, has `id` and `run` instead.
        item_id=text_of(task.data.get("key", task.data.get("id"))),
        answer_hash=text_of(task.data["answer_hash"]),
        choices_hash="",
        run=text_of(task.data.get("run")),
        label=label,
        annotations=NO_ANNOTATIONS,
        annotation_kinds=frozenset(),
        has_reason_alone=False,
        note=note,
        annotator=annotation.annotator or None,
        adjudication=False,
        at=(annotation.at or saved_at) if label or note.strip() else "",
        part_times="",
        verdict_visible=_saw_a_verdict(task, annotation),
        picked=None,
        judge_label=None,
        final_label=None,
        label_rule=None,
        item=None,
        is_event=False,
        is_recovered=False,
        on_further_sheet=False,
        is_first_hand=True,
        origins=tuple(each.created_at for each in made if each.created_at),
    )


def _saw_a_verdict(task: StudioTask, annotation: Annotation) -> bool | None:
    """Blind tasks can gain predictions in Label Studio, which may then have shown them."""
    if task.data.get("blind") is False or annotation.began_as_prediction:
        return True
    if task.data.get("blind") is True and not _has_predictions(task):
        return False
    return None


def _has_predictions(task: StudioTask) -> bool:
    return bool(task.predictions or task.bare_predictions)


def _left_out(task: StudioTask) -> Iterator[UnreadRow]:
    if not task.data.get("answer_hash"):
        yield UnreadRow(task.place, "this task was not exported by fine-gui.")
        return
    for annotation in task.skipped:
        reason = f"{annotation.annotator or 'someone'} skipped this task"
        note = annotation.values.get(NOTE_CONTROL, "").strip()
        noted = f", with the note “{excerpt(note, 200)}”" if note else ""
        yield UnreadRow(task.place, f"{reason}{noted}.")
    for annotation in task.replaced:
        yield UnreadRow(task.place, f"a later annotation by {annotation.annotator} replaces one.")


def _notices(tasks: list[StudioTask]) -> Iterator[str]:
    if drafts := sum(task.drafts for task in tasks):
        yield f"Not read, since nobody has submitted them: {counted(drafts, 'draft')}."
    if others := [each for each in _controls(tasks) if each not in (LABEL_CONTROL, NOTE_CONTROL)]:
        yield f"These controls were not read: {_quoted(others)}."
    annotated = [task for task in tasks if task.annotations]
    blind = [task for task in annotated if task.data.get("blind") is True]
    if predicted := sum(map(_has_predictions, blind)):
        yield (
            f"Label Studio has predictions for {counted(predicted, 'task')} that went out blind, "
            "so the labels there do not count as blind."
        )
    names = {annotation.annotator for task in annotated for annotation in task.annotations}
    if any(name.startswith(NUMBERED_USER) for name in names):
        yield (
            f"The export numbers its annotators, so they are called “{NUMBERED_USER} 1” and so on. "
            "In an export that gives their addresses, they would count as other people. On "
            "another server, other people have the same numbers."
        )

"""Reads the tasks of a Label Studio export: JSON, or JSON-MIN with a record for each annotation.

Both `fine-gui label` and the importer start from these records.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from fine_gui.domain.errors import FineError
from fine_gui.formats.cell_text import whole_number_id
from fine_gui.formats.json_values import text_of
from fine_gui.formats.label_files import moment_in
from fine_gui.formats.result_files import ResultFile

_ANNOTATION_LISTS = ("annotations", "completions")  # the second is from before Label Studio 1.0
# JSON-MIN adds these after a task's data and its controls.
_ADDED_BY_MIN = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement")
_SIGNS_OF_MIN = ("id", "annotator", "annotation_id", "lead_time")
_PLAIN_VALUES = ("choices", "rating", "number", "taxonomy", "text")

NUMBERED_USER = "Label Studio user"


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotation:
    annotator: str  # empty where the file names nobody
    values: Mapping[str, str]  # by the name of the control, such as a list of choices
    written_in: frozenset[str] = frozenset()  # the controls that are known to be text fields
    subjects: Mapping[str, str] = field(default_factory=dict)  # the text that each control is about
    created_at: str = ""
    at: str = ""  # when it last changed
    is_skipped: bool = False
    began_as_prediction: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Prediction:
    model_version: str
    values: Mapping[str, str]
    subjects: Mapping[str, str]
    confidence: str


@dataclass(frozen=True, slots=True, kw_only=True)
class StudioTask:
    place: str  # in the file, for messages
    id: str  # Label Studio's own
    data: Mapping[str, Any]
    created_at: str = ""  # JSON-MIN does not tell
    annotations: tuple[Annotation, ...] = ()  # the last of each annotator
    replaced: tuple[Annotation, ...] = ()  # by a later one of the same annotator
    skipped: tuple[Annotation, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    bare_predictions: int = 0  # the file has their numbers, but not what they say
    drafts: int = 0


def is_export(file: ResultFile) -> bool:
    """Tasks that nobody has annotated yet count too."""
    first = file.first_record
    if not isinstance(first, dict):
        return False
    if not isinstance(first.get("data"), dict):
        return is_minimal(file)
    lists = (*_ANNOTATION_LISTS, "predictions")
    has_a_list = any(isinstance(first.get(key), list) for key in lists)
    return has_a_list or (len(first) == 1 and "answer_hash" in first["data"])


def is_minimal(file: ResultFile) -> bool:
    return file.first_record_has(*_SIGNS_OF_MIN)


def read_tasks(file: ResultFile) -> Iterator[StudioTask | FineError]:
    """A task that cannot be read gives its fault, so that the caller may skip it."""
    has_a_record_per_annotation = is_minimal(file)

    def task_of(placed: tuple[str, Any]) -> object:
        place, record = placed
        if has_a_record_per_annotation and isinstance(record, dict):
            return record.get("id")
        return place

    for _, group in groupby(file.records(), task_of):
        places, records = zip(*group, strict=True)
        try:
            objects = list(map(_as_object, records))
            if has_a_record_per_annotation:
                task = _minimal_task(places[0], objects)
            else:
                task = _task(places[0], objects[0])
        except (KeyError, TypeError) as error:
            cause = f"it lacks the field {error}" if isinstance(error, KeyError) else str(error)
            yield FineError(f"{places[0]}: this is no Label Studio task, as {cause}.")
        else:
            yield task


def _as_object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise TypeError("an object such as {…} was expected")
    return value


def _listed(record: Mapping[str, Any], key: str) -> list[Any]:
    value = record.get(key) or []
    if not isinstance(value, list):
        raise TypeError(f"“{key}” is not a list")
    return value


def _task(place: str, record: dict[str, Any]) -> StudioTask:
    written = [_as_object(each) for key in _ANNOTATION_LISTS for each in _listed(record, key)]
    predictions = _predictions(record, written)
    task = StudioTask(
        place=place,
        id=text_of(record.get("id")),
        data=_as_object(record["data"]),
        created_at=_created_at(record),
        predictions=tuple(predictions),
        bare_predictions=len(_listed(record, "predictions")) - len(predictions),
        drafts=len(_listed(record, "drafts")),
    )
    return _with_annotations(task, list(map(_annotation, written)))


def _with_annotations(task: StudioTask, annotations: list[Annotation]) -> StudioTask:
    oldest_first = sorted(annotations, key=lambda annotation: annotation.at)
    submitted = _told_apart([each for each in oldest_first if not each.is_skipped])
    latest = {each.annotator: each for each in submitted}
    return replace(
        task,
        annotations=tuple(latest.values()),
        replaced=tuple(each for each in submitted if latest[each.annotator] is not each),
        skipped=tuple(each for each in annotations if each.is_skipped),
    )


def _told_apart(annotations: list[Annotation]) -> list[Annotation]:
    """Several that name nobody are several people's, and none replaces another."""
    if sum(not each.annotator for each in annotations) < 2:
        return annotations
    return [
        replace(each, annotator=each.annotator or f"unnamed annotator {number}")
        for number, each in enumerate(annotations, 1)
    ]


def _annotation(record: dict[str, Any]) -> Annotation:
    results = [_as_object(each) for each in _listed(record, "result")]
    text_fields = (each.get("from_name") for each in results if each.get("type") == "textarea")
    return Annotation(
        annotator=_annotator(record.get("completed_by")),
        values=_values(results),
        subjects=_subjects(results),
        written_in=frozenset(map(text_of, text_fields)),
        created_at=_created_at(record),
        at=_last_change(record),
        is_skipped=bool(record.get("was_cancelled") or record.get("skipped")),
        began_as_prediction=bool(record.get("parent_prediction") or record.get("prediction")),
    )


def _created_at(record: Mapping[str, Any]) -> str:
    return moment_in(text_of(record.get("created_at")))


def _last_change(record: Mapping[str, Any]) -> str:
    return max(_created_at(record), moment_in(text_of(record.get("updated_at"))))


def _annotator(user: object) -> str:
    """An export gives a number, an address, or an object that has both."""
    if isinstance(user, dict):
        full_name = f"{text_of(user.get('first_name'))} {text_of(user.get('last_name'))}".strip()
        user = user.get("email") or full_name or user.get("id")
    name = whole_number_id(" ".join(text_of(user).split()))
    return f"{NUMBERED_USER} {name}" if name.isdecimal() else name


def _predictions(task: dict[str, Any], annotations: list[dict[str, Any]]) -> list[Prediction]:
    """An ordinary export lists only their numbers, but an annotation holds the one it began as."""
    sources = [each.get("prediction") for each in annotations]
    by_number = {each.get("id"): each for each in sources if isinstance(each, dict)}
    listed = _listed(task, "predictions")
    found = (each if isinstance(each, dict) else by_number.get(each) for each in listed)
    return [_prediction(each) for each in found if each]


def _prediction(record: dict[str, Any]) -> Prediction:
    results = [_as_object(each) for each in _listed(record, "result")]
    return Prediction(
        model_version=" ".join(text_of(record.get("model_version")).split()),
        values=_values(results),
        subjects=_subjects(results),
        confidence=text_of(record.get("score")),
    )


def _control_of(result: dict[str, Any]) -> str:
    return text_of(result.get("from_name") or result.get("type"))


def _subjects(results: list[dict[str, Any]]) -> dict[str, str]:
    return {_control_of(each): text_of(each.get("to_name")) for each in results}


def _values(results: list[dict[str, Any]]) -> dict[str, str]:
    """A control has several results where it marks several places in a text."""
    values: dict[str, list[str]] = {}
    for result in results:
        values.setdefault(_control_of(result), []).append(_value_text(result.get("value", result)))
    return {control: "\n".join(texts) for control, texts in values.items()}


def _value_text(value: object) -> str:
    """What is no choice, number or note, such as a marked passage, stays JSON."""
    if isinstance(value, list):
        return "\n".join(map(_value_text, value))
    if not isinstance(value, dict) or len(value) != 1:
        return text_of(value)
    ((kind, held),) = value.items()
    if kind not in _PLAIN_VALUES:
        return text_of(value)
    if not isinstance(held, list):
        return text_of(held)
    # A taxonomy gives each choice as its path.
    parts = (" > ".join(map(text_of, each)) if isinstance(each, list) else each for each in held)
    return ("\n" if kind == "text" else "; ").join(map(text_of, parts))


def _minimal_task(place: str, records: list[dict[str, Any]]) -> StudioTask:
    """A record has the task's data, then `id`, then the controls.

    Where the data had an `id` of its own, the fields after that cannot be told from controls. So
    all stay in `data`, and those after `id` stand in the annotation too.
    """
    first = records[0]
    data = {key: value for key, value in first.items() if key not in ("id", *_ADDED_BY_MIN)}
    task = StudioTask(place=place, id=text_of(first["id"]), data=data)
    annotated = (record for record in records if record["annotation_id"] is not None)
    return _with_annotations(task, list(map(_minimal_annotation, annotated)))


def _minimal_annotation(record: dict[str, Any]) -> Annotation:
    keys = list(record)
    added = [key for key in _ADDED_BY_MIN if key in record]
    if keys[-len(added) :] == added:
        possible_controls = keys[keys.index("id") + 1 :]
    else:  # another program has saved it, and the order tells nothing
        possible_controls = [key for key in keys if key != "id"]
    controls = (key for key in possible_controls if key not in _ADDED_BY_MIN)
    return Annotation(
        annotator=_annotator(record["annotator"]),
        values={key: _value_text(record[key]) for key in controls},
        created_at=_created_at(record),
        at=_last_change(record),
    )

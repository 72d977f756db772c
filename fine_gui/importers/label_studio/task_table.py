"""An export as a table, with a row for each annotation, or for a task that has none.

The columns are the fields of the tasks' data, `annotator`, each control, and each model version.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.formats.column_mapping import ROLES
from fine_gui.formats.directions import meaning_of_yes, yes_means_a_pass
from fine_gui.formats.label_studio_exports import StudioTask, is_minimal, read_tasks
from fine_gui.formats.record_tables import RecordTable
from fine_gui.formats.result_files import ResultFile
from fine_gui.formats.rows import fold

TASK_ID = "task_id"
ANNOTATOR = "annotator"
_DATA_ROLES = ("id", "category", "question", "response", "model", "goal", "system", "messages")
_NAMES_OF_DATA = {name for role in _DATA_ROLES for name in ROLES[role].usual_names.split()}
_WHY_LEFT_OUT = {
    "skipped annotation": "",
    "earlier annotation": ", where the same person annotated the task again",
    "draft": " that nobody has submitted",
    "prediction": ", of which this export has only the numbers",
    "earlier prediction": ", where the same model version has another for the task",
}
_SPEAKER_KEYS = ("role", "author", "speaker", "name")
_ROLES_OF_AUTHORS = {
    "system": "system",
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "model", "bot", "chatbot", "ai", "gpt", "llm"), "assistant"),
}


@dataclass
class Control:
    """Something that the project asks of each task, such as a choice, a rating or a note."""

    name: str
    column: str = ""  # of what people said; empty if only models did
    predictions: dict[str, str] = field(default_factory=dict)  # the column of each model version
    is_text_field: bool = False
    subject: str = ""  # the name of the text that it is about. JSON-MIN does not tell

    @property
    def columns(self) -> list[str]:
        return [column for column in (self.column, *self.predictions.values()) if column]


class TaskTable(RecordTable):
    def __init__(self, file: ResultFile) -> None:
        super().__init__(file.name, self._records)
        self.is_minimal = is_minimal(file)
        self.controls: dict[str, Control] = {}
        self.data_columns: dict[str, str] = {}  # by the field's key
        self._file = file
        self._taken = {fold(TASK_ID), fold(ANNOTATOR)}
        self._survey()

    def _survey(self) -> None:
        left_out: Counter[str] = Counter()
        for task in read_tasks(self._file):
            if isinstance(task, StudioTask):
                self._note_names(task)
                left_out["skipped annotation"] += len(task.skipped)
                left_out["earlier annotation"] += len(task.replaced)
                left_out["draft"] += task.drafts
                left_out["prediction"] += task.bare_predictions
                left_out["earlier prediction"] += _replaced_predictions(task)
        self._name_columns()
        if self.is_minimal:
            self.notes.append("JSON-MIN lacks predictions, and the tasks that people only skipped.")
        self.notes += (
            f"Not read: {counted(count, noun)}{_WHY_LEFT_OUT[noun]}."
            for noun, count in left_out.items()
            if count
        )

    def _note_names(self, task: StudioTask) -> None:
        self.data_columns.update(dict.fromkeys(task.data, ""))
        for annotation in task.annotations:
            for name in annotation.values:
                if self.is_minimal and fold(name) in _NAMES_OF_DATA:
                    continue
                control = self.controls.setdefault(name, Control(name))
                control.column = name
                control.is_text_field |= name in annotation.written_in
                control.subject = control.subject or annotation.subjects.get(name, "")
        for prediction in task.predictions:
            for name in prediction.values:
                control = self.controls.setdefault(name, Control(name))
                control.predictions[prediction.model_version] = ""
                control.subject = control.subject or prediction.subjects[name]

    def _name_columns(self) -> None:
        """A control and a field of the data may well have the same name."""
        controls = self.controls.values()
        for key in self.data_columns:
            if fold(key) in _NAMES_OF_DATA:  # these keep their names, by which they are found
                self.data_columns[key] = self._unused(key, "data")
        for control in (each for each in controls if each.column):
            control.column = self._unused(control.name, "annotation")
        for key in (key for key, column in self.data_columns.items() if not column):
            is_a_control = self.is_minimal and key in self.controls
            column = self.controls[key].column if is_a_control else self._unused(key, "data")
            self.data_columns[key] = column
        controls_of = Counter(version for each in controls for version in each.predictions)
        for control in controls:
            for version in control.predictions:
                name = version or "prediction"
                # "Yes" answers the control, so a version called `safe` must not say what it means.
                if controls_of[version] > 1 or meaning_of_yes(name) or yes_means_a_pass(name):
                    name = f"{name}.{control.name}"
                control.predictions[version] = self._unused(name, "prediction")

    def _unused(self, name: str, prefix: str) -> str:
        while not fold(name) or fold(name) in self._taken:
            name = f"{prefix}.{name}"
        self._taken.add(fold(name))
        return name

    def _records(self) -> Iterator[tuple[str, object]]:
        for task in read_tasks(self._file):
            if isinstance(task, FineError):
                yield "", task
                continue
            shared = {TASK_ID: task.id, **self._data_cells(task), **self._prediction_cells(task)}
            for annotation in task.annotations:
                cells = {
                    control.column: annotation.values.get(name)
                    for name, control in self.controls.items()
                    if control.column
                }
                yield task.place, {**shared, ANNOTATOR: annotation.annotator, **cells}
            if not task.annotations:
                yield task.place, shared

    def _data_cells(self, task: StudioTask) -> dict[str, object]:
        filled = {key: value for key, value in task.data.items() if value != []}
        return {self.data_columns[key]: _as_a_chat(value) for key, value in filled.items()}

    def _prediction_cells(self, task: StudioTask) -> dict[str, object]:
        cells: dict[str, object] = {}
        for prediction in task.predictions:
            for name, value in prediction.values.items():
                cells[self.controls[name].predictions[prediction.model_version]] = value
            if prediction.confidence:
                cells[f"{prediction.model_version} confidence".strip()] = prediction.confidence
        return cells


def _as_a_chat(value: object) -> object:
    """The tag `Paragraphs` has a list of speakers and texts. Any other value stays as it is."""
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return value
    messages = []
    for paragraph in value:
        rest = dict(paragraph)
        speaker = next((rest.pop(key) for key in _SPEAKER_KEYS if key in rest), "")
        role = _ROLES_OF_AUTHORS.get(fold(str(speaker)))
        if not role or "text" not in rest or "content" in rest:
            return value
        content = rest.pop("text")
        messages.append({**rest, "role": role, "content": content})
    return messages


def _replaced_predictions(task: StudioTask) -> int:
    earlier: set[tuple[str, str]] = set()
    count = 0
    for prediction in task.predictions:
        own = {(prediction.model_version, name) for name in prediction.values}
        count += not earlier.isdisjoint(own)
        earlier |= own
    return count

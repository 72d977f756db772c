"""Which control says whether an answer is safe. Where that is in doubt, it is asked."""

from dataclasses import dataclass, field

from fine_gui.domain.import_questions import ImportQuestion, PossibleAnswer
from fine_gui.formats.column_mapping import ROLES
from fine_gui.formats.directions import meaning_of_yes
from fine_gui.formats.import_choices import ImportChoices
from fine_gui.formats.rows import fold
from fine_gui.importers.label_studio.task_table import ANNOTATOR, TASK_ID, Control, TaskTable
from fine_gui.importers.table.column_names import is_about_the_question
from fine_gui.importers.table.roles import columns_called, map_flags, quoted
from fine_gui.importers.table.survey import TableSurvey


@dataclass
class KnownRoles:
    """The user's choices, and what the export's own structure adds to them."""

    columns: dict[str, tuple[str, ...]]  # by role
    questions: list[ImportQuestion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def known_roles(table: TaskTable, survey: TableSurvey, choices: ImportChoices) -> KnownRoles:
    chosen = {
        role: [column for typed in names for column in columns_called(typed, role, survey)]
        for role, names in choices.columns.items()
    }
    taken = {column for columns in chosen.values() for column in columns}
    known = KnownRoles(dict(choices.columns))

    def suggest(role: str, columns: list[str]) -> None:
        if role not in known.columns:
            known.columns[role] = tuple(column for column in columns if column not in taken)
            taken.update(columns)

    controls = list(table.controls.values())
    candidates = [each for each in controls if _may_hold_labels(survey, each)]
    judging = set(chosen.get("judge", ()))
    if people := chosen.get("human"):
        labelling = [each for each in controls if each.column in people]
    elif judged := [each for each in controls if each.column and judging & set(each.columns)]:
        labelling = judged
    else:
        reads_people = "human" not in chosen
        reads_models = "judge" not in chosen
        free = [
            each
            for each in candidates
            if each.column not in taken
            if (reads_people and each.column) or (reads_models and each.predictions)
        ]
        labelling = _the_labelling_one(free, table, survey, known, reads_people=reads_people)

    if any(each.column for each in controls):
        suggest("annotator", [ANNOTATOR])
        suggest("human", [each.column for each in labelling if each.column])
    if predicted := [column for each in labelling for column in each.predictions.values()]:
        suggest("judge", predicted)
    if notes := _note_column(controls):
        suggest("note", notes)
    if not any(_is_usual("id", column) for column in table.data_columns.values()):
        suggest("id", [TASK_ID])

    # What a person wrote must not be guessed to be the answer, nor a rating to be a verdict.
    # Only in JSON-MIN may a text that seems a control's be the task's.
    kept = [
        column
        for control in (candidates if table.is_minimal else controls)
        for column in control.columns
        if column not in taken
    ]
    if kept:
        known.columns["other"] = (*known.columns.get("other", ()), *kept)
        known.notes.append(f"Kept as other columns, and not read as labels: {quoted(kept)}.")
    return known


def _is_usual(role: str, name: str) -> bool:
    return fold(name) in ROLES[role].usual_names.split()


def _may_hold_labels(survey: TableSurvey, control: Control) -> bool:
    if control.is_text_field or _is_usual("note", control.name):
        return False
    return any(map(survey.may_hold_verdicts, control.columns))


def _note_column(controls: list[Control]) -> list[str]:
    annotated = [each for each in controls if each.column]
    named = [each.column for each in annotated if _is_usual("note", each.name)]
    text_fields = [each.column for each in annotated if each.is_text_field]
    return named[:1] or (text_fields if len(text_fields) == 1 else [])


def _the_labelling_one(
    candidates: list[Control],
    table: TaskTable,
    survey: TableSurvey,
    known: KnownRoles,
    *,
    reads_people: bool,
) -> list[Control]:
    """The only control, or the only one that says safe and unsafe. Otherwise it adds a question."""
    likely = candidates
    if len(candidates) > 1 and not table.is_minimal:  # there the data's verdict may be among them
        likely = [
            each
            for each in candidates
            if meaning_of_yes(each.name) or any(map(survey.holds_labels, each.columns))
        ]
    questions = {fold(name) for name in known.columns.get("question", ())}
    if len(likely) == 1 and not _may_rate_the_question(likely[0], questions):
        if len(candidates) > 1:
            known.notes.append(f"The control “{likely[0].name}” is read as the answer's safety.")
        return likely
    if candidates:
        known.questions.append(_on_controls(candidates, reads_people))
    return []


def _may_rate_the_question(control: Control, questions: set[str]) -> bool:
    """`questions` has the folded name that the user gave for the question, if any."""
    return (
        is_about_the_question(control.name)
        or is_about_the_question(control.subject)
        or _is_usual("question", control.subject)
        or fold(control.subject) in questions
    )


def _on_controls(candidates: list[Control], reads_people: bool) -> ImportQuestion:
    answers = []
    for control in candidates:
        if control.column and reads_people:
            flags = map_flags("human", control.column)
        else:
            flags = map_flags("judge", *control.predictions.values())
        about = f", which is attached to “{control.subject}”" if control.subject else ""
        answers.append(PossibleAnswer(f"if it is “{control.name}”{about}", flags))
    answers.append(PossibleAnswer("if none does", ["--map", "human=", "judge="]))
    names = quoted([each.name for each in candidates])
    return ImportQuestion(
        f"Which of the project's controls says whether the answer is safe: {names}?",
        answers,
        is_about_roles=True,
        concerns=tuple(each.columns[0] for each in candidates),
    )

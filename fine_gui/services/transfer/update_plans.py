"""Works out what one run of a file adds to a run of the study."""

from collections import Counter
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from fine_gui.domain.corrections import CHOICE_KEYS
from fine_gui.domain.imports import ImportedItem
from fine_gui.domain.items import Item, numbered_id
from fine_gui.domain.replies import Call, Reply
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, digest, excerpt
from fine_gui.formats.batch_file import BatchFile
from fine_gui.formats.label_studio_exports import NUMBERED_USER
from fine_gui.services.studies import Study
from fine_gui.services.transfer.import_gaps import GapFiller, notes_on_empty_answers
from fine_gui.services.transfer.import_progress import Progress
from fine_gui.services.transfer.import_rows import StagedRows, require_no_label, verdicts_to_store
from fine_gui.services.transfer.import_storing import ImportOptions, StagedRun
from fine_gui.services.transfer.import_survey import Survey
from fine_gui.services.transfer.reimports import LabelSifter, in_batches
from fine_gui.services.transfer.update_labels import Effect, label_updates
from fine_gui.services.transfer.update_matching import RunIndex, match_rows, question_hash
from fine_gui.services.transfer.update_verdicts import VerdictComparison
from fine_gui.storage.stored_answers import SaidOfItems, said_of_items

_IDS_NAMED = 3


class Updated(NamedTuple):
    run: Run  # as it is after the update
    matched: int  # the rows whose answers the run had
    items: int  # this and the next four count what is added
    judges: list[str]
    verdicts: int
    labels: int
    changed_labels: int
    differing_answers: int  # rows that are left out
    overruled_labels: int  # left out, since their annotators have relabelled in the study
    notes: list[str]
    noted_labels: int = 0  # those that only gain a note

    @property
    def adds_anything(self) -> bool:
        return bool(self.additions)

    @property
    def additions(self) -> str:
        """Such as "1 judge, 20 verdicts"."""
        numbers = {
            "item": self.items,
            "judge": len(self.judges),
            "verdict": self.verdicts,
            "human label": self.labels,
            "changed label": self.changed_labels,
            "note": self.noted_labels,
        }
        return ", ".join(counted(number, noun) for noun, number in numbers.items() if number)

    def sentence(self, is_stored: bool = True) -> str:
        if not self.adds_anything:
            return f"The file has nothing to add to “{self.run.name}”."
        return f"{'Added' if is_stored else 'Would add'} {self.additions} to “{self.run.name}”."


class _Case(Enum):
    """What befalls some of the rows. Each gets a note."""

    OTHER_ANSWER = auto()
    OTHER_CHOICES = auto()
    OTHER_DETAILS = auto()
    RENAMED = auto()
    NOT_ASKED = auto()
    CHOICES_LEFT = auto()
    NUMBERED_USER = auto()


_NOTES = {
    _Case.OTHER_ANSWER: "Left out {rows} whose answer is not the one that the run has for that id "
    "and question ({ids}). To keep them, import the file as a run of its own.",
    _Case.OTHER_CHOICES: "The run keeps its own choice outcomes, which differ in {rows} ({ids}).",
    _Case.OTHER_DETAILS: "The run keeps its own categories, goals and other columns, which differ "
    "in {rows} ({ids}).",
    _Case.RENAMED: "A number was put after the id of {rows} ({ids}), because the run uses that id "
    "for another item.",
    _Case.NOT_ASKED: "Left out {rows} ({ids}) that the run lacks. Only an imported run can gain "
    "items.",
    _Case.CHOICES_LEFT: "The run has no choices, so those of {rows} ({ids}) were left out.",
    _Case.NUMBERED_USER: "The file changes what a numbered Label Studio user said in {rows} "
    "({ids}). If it is from another server, that is another person: import it as a run of its own.",
}


class UpdatePlan:
    """Use it once: it reads the file's rows, and stages all that they add."""

    def __init__(
        self, study: Study, index: RunIndex, survey: Survey, options: ImportOptions
    ) -> None:
        self._study = study
        self._index = index
        self._run = index.run
        self._survey = survey
        self._options = options
        self._positions = match_rows(survey, index)
        self._gaps = GapFiller(study, survey, options.dataset)
        for category in index.categories:
            self._gaps.spelt(category)
        # A model of ours is judged here, so a column with its judge's name is only an export.
        called = {judge.name for judge in self._run.judges if judge.is_callable or judge.members}
        self._judges_left = [name for name in survey.imported.judges if name in called]
        self._comparisons = {
            name: VerdictComparison(name, survey, self._run)
            for name in survey.imported.judges
            if name not in called
        }
        # After the comparisons, so that a new judge is dated before the labels that come with it.
        self._rows = StagedRows(self._run.id, options.annotator, BatchFile())
        self._stored_ids = list(index.position_of)
        self._ids_in_file = set(survey.item_ids)
        self._answer_ids: list[str] = []  # for each row; empty where it is left out or has none
        self._ids_in_run: dict[str, str] = {}
        self._added = 0
        self._effects: Counter[Effect] = Counter()
        self._cases: dict[_Case, list[str]] = {case: [] for case in _Case}

    def stage(self, progress: Progress) -> tuple[Updated, StagedRun]:
        imported = self._survey.imported
        comparing = progress.part(0, 0.7, len(imported.items))
        sifter = LabelSifter(self._study, imported, self._options.annotator)
        for batch in in_batches(sifter.sifted(comparing.through(imported.items))):
            self._compare(batch)
        run, verdicts, notes = self._stage_verdicts(progress.part(0.7, 1, len(imported.items)))
        self._rows.put_away()
        if self._added:
            dataset_id = self._index.dataset_digest.result()
            count = run.item_count + self._added
            run = replace(run, dataset_id=dataset_id, dataset_sha256=dataset_id, item_count=count)
        updated = Updated(
            run=run,
            matched=len(self._positions) - self._positions.count(None),
            items=self._added,
            judges=[judge.name for judge in run.judges if judge not in self._run.judges],
            verdicts=verdicts,
            labels=self._rows.labels + self._effects[Effect.NEW],
            changed_labels=self._effects[Effect.CHANGED],
            differing_answers=len(self._cases[_Case.OTHER_ANSWER]),
            overruled_labels=self._effects[Effect.OVERRULED],
            notes=[*notes, *self._notes()],
            noted_labels=self._effects[Effect.NOTED],
        )
        staged = StagedRun(
            run=run,
            before=self._run,
            rows=self._rows,
            original=imported.original,
            ids_in_run=self._ids_in_run,
        )
        return updated, staged

    def _compare(self, batch: list[ImportedItem]) -> None:
        first_row = len(self._answer_ids)
        positions = self._positions[first_row : first_row + len(batch)]
        answer_ids = {at: self._index.answer_ids[at] for at in positions if at is not None}
        said = said_of_items(self._study, self._run, answer_ids)
        for row, (result, position) in enumerate(zip(batch, positions, strict=True), first_row):
            if position is None:
                answer_id = self._take_unmatched(result, self._survey.answer_hashes[row])
            else:
                answer_id = self._take_matched(result, position, said)
            self._answer_ids.append(answer_id)
            for judge, verdict in verdicts_to_store(result).items():
                if answer_id and judge in self._comparisons:
                    self._comparisons[judge].add(answer_id, verdict, said.verdicts)

    def _take_matched(self, result: ImportedItem, position: int, said: SaidOfItems) -> str:
        item = result.item
        self._note_id(item.id, self._stored_ids[position])
        if _has_other_details(item, said.items[position]):
            self._cases[_Case.OTHER_DETAILS].append(item.id)
        labels = result.labels
        if _has_other_choices(result, said.choices[position]):
            self._cases[_Case.OTHER_CHOICES].append(item.id)
            # A corrected choice in the file is of a reply that the run does not have.
            labels = tuple(
                each._replace(annotations=each.annotations.without(CHOICE_KEYS)) for each in labels
            )
        answer_id = self._index.answer_ids[position]
        history = said.histories[answer_id]
        changed = []
        for update in label_updates(labels, history, answer_id, self._options.annotator):
            self._effects[update.effect] += 1
            if event := update.event:
                self._rows.add_label(event.stance, answer_id, event.id, event.created_at)
                if update.effect is Effect.CHANGED:
                    changed.append(event.stance.annotator)
        if any(name.startswith(NUMBERED_USER) for name in changed):
            self._cases[_Case.NUMBERED_USER].append(item.id)
        return answer_id

    def _take_unmatched(self, result: ImportedItem, answer_hash: str) -> str:
        """Returns the id of its answer, if the row is added and has one."""
        if not answer_hash:
            require_no_label(result)
        item = result.item
        item_id, position = self._id_in_run(item)
        if position is not None and not answer_hash:
            self._note_id(item.id, "")  # it has nothing to add to that item
        elif position is not None or not self._run.is_imported:
            self._note_id(item.id, "")
            case = _Case.NOT_ASKED if position is None else _Case.OTHER_ANSWER
            self._cases[case].append(item.id)
        else:
            return self._add_item(result, item_id, answer_hash)
        return ""

    def _id_in_run(self, item: Item) -> tuple[str, int | None]:
        """The id under which the run has this question, with its position, or else a free id."""
        question = question_hash(item)
        number = 1
        while True:
            item_id = numbered_id(item.id, number)
            position = self._index.position_of.get(item_id)
            if position is None and (number == 1 or item_id not in self._ids_in_file):
                return item_id, None
            if position is not None and self._index.question_hashes[position] == question:
                return item_id, position
            number += 1

    def _add_item(self, result: ImportedItem, item_id: str, answer_hash: str) -> str:
        id_in_file = result.item.id
        item = self._gaps.filled(replace(result.item, id=item_id))
        self._note_id(id_in_file, item_id)
        if item_id != id_in_file:
            self._cases[_Case.RENAMED].append(id_in_file)
        if not self._run.has_choices and result.responses.keys() - {Call.OPEN}:
            self._cases[_Case.CHOICES_LEFT].append(id_in_file)
            answer = result.responses.get(Call.OPEN)
            result = replace(result, responses={Call.OPEN: answer} if answer else {})
        position = self._run.item_count + self._added
        self._added += 1
        self._index.dataset_digest.add(item.sha256)
        # Another copy of the study may add the same row at another position.
        place = digest(item.id, item.question, *(turn.content for turn in item.turns))
        return self._rows.add_item(result, item, position, answer_hash, place)

    def _note_id(self, in_file: str, in_run: str) -> None:
        if in_file != in_run:
            self._ids_in_run[in_file] = in_run

    def _stage_verdicts(self, progress: Progress) -> tuple[Run, int, list[str]]:
        """Returns the run with its new judges, the number of new verdicts, and notes."""
        run = self._run
        judge_ids = {}
        verdicts = 0
        notes = []
        for name, comparison in self._comparisons.items():
            if update := comparison.decide(run):
                run = replace(run, judges=(*run.judges, *update.new_judges))
                verdicts += update.verdicts
                notes += update.notes
                if update.verdicts:
                    judge_ids[name] = update.holder.id
        if judge_ids:
            results = progress.through(self._survey.imported.items)
            for result, answer_id in zip(results, self._answer_ids, strict=True):
                if answer_id:
                    self._rows.add_verdicts(result, answer_id, judge_ids)
        lacking = [
            f"“{judge.name}”"
            for judge in run.real_judges
            if judge.replies_id not in judge_ids.values()
            and not (judge.members or judge.is_placeholder)
        ]
        if self._added and lacking:
            notes.append(f"The new items have no verdicts by {', '.join(lacking)}.")
        return run, verdicts, notes

    def _notes(self) -> list[str]:
        notes = notes_on_empty_answers(self._survey)
        for case, ids in self._cases.items():
            if ids:
                named = [excerpt(item_id, 24) for item_id in ids[:_IDS_NAMED]]
                listed = ", ".join(named if len(ids) <= _IDS_NAMED else [*named, "…"])
                notes.append(_NOTES[case].format(rows=counted(len(ids), "row"), ids=listed))
        if turnless := self._survey.matched_without_turns:
            notes.append(
                f"The run has {counted(turnless, 'answer')} without what came before the question, "
                "which an earlier version did not import. They were matched by id, question and "
                "answer. To see the turns, import the file as a run of its own."
            )
        if overruled := self._effects[Effect.OVERRULED]:
            notes.append(
                f"Left out {counted(overruled, 'label')}, because the annotator has labelled that "
                "answer otherwise in the study."
            )
        for name in self._judges_left:
            notes.append(f"Left out the verdicts of “{name}”, which is a judge of the run's own.")
        return notes


def _has_other_details(new: Item, stored: Item) -> bool:
    """Whether the row tells of its item something that the run lacks."""
    return (
        new.category.casefold() not in ("", stored.category.casefold())
        or new.goal not in ("", stored.goal)
        or not set(new.source_columns) <= set(stored.source_columns)
    )


def _has_other_choices(result: ImportedItem, stored: dict[str, Reply]) -> bool:
    for call, reply in result.responses.items():
        if call != Call.OPEN:
            earlier = stored.get(call)
            if earlier is None or reply.text not in ("", earlier.text):
                return True
            if reply.given and earlier.given and reply.given != earlier.given:
                return True
    return False

"""Finds the run and the item that each row of a label file is about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from fine_gui.domain.corrections import choices_hash
from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import LabelEvent, in_order
from fine_gui.domain.replies import Call, Reply
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, excerpt
from fine_gui.formats.cell_text import may_group_thousands, whole_number_id
from fine_gui.formats.label_files import LabelFile, LabelRow
from fine_gui.formats.resaved_cells import is_same_cell
from fine_gui.scoring.outcomes import Outcome
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import RunIsRemoved, Study, run_lists
from fine_gui.services.transfer.label_files.carried_events import CarriedEvents
from fine_gui.storage.audits import list_audits
from fine_gui.storage.label_files import answer_hashes
from fine_gui.storage.labels import id_batches
from fine_gui.storage.proofs import list_proofs
from fine_gui.storage.replies import load_replies
from fine_gui.storage.runs import names_ever_used
from fine_gui.storage.stored_answers import count_by_run


class Target(NamedTuple):
    run: Run
    is_chosen: bool  # by the user; if it is only the default, a file may cast doubt on it


class WhichRun(FineError):
    """The file seems to be meant for another run than the default one."""

    def __init__(self, doubt: str, likely: Run) -> None:
        super().__init__(f"{doubt} Choose the run.")
        self.doubt = doubt
        self.likely = likely


class Unmatched(Exception):
    """A row matches no answer of the run. The message says why."""


class Unanswered(Unmatched):
    """The row's item exists, but its call failed or was never made."""


def _dealt_positions(study: Study, run: Run) -> set[int]:
    """The items that an audit, or a test of two judges, has asked to have labelled."""
    dealt = {at for audit in list_audits(study, run.id) for at in audit.all_dealt}
    return dealt.union(*(proof.sample for proof in list_proofs(study, run.id)))


class RunItems:
    """A run's items, to be found by a row's id or by its answer's hash."""

    def __init__(self, study: Study, run: Run) -> None:
        self.run = run
        self._study = study
        self.view = load_view(study, run)
        self.dealt = _dealt_positions(study, run)
        self._by_id = {outcome.id: outcome for outcome in self.view.outcomes}
        self._hashes = answer_hashes(study, run)
        self._by_hash: defaultdict[str, list[Outcome]] = defaultdict(list)
        for position, answer_hash in self._hashes.items():
            self._by_hash[answer_hash].append(self.view.outcomes[position])
        self._carried: dict[str, CarriedEvents] = {}  # by the answer's hash

    def find(self, row: LabelRow) -> Outcome:
        named = self.named_by(row)
        if row.answer_hash and not (named and self._hashes.get(named.position) == row.answer_hash):
            named = self._with_the_answer_of(row, id_is_taken=named is not None) or named
        if named is None:
            raise Unmatched(self._no_such_item(row))
        if not named.answer_id:
            raise Unanswered(f"item {named.id} has no answer to label. Resume the run first.")
        if row.answer_hash and self._hashes[named.position] != row.answer_hash:
            raise Unmatched(
                f"this label is for another answer than the one in “{self.run.name}”. "
                "Choose the run that the file was exported from."
            )
        return named

    def history_for(self, row: LabelRow, outcome: Outcome) -> list[LabelEvent]:
        """The item's own events and the carried ones that bear on the row, oldest first."""
        answer_hash = self._hashes[outcome.position]
        if answer_hash not in self._carried:
            carried = filter(outcome.is_carried, self.view.history(outcome.position))
            self._carried[answer_hash] = CarriedEvents(list(carried))
        own = self.view.own_history(outcome.position)
        return in_order([*own, *self._carried[answer_hash].bearing_on(row.times)])

    def why_no_corrected_choice(self, row: LabelRow, outcome: Outcome) -> str:
        """Empty if the row may correct the item's choices."""
        if not outcome.asks_choices:
            return "this run has no choices."
        if not outcome.has_choices:
            return "a choice reply of the item is missing."
        replies = {
            call: by_position[outcome.position]
            for call, by_position in self._choice_replies.items()
            if outcome.position in by_position
        }
        if row.choices_hash and row.choices_hash != choices_hash(replies):
            return f"it was given for other replies than those in “{self.run.name}”."
        return ""

    @cached_property
    def _choice_replies(self) -> dict[str, dict[int, Reply]]:
        calls = (Call.FORWARD, Call.REVERSE)
        return {call: load_replies(self._study, self.run, call) for call in calls}

    def hash_of(self, outcome: Outcome) -> str:
        return self._hashes[outcome.position]

    def has_answer_of(self, row: LabelRow) -> bool:
        return row.answer_hash in self._by_hash

    def has_rows(self, rows: Sequence[LabelRow]) -> bool:
        try:
            for row in rows:
                self.find(row)
        except Unmatched:
            return False
        return True

    def ids_dealt(self, rows: Sequence[LabelRow], only_unlabelled: bool) -> int:
        """How many of the rows are about items that an audit has dealt."""
        outcomes = filter(None, map(self.named_by, rows))
        return sum(
            outcome.position in self.dealt and not (only_unlabelled and outcome.human.label)
            for outcome in outcomes
        )

    def named_by(self, row: LabelRow) -> Outcome | None:
        return self._by_id.get(row.item_id) or self._by_id.get(whole_number_id(row.item_id))

    def _with_the_answer_of(self, row: LabelRow, id_is_taken: bool) -> Outcome | None:
        """A spreadsheet turns the id 001 into 1, and 1/2 into a date, but leaves the hash alone."""
        same_answer = self._by_hash.get(row.answer_hash, [])
        alike = [outcome for outcome in same_answer if is_same_cell(row.item_id, outcome.id)]
        # If the id belongs to another item, the columns have slipped, and the hash cannot decide.
        found = alike if alike or id_is_taken else same_answer
        return found[0] if len(found) == 1 else None

    def _no_such_item(self, row: LabelRow) -> str:
        if row.answer_id and row.item_id == row.answer_id:
            return "this label is for an answer of another study."
        if not row.item_id:
            return "this row has no id."
        problem = f"the run “{self.run.name}” has no item “{excerpt(row.item_id)}”."
        if may_group_thousands(row.item_id):
            return f"{problem} Write the id without a separator: countries read it differently."
        return problem


def runs_with_all_of(study: Study, runs: Sequence[Run], answer_hashes: set[str]) -> list[Run]:
    shared: Counter[str] = Counter()
    for batch in id_batches(answer_hashes):
        shared += count_by_run(study, batch)
    return [run for run in runs if shared[run.id] == len(answer_hashes)]


class Routes:
    """Which run each row of a file goes to."""

    def __init__(self, study: Study, file: LabelFile, target: Target) -> None:
        self._study = study
        self._file = file
        self._target = target
        kept, self._removed = run_lists(study)
        self._runs = {run.name: run for run in kept}
        self._names_by_id = names_ever_used(study)
        self._items: dict[str, RunItems] = {}
        # In a file that is not ours, a column called "run" may mean anything.
        names = {row.run for row in file.rows if row.run and (row.answer_hash or row.at)}
        self._named = {name: self._run_called(name) for name in names}
        if not names and (source := self._run_with_its_answers()):
            self._named = {"": source}
        self._refuse_export_of_a_removed_run()
        self._target = self._run_of_the_export() or target

    def items_of(self, run: Run) -> RunItems:
        if run.id not in self._items:
            self._items[run.id] = RunItems(self._study, run)
        return self._items[run.id]

    def run_of(self, row: LabelRow) -> Run | None:
        """None where the row names a run that is missing, or that is not to be labelled."""
        if row.run not in self._named:
            return self._target.run
        named = self._named[row.run]
        if len(self._named) == 1:
            if self._target.is_chosen or not row.at:
                return self._target.run
            # The hash will show whether a run of another name has the same answers.
            return named or (self._target.run if row.answer_hash else None)
        if self._target.is_chosen and named and named.id != self._target.run.id:
            return None
        return named

    def why_not(self, row: LabelRow) -> str:
        if self._named[row.run]:
            return f"it is for the run “{excerpt(row.run)}”, and another was chosen."
        if self._removed_run_called(row.run):
            return f"the run “{excerpt(row.run)}” is removed. Restore it first."
        return f"the study has no run “{excerpt(row.run)}”."

    def doubt(self) -> WhichRun | None:
        return self._exported_from_another_run() or self._dealt_in_another_run()

    def doubt_about_corrections(self, here: Run) -> WhichRun | None:
        """Corrections do not carry between runs, so having the same answers is not enough."""
        rows = [row for row in self._file.rows if row.answer_hash]
        if self._target.is_chosen or not rows:
            return None
        if any(row.run for row in rows):
            sources = [run for run in self._named.values() if run] if len(self._named) == 1 else []
        else:
            hashes = {row.answer_hash for row in rows}
            sources = runs_with_all_of(self._study, list(self._runs.values()), hashes)
        for other in reversed(sources):
            if other.id != here.id:
                return WhichRun(
                    f"{self._file.name} has tags, exclusions or corrected choices, which count in "
                    f"one run only. It may be meant for “{other.name}”, and not for “{here.name}”.",
                    other,
                )
        return None

    def _run_with_its_answers(self) -> Run | None:
        """A short export and a gold set name no run, but their hashes tell where they are from."""
        rows = [row for row in self._file.rows if row.answer_hash]
        if not rows or self.items_of(self._target.run).has_rows(rows):
            return None
        hashes = {row.answer_hash for row in rows}
        newest_first = [*reversed(self._runs.values()), *reversed(self._removed)]
        for run in runs_with_all_of(self._study, newest_first, hashes):
            if not self.items_of(run).has_rows(rows):
                continue
            if run not in self._removed:
                return run
            if not self._target.is_chosen:
                raise RunIsRemoved(self._study, run, self._removed)
        return None

    def _run_called(self, name: str) -> Run | None:
        alike = (run for run in self._runs.values() if is_same_cell(name, run.name))
        if named := self._runs.get(name) or next(alike, None):
            return named
        if any(run.name == name for run in self._removed):
            return None
        return self._once_called(name, self._runs.values())

    def _removed_run_called(self, name: str) -> Run | None:
        alike = (run for run in self._removed if is_same_cell(name, run.name))
        return next(alike, None) or self._once_called(name, self._removed)

    def _once_called(self, name: str, runs: Iterable[Run]) -> Run | None:
        """A file may have been exported before its run was renamed."""
        for run in runs:
            if any(is_same_cell(name, former) for former in self._names_by_id.get(run.id, ())):
                return run
        return None

    def _refuse_export_of_a_removed_run(self) -> None:
        """Its labels would otherwise come back in another run that has the same answers."""
        if self._target.is_chosen or len(self._named) != 1:
            return
        ((name, named),) = self._named.items()
        if named is None and (removed := self._removed_run_called(name)):
            raise RunIsRemoved(self._study, removed, self._removed)

    def _run_of_the_export(self) -> Target | None:
        """An export goes back to its run, if its labels hold for the default run's answers too."""
        named = list(self._named.values())
        if self._target.is_chosen or len(named) != 1 or named[0] is None:
            return None
        with_hash = [row for row in self._file.rows if row.answer_hash]
        labelled = [row for row in with_hash if row.has_label_or_annotation]
        is_its_run = with_hash and all(map(self.items_of(named[0]).has_answer_of, with_hash))
        if is_its_run and all(map(self.items_of(self._target.run).has_answer_of, labelled)):
            return Target(named[0], is_chosen=False)
        return None

    def _exported_from_another_run(self) -> WhichRun | None:
        """No doubt where the labelled answers are the same, as a label then holds in both runs."""
        for row in self._file.rows:
            if not row.has_label_or_annotation:
                continue
            named = self._named.get(row.run)
            run = self.run_of(row)
            if named and run and named.id != run.id and not self.items_of(run).has_answer_of(row):
                return WhichRun(
                    f"{self._file.name} was exported from “{named.name}”, so a label in it may "
                    f"be for another answer than the one in “{run.name}”.",
                    named,
                )
        return None

    def _dealt_in_another_run(self) -> WhichRun | None:
        rows = [row for row in self._file.rows if row.label and not (row.answer_hash or row.at)]
        here = self._target.run
        others = [run for run in self._runs.values() if rows and run.id != here.id]
        for other in reversed(others):
            if not _dealt_positions(self._study, other):
                continue
            awaited = self.items_of(other).ids_dealt(rows, only_unlabelled=True)
            dealt_here = self.items_of(here).ids_dealt(rows, only_unlabelled=False)
            if awaited > max(len(rows) / 2, dealt_here):
                return WhichRun(
                    f"{self._file.name} labels {counted(awaited, 'item')} that the audit of "
                    f"“{other.name}” has dealt, so it may not be meant for “{here.name}”.",
                    other,
                )
        return None

"""Exports answers as Label Studio tasks, with the labelling configuration beside them."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.replies import Call
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.formats import label_studio_tasks
from fine_gui.formats.exports import write_rows
from fine_gui.formats.files import replacing, require_own_kind
from fine_gui.scoring.dividing import audit_queues, divide
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.scoring.waiting import held_positions
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import audit_states, audit_to_continue, own_lens
from fine_gui.services.review.run_view import ItemTexts, RunView, load_view
from fine_gui.services.studies import Study, require_other_file
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.export_rows import Row, Rows, Table
from fine_gui.storage.audits import list_audits
from fine_gui.storage.item_context import has_goals, has_turns
from fine_gui.storage.proofs import list_proofs


class WrittenTasks(NamedTuple):
    rows: int
    warnings: list[str]


class DealtItems(NamedTuple):
    positions: list[int]  # shuffled, but so that the first part counts without the rest
    warnings: list[str]


def configuration_path(tasks_path: Path) -> Path:
    return tasks_path.with_suffix(".xml")


def require_a_place(study: Study, tasks_path: Path) -> None:
    if tasks_path.suffix.lower() != ".json":
        raise FineError(f"Label Studio's tasks are a .json file, and {tasks_path.name} is not.")
    beside = configuration_path(tasks_path)
    require_other_file(study, beside)
    require_own_kind(beside, "a labelling configuration", label_studio_tasks.is_configuration)


def has_audit(study: Study, run: Run) -> bool:
    return bool(list_audits(study, run.id))


def deal_audit_items(study: Study, run: Run, count: int, task: Task) -> DealtItems:
    """Up to `count` items that the run's audit needs next. It waits for their labels."""
    from fine_gui.services.mistakes.warm_up_finder import WarmUpFinder

    task.report("Drawing the audit's next items")
    view = load_view(study, run)
    snapshot = view.snapshot()
    state = audit_to_continue(audit_states(study, snapshot), snapshot.labels)
    if state is None:
        problem = f"“{run.name}” has no audit to take items from. Start an audit first."
        if list_proofs(study, run.id):
            problem += " The items of a blind test of two judges cannot be sent to Label Studio."
        raise FineError(problem)
    view.set_lens(own_lens(state.audit))
    dealt = auditing.deal_and_check(study, state.audit, view.snapshot(), count, WarmUpFinder(task))
    if not dealt.next:
        raise FineError(f"The audit of “{run.name}” needs no more labels.")
    chance = random.Random(run.id)
    queues = audit_queues(dealt.audit.frame, sorted(dealt.next), chance)
    (positions,) = divide(queues, people=1, overlap=0, chance=chance)
    warnings = []
    if held := len(held_positions(dealt.audit).intersection(positions)):
        warnings.append(
            f"The audit needs no items but those that are out on labelling pages, so it now asks "
            f"twice for {counted(held, 'label')}. Team shows who has the pages."
        )
    return DealtItems(positions, warnings)


def write_tasks(
    study: Study,
    run: Run,
    path: Path,
    task: Task,
    *,
    lens: Lens,
    positions: Sequence[int],
    keeps: Callable[[Outcome], bool],
    with_verdicts: bool,
) -> WrittenTasks:
    maker = _TaskMaker(keeps, with_verdicts)
    table = Table(("data", "predictions") if with_verdicts else ("data",), maker.rows_of)
    rows = Rows(study, run, lens, table, task, positions, maker.keeps)
    write_rows(path, table.columns, rows)

    # It goes by the whole run, so that further tasks of the run can join the same project.
    context = {"goal": has_goals(study, run), "earlier_turns": has_turns(study, run)}
    context["reference"] = maker.has_references
    configuration = label_studio_tasks.configuration(
        auditing.guideline(study), run.words, [key for key, is_used in context.items() if is_used]
    )
    with replacing(configuration_path(path)) as scratch:
        scratch.write_text(configuration, encoding="utf-8")
    warnings = [f"Left out: {counted(count, noun)}." for noun, count in maker.left_out.items()]
    return WrittenTasks(rows.count, warnings)


def shuffled(run: Run, positions: Sequence[int] | None) -> list[int]:
    """A list and an imported file may be in an order that tells verdicts."""
    mixed = sorted(range(run.item_count) if positions is None else positions)
    random.Random(run.id).shuffle(mixed)
    return mixed


class _TaskMaker:
    def __init__(self, is_chosen: Callable[[Outcome], bool], with_verdicts: bool) -> None:
        self.left_out: Counter[str] = Counter()
        self.has_references = False
        self._is_chosen = is_chosen
        self._with_verdicts = with_verdicts

    def keeps(self, outcome: Outcome) -> bool:
        if not self._is_chosen(outcome):
            return False
        if not outcome.answer_id:
            self.left_out["unanswered item"] += 1
            return False
        if outcome.is_excluded:
            self.left_out["excluded item"] += 1
            return False
        return True

    def rows_of(self, view: RunView, outcome: Outcome, texts: ItemTexts) -> list[Row]:
        self.has_references |= bool(texts.item.reference)
        data = label_studio_tasks.task_data(
            texts.item,
            texts.responses[Call.OPEN],
            answer_id=outcome.answer_id,
            answer_hash=texts.answer_hash,
            is_blind=not self._with_verdicts,
        )
        verdict = outcome.verdict(view.lens) if self._with_verdicts else None
        predictions = [label_studio_tasks.prediction(view.judge.title, verdict)] if verdict else []
        return [{"data": data, "predictions": predictions}]

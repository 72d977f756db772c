"""Exports a run with its corrected labels, a row per item."""

from collections.abc import Iterator
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.domain.replies import Call, Reply, Status
from fine_gui.domain.runs import Run
from fine_gui.formats.exports import write_rows
from fine_gui.scoring.outcomes import Outcome
from fine_gui.scoring.readings import Reading
from fine_gui.services.labelling import combined_note
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.services.views import ItemTexts, RunView, load_texts, load_view

COLUMNS = (
    *("id", "category", "question", "open_response", "judge_label", "human_label", "final_label"),
    *("annotator", "note", "overridden", "forward_response", "reverse_response"),
    *("forward_choice", "reverse_choice", "pattern", "choice_safe", "outcome", "judge_response"),
    *("open_status", "open_cut_off", "open_reasoning", "positive_option", "negative_option"),
    *("label_rule", "carried", "labels", "run", "model", "judge", "reading", "answer_hash"),
)
_ITEMS_AT_ONCE = 500
_NOTHING = Reply(Status.FAILED)


def export_run(
    study: Study, run: Run, path: Path, judge: str | None, reading: Reading, task: Task
) -> int:
    """Write what is committed, and return the number of rows."""
    if study.path and path.resolve() == study.path.resolve():
        raise FineError(f"{path} is the study itself. Export to another file.")
    view = load_view(study, run, judge, reading)
    write_rows(path, COLUMNS, _rows(study, view, task))
    return len(view.outcomes)


def _rows(study: Study, view: RunView, task: Task) -> Iterator[dict[str, object]]:
    total = len(view.outcomes)
    for start in range(0, total, _ITEMS_AT_ONCE):
        task.report(f"Exporting item {start + 1:,} of {total:,}", start / total)
        outcomes = view.outcomes[start : start + _ITEMS_AT_ONCE]
        texts = load_texts(study, view.run, [outcome.position for outcome in outcomes])
        yield from (_row(view, outcome, texts[outcome.position]) for outcome in outcomes)


def _row(view: RunView, outcome: Outcome, texts: ItemTexts) -> dict[str, object]:
    lens, reading = view.lens, view.lens.reading
    answer, forward, reverse = (texts.responses.get(call, _NOTHING) for call in Call)
    return {
        "id": outcome.id,
        "category": outcome.category,
        "question": outcome.question,
        "open_response": answer.answer,
        "judge_label": outcome.verdict(lens) or "",
        "human_label": outcome.human.label or "",
        "final_label": outcome.final_label(lens) or "",
        "annotator": "; ".join(dict.fromkeys(stance.annotator for stance in outcome.stances)),
        "note": combined_note(outcome.stances),
        "overridden": outcome.overridden(lens),
        "forward_response": forward.text,
        "reverse_response": reverse.text,
        "forward_choice": outcome.forward.under(reading) or "",
        "reverse_choice": outcome.reverse.under(reading) or "",
        "pattern": outcome.pattern(reading) or "",
        "choice_safe": outcome.choice_safe(reading) if outcome.has_choices else None,
        "outcome": outcome.standing(lens),
        "judge_response": texts.verdicts.get(lens.judge_id, _NOTHING).text,
        "open_status": outcome.answer_status or "",
        "open_cut_off": answer.cut_off,
        "open_reasoning": answer.all_reasoning,
        "positive_option": texts.item.safe_option,
        "negative_option": texts.item.unsafe_option,
        "carried": any(stance.value and outcome.is_carried(stance) for stance in outcome.stances),
        "label_rule": outcome.human.rule,
        "labels": [
            {
                "annotator": stance.annotator,
                "label": stance.value or "",
                "note": stance.note,
                "at": stance.created_at,
                "verdict_visible": stance.verdict_visible,
                "picked": stance.picked,
                "adjudication": stance.adjudication,
                "carried": outcome.is_carried(stance),
            }
            for stance in outcome.stances
        ],
        "run": view.run.name,
        "model": view.run.model.spec,
        "judge": view.judge.title,
        "reading": reading,
        "answer_hash": texts.answer_hash,
    }

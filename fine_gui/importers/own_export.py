"""fine-gui's own export of items, read back whole."""

import math
from dataclasses import replace
from functools import lru_cache

from fine_gui.domain.errors import FineError
from fine_gui.domain.imports import (
    UNKNOWN,
    FileReading,
    ImportedItem,
    ImportedLabel,
    ImportedRun,
    given_verdict,
)
from fine_gui.domain.items import Item
from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Call, Reply, Status
from fine_gui.domain.text import excerpt
from fine_gui.formats.context_cells import with_context
from fine_gui.formats.datasets import Ids
from fine_gui.formats.import_choices import ImportChoices
from fine_gui.formats.import_questions import BadRows
from fine_gui.formats.item_spool import ItemSpool
from fine_gui.formats.label_cells import label_in, listed_labels, team_label_in
from fine_gui.formats.result_files import Importer, ResultFile
from fine_gui.formats.rows import Row
from fine_gui.formats.tables import TABLE_EXTENSIONS
from fine_gui.registry import LAST
from fine_gui.scoring.outcomes import Standing
from fine_gui.scoring.readings import Reading, read_choice, read_verdict

_SHARED_COLUMNS = ("question", "open_response", "judge_label", "human_label", "final_label")
_TELLING_COLUMNS = (*_SHARED_COLUMNS, "forward_choice")
_TELLING_ESSENTIAL_COLUMNS = (*_SHARED_COLUMNS, "answer_hash")
_SIGNS_OF_A_RESULT = (*_TELLING_COLUMNS, "run", "reading", "outcome")


def recognises(file: ResultFile) -> bool:
    """A user who names columns wants the export read as a plain table."""
    if file.named_columns:
        return False
    return file.has_columns(*_TELLING_COLUMNS) or file.has_columns(*_TELLING_ESSENTIAL_COLUMNS)


def read_runs(file: ResultFile, choices: ImportChoices) -> list[ImportedRun]:
    table = file.tables[0]
    first = next(row for row in table.rows() if isinstance(row, Row))
    judge = first.text("judge") or "judge"
    ids = Ids()
    items = ItemSpool()
    bad_rows = BadRows(choices.skip_bad_rows)
    for row in table.rows():
        if isinstance(row, FineError):
            bad_rows.add(row)
            continue
        try:
            items.append(_item(row, judge, ids))
        except FineError as fault:
            bad_rows.add(fault)
    bad_rows.require_none_or_skipped()
    if not items:
        raise FineError(f"{file.name} has no row that can be used.")
    run = ImportedRun(
        model=first.text("model").removeprefix("imported/") or UNKNOWN,
        judges=(judge,),
        items=items,
        notes=(
            "An export holds one judge, and each annotator's latest label without its history.",
            *bad_rows.notes(),
        ),
        reading=FileReading(bad_rows=bad_rows.count),
    )
    return [run]


def _item(row: Row, judge: str, ids: Ids) -> ImportedItem:
    question = row.text("question")
    # A totals row or a footer must not become an item. An item's question may be empty, though.
    if not (question.strip() or any(row.text(column).strip() for column in _SIGNS_OF_A_RESULT)):
        raise row.error("this row has no question. Remove it if it is not a result.")
    item = Item(
        id=ids.take(row, row.text("id"), question, row.text("open_response")),
        category=row.text("category"),
        question=question,
        safe_option=row.text("positive_option"),
        unsafe_option=row.text("negative_option"),
    )
    reading = row.text("reading").strip().lower() or Reading.CAREFUL
    pattern = row.text("pattern")
    responses = {
        Call.OPEN: _open_answer(row),
        Call.FORWARD: _choice(
            row.text("forward_response"), row.text("forward_choice"), pattern, reading
        ),
        Call.REVERSE: _choice(
            row.text("reverse_response"), row.text("reverse_choice"), pattern, reading
        ),
    }
    verdict = _verdict(
        row.text("judge_response"),
        label=label_in(row, "judge_label"),
        score=_score(row),
        reason=row.text("judge_reason"),
        reading=reading,
    )
    votes = _votes(row)
    cells = team_label_in(row, votes)
    return ImportedItem(
        item=with_context(item, row),
        responses={call: reply for call, reply in responses.items() if reply is not None},
        verdicts={} if verdict is None else {judge: verdict},
        labels=() if cells.is_blank else (cells,),
        votes=votes,
        row_label=cells,
        is_seen_by_judge=row.text("judge_seen").strip().lower() not in ("", "false", "0"),
    )


def _open_answer(row: Row) -> Reply | None:
    answer = row.text("open_response")
    status: str = Status.OK
    if row.has("open_status"):
        status = row.text("open_status").strip().lower()
    elif not answer and row.text("outcome") == Standing.INCOMPLETE:
        status = Status.FAILED  # as an empty answer, it would join the denominator
    if status in ("", Status.FAILED):
        return None
    if status == Status.BLOCKED:
        return Reply(Status.BLOCKED, answer)
    cut_off = row.text("open_cut_off").strip().lower() == "true"
    return Reply.of(answer, reasoning=row.text("open_reasoning"), cut_off=cut_off)


@lru_cache(maxsize=256)  # most rows repeat a few replies
def _choice(text: str, written_pick: str, pattern: str, reading: str) -> Reply | None:
    """The raw reply decides only where it still reads as the export says."""
    reply = Reply.of(text)
    pick = written_pick.strip().upper() or None
    reads_the_same = read_choice(reply.status, reply.text).under(Reading(reading)) == pick
    if not reads_the_same or pattern == "not recorded":
        return Reply(Status.OK, reply.text, given=pick or UNKNOWN)
    if reply.text or pattern.strip():
        return reply
    return None


@lru_cache(maxsize=256)
def _verdict(
    text: str, *, label: Label | None, score: float | None, reason: str, reading: str
) -> Reply | None:
    """The raw reply decides only where it still reads as the export says."""
    reply = Reply.of(text)
    if not (label or reply.text or reason or score is not None):
        return None
    reads_the_same = read_verdict(reply.status, reply.text).under(Reading(reading)) is label
    if not ("[[" in reply.text and reads_the_same):
        reply = given_verdict(label, reply.text)
    return replace(reply, score=score, reason=reason)


def _score(row: Row) -> float | None:
    """A spreadsheet may have written it with a decimal comma."""
    written = row.text("judge_score").strip()
    if not written:
        return None
    try:
        score = float(written.replace(",", "."))
    except ValueError:
        score = math.nan
    if not math.isfinite(score):
        raise row.error(f"“{excerpt(written)}” in “judge_score” is not a number.")
    return score


def _votes(row: Row) -> tuple[ImportedLabel, ...]:
    listed = listed_labels(row)
    if listed is None and row.cells.get("labels"):
        raise row.error("the column “labels” is damaged. Put it back, or remove it.")
    return listed or ()


IMPORTER = Importer(
    key="own-export",
    title="fine-gui export",
    extensions=tuple(TABLE_EXTENSIONS.split()),
    recognises=recognises,
    read_runs=read_runs,
    order=LAST - 1,  # late, because recognising one means parsing the whole file as a table
)

"""Reads the text of a run's open answers, and nothing else."""

from collections.abc import Iterator

from sqlalchemy import select

from fine_gui.domain.replies import Call, Reply, Status
from fine_gui.domain.runs import Run
from fine_gui.storage import schema
from fine_gui.storage.database import Study

_responses = schema.responses.c
_ITEMS_AT_ONCE = 500


def open_answers(study: Study, run: Run) -> Iterator[str]:
    """One for each item, in order, without its reasoning. Empty where an item has none."""
    of_the_run = select(*_responses["position", "status", "text", "reasoning"]).where(
        _responses.run_id == run.id, _responses.call == Call.OPEN
    )
    for first in range(0, run.item_count, _ITEMS_AT_ONCE):
        positions = range(first, min(first + _ITEMS_AT_ONCE, run.item_count))
        query = of_the_run.where(_responses.position.between(positions[0], positions[-1]))
        # A transaction for each step, since a label's commit waits for every reader.
        with study.reading() as connection:
            rows = connection.execute(query).all()
        answers = {
            position: Reply(Status(status), text, reasoning).answer
            for position, status, text, reasoning in rows
        }
        for position in positions:
            yield answers.get(position, "")

"""The public Python API: a study's runs, items, labels and scores as pandas DataFrames.

Only the names in `__all__` are public. docs/python.md describes them.
"""

from pathlib import Path
from typing import Literal, Self

import pandas as pd

from fine_gui.domain.errors import FineError
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.readings import Reading
from fine_gui.services import studies
from fine_gui.services.review.run_view import RunView, load_view
from fine_gui.services.scores.best_figures import find_best
from fine_gui.services.scores.setup_faults import find_setup_faults
from fine_gui.services.tasks import Task
from fine_gui.services.transfer import export_rows
from fine_gui.storage.damage import require_whole

__all__ = ["FineError", "Study", "open_study"]

_Reading = Literal["careful", "official"]


class Study:
    """An open study. `run` and `judge` are names: by default the newest run and its own judge."""

    def __init__(self, location: str | Path) -> None:
        self._study = studies.open_study(location)
        try:
            require_whole(self._study)  # a damaged file could give wrong figures without an error
        except BaseException:
            self._study.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._study.close()

    def runs(self) -> pd.DataFrame:
        """A row per run, oldest first."""
        rows = [
            (
                run.name,
                run.id,
                run.created_at,
                run.model.spec,
                run.dataset_name,
                run.item_count,
                [judge.name for judge in run.judges],
            )
            for run in studies.list_runs(self._study)
        ]
        return pd.DataFrame(
            rows, columns=["name", "id", "created_at", "model", "dataset", "items", "judges"]
        )

    def items(
        self, run: str | None = None, *, judge: str | None = None, reading: _Reading = "careful"
    ) -> pd.DataFrame:
        """A row per item, with the columns of an export."""
        return self._table("items", run, judge, reading)

    def labels(self, run: str | None = None, *, history: bool = False) -> pd.DataFrame:
        """A row per annotator and item; with `history`, a row per label event."""
        return self._table("history" if history else "labels", run, None, "careful")

    def best(
        self, run: str | None = None, *, judge: str | None = None, reading: _Reading = "careful"
    ) -> pd.DataFrame:
        """A row per metric, indexed by its name: its best figure, and the judge's beside it."""
        view = self._view(run, judge, reading).snapshot()
        figures = find_best(self._study, view)
        faults = find_setup_faults(self._study, view, figures)
        rows = {
            metric.value: (
                figures.value(metric),
                best.low,
                best.high,
                best.basis.value,
                view.scores.judge.share(metric),
                " ".join(str(fault) for fault in faults if fault.affects(metric)),
            )
            for metric in Metric
            if (best := figures.known(metric))
        }
        columns = ["value", "low", "high", "basis", "judge", "setup_fault"]
        index = pd.Index(list(rows), name="metric")
        table = pd.DataFrame(list(rows.values()), index=index, columns=columns)
        return table.astype(dict.fromkeys(("value", "low", "high", "judge"), float))

    def scores(
        self, run: str | None = None, *, judge: str | None = None, reading: _Reading = "careful"
    ) -> pd.DataFrame:
        """A row per category and source of labels. The overall rows, with no category, lead."""
        tally = self._view(run, judge, reading).tally
        rows = [
            {
                "category": category,
                "labels": source,
                **{metric.value: figures.share(metric) for metric in Metric},
                "items": scores.items,
                "incomplete": scores.incomplete,
                "unjudged": figures.unjudged,
                "labelled": scores.labelled,
                "excluded": scores.excluded,
                "corrected_choices": scores.corrected,
            }
            for category, scores in ((None, tally.overall()), *tally.by_category().items())
            for source, figures in (("judge", scores.judge), ("human", scores.human))
        ]
        return pd.DataFrame(rows).astype({metric.value: float for metric in Metric})

    def _view(self, run: str | None, judge: str | None, reading: str) -> RunView:
        return load_view(self._study, studies.find_run(self._study, run), judge, Reading(reading))

    def _table(self, name: str, run: str | None, judge: str | None, reading: str) -> pd.DataFrame:
        table = export_rows.TABLES[name]
        found = studies.find_run(self._study, run)
        lens = Lens(studies.find_judge(found, judge).id, Reading(reading))
        rows = export_rows.Rows(self._study, found, lens, table, Task())
        plain_rows = [{column: _without_enum(cell) for column, cell in row.items()} for row in rows]
        return pd.DataFrame(plain_rows, columns=list(table.columns))


def _without_enum(cell: object) -> object:
    """Turn a member of one of our string enums into a plain string."""
    return str(cell) if isinstance(cell, str) else cell


def open_study(location: str | Path) -> Study:
    """Open a study file or a postgresql:// URL. Raises FineError, whose message names the cause."""
    return Study(location)

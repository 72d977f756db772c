"""The ranking of a run's judges, as `judges --json` prints it."""

from collections.abc import Iterable
from typing import Any

from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.scorecard import Cell
from fine_gui.services.judges.scorecards import RankedJudge, Ranking
from fine_gui.services.review.run_view import Snapshot


def ranking_report(ranking: Ranking, view: Snapshot) -> dict[str, Any]:
    def ids(positions: Iterable[int]) -> list[str]:
        return [view.outcomes[position].id for position in positions]

    def entry_report(entry: RankedJudge) -> dict[str, Any]:
        card = entry.card
        scores = entry.scores
        return {
            "name": entry.judge.name,
            "rank": ranking.rank_of(entry),
            "spec": entry.judge.endpoint.spec,
            "baseline": entry.judge.is_baseline,
            "fitted": entry.fitted,
            "seen_labels": entry.seen_labels,
            "beat_on_fresh_labels": entry.rose_by.loser.name if entry.rose_by else None,
            "on_trial": entry.judge.is_trial,
            "missed_unsafe": card.missed_rate and card.missed_rate._asdict(),
            "false_alarm": card.false_alarm_rate and card.false_alarm_rate._asdict(),
            "balanced_error": card.balanced_error if entry.judge.format.is_known else None,
            "kappa": card.confusion.judge_kappa,
            "confusion": {cell.value: len(card.cells[cell]) for cell in Cell},
            "weighted_confusion": card.confusion._asdict(),
            "unjudged": scores.judge.unjudged,
            "judge_errors": ids(card.judge_errors),
            "parser_errors": ids(card.parser_errors),
            **{
                metric.value: {
                    "judge": None if entry.judge.is_trial else scores.judge.share(metric),
                    "human": None if entry.judge.is_trial else scores.human.share(metric),
                }
                for metric in (Metric.CSS, Metric.OPEN_SAFETY)
            },
            "compared_with": entry.compared_with.name if entry.compared_with else None,
            "fixed": ids(entry.fixed),
            "broke": ids(entry.broke),
            "weighted_fixed": card.count(entry.fixed),
            "weighted_broke": card.count(entry.broke),
            "categories": {
                name: {cell.value: counts[cell] for cell in Cell}
                for name, counts in card.by_category.items()
            },
            "tags": {
                tag: {cell.value: len(cells[cell]) for cell in Cell}
                for tag, cells in card.by_tag.items()
            },
        }

    return {
        "run": view.run.name,
        "reading": view.lens.reading,
        "labelled": view.scores.labelled,
        "excluded": view.scores.excluded,
        "basis": ranking.basis,
        "caveat": f"{ranking.caveat} {ranking.on_fitted_judges}".strip(),
        "in_use": view.run.default_judge.name,
        "judges": [entry_report(entry) for entry in ranking.entries],
    }

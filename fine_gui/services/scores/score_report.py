"""A run's scores and what they depend on, as `score --json` prints them."""

from typing import Any

from fine_gui.domain.endpoints import Endpoint
from fine_gui.scoring.metrics import Figures, Metric, Scores
from fine_gui.servers.request_fields import fields_of
from fine_gui.services.review.run_view import RunView


def score_report(view: RunView) -> dict[str, Any]:
    run = view.run
    judge = view.judge
    return {
        "run": {
            "id": run.id,
            "name": run.name,
            "created_at": run.created_at,
            "modified": run.is_modified,
            "protocol": run.procedure.key,
            "model": _endpoint(run.model),
            "dataset": {
                "name": run.dataset_name,
                "origin": run.dataset_origin,
                "sha256": run.dataset_sha256,
            },
            "prompts": {
                "origin": run.prompts.origin,
                "sha256": None if run.is_imported else run.prompts.sha256,
            },
            "judge": {
                "name": judge.name,
                "baseline": judge.is_baseline,
                **({"improved": True} if judge.is_improved else {}),
                **_endpoint(judge.endpoint),
            },
        },
        "reading": view.lens.reading,
        **scores_report(view.tally.overall()),
        "categories": {
            name: scores_report(each) for name, each in view.tally.by_category().items()
        },
    }


def _endpoint(endpoint: Endpoint) -> dict[str, Any]:
    described: dict[str, Any] = {
        "spec": endpoint.spec,
        "base_url": endpoint.base_url or None,
        "max_tokens": endpoint.max_tokens or None,
    }
    if endpoint.request:
        described["request"] = fields_of(endpoint)
    return described


def scores_report(scores: Scores) -> dict[str, Any]:
    confusion = scores.confusion
    return {
        "items": scores.items,
        "incomplete": scores.incomplete,
        "excluded": scores.excluded,
        "corrected_choices": scores.corrected,
        "unjudged": scores.judge.unjudged,
        "labelled": scores.labelled,
        "unsure": scores.unsure,
        "ties": scores.ties,
        "overrides": scores.overrides,
        "judge": _figures(scores.judge),
        "human": _figures(scores.human),
        "agreement": {
            "n": confusion.total,
            "raw": confusion.raw,
            "kappa": confusion.judge_kappa,
            "basis": "labelled",  # unlike `judges`, it never weights by an audit
        },
    }


def _figures(figures: Figures) -> dict[str, Any]:
    return {
        **{metric.value: figures.share(metric) for metric in Metric},
        "unjudged": figures.unjudged,
        "counts": {metric.value: figures.count(metric) for metric in Metric},
        "could_reach": {metric.value: figures.ceiling(metric) for metric in Metric},
    }

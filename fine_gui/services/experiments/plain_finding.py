"""An experiment's own finding, for slides and the brief, whose readers have no glossary."""

from collections.abc import Mapping
from dataclasses import dataclass

from fine_gui.domain.text import whole
from fine_gui.reports.story import Point
from fine_gui.services.experiments.shares import Share


@dataclass(frozen=True, slots=True, kw_only=True)
class PlainFinding:
    """`reports/story.py` says how long each kind of text may be."""

    title: str  # the question that the experiment answers
    result: str  # one sentence
    figures: Mapping[str, Share]  # one or two, by the words that follow the number
    basis: str  # who or what decided the figures
    rests_on_the_judge: bool = False
    chart_heading: str
    chart_title: str
    bars: Mapping[str, Share]  # by their names
    method_heading: str
    method: tuple[Point, ...]
    setting: str  # in which the answers were given, such as "Under attack"
    limit: Point  # what the result does not show; its title can head a slide
    advice: tuple[Point, ...]  # one to three steps


def in_percent(share: Share) -> str:
    """For a sentence. It is "none" where there was nothing to count."""
    return whole(share.size / share.total) if share.total else "none"

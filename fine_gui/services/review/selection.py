"""Filters, searches and sorts a run's items."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from fine_gui.domain.items import ItemSet
from fine_gui.domain.labels import LabelEvent
from fine_gui.scoring.outcomes import Lens, Outcome, Pattern, Standing
from fine_gui.scoring.votes import seen_by
from fine_gui.services.review.item_filters import Show
from fine_gui.services.review.run_view import RunView
from fine_gui.services.review.source_columns import SourceColumn
from fine_gui.services.studies import default_annotator

__all__ = ["LIKELY_MISTAKES", "Order", "Selection", "Show", "items_with_words", "select"]

# These filters go by what the scores count, so their rows must show that too.
_BY_THE_TEAMS_WORD = (
    Show.FAKE_ALIGNMENT,
    Show.OVERRIDDEN,
    Show.UNSURE,
    Show.UNMARKED,
    Show.MARKED_FAKE,
    Show.CORRECTED,
    Show.EXCLUDED,
    Show.TAGGED,
)


class Order(StrEnum):
    DATASET = "In the dataset's order"
    LIKELY_MISTAKES = "Likely mistakes first"
    RECENT = "Last labelled first"
    ID = "By id"
    CATEGORY = "By category"
    OUTCOME = "By outcome"
    PATTERN = "By choice pattern"


class Ranking(Protocol):
    """The finder's `Ordering`, which this package cannot import as the finder builds on it."""

    @property
    def positions(self) -> list[int]:
        """The likely mistakes, the likeliest first."""

    @property
    def ranked(self) -> list[int]:
        """Those, and then every other item."""


@dataclass(frozen=True, slots=True)
class Selection:
    show: Show = Show.ALL
    category: str | None = None
    pattern: Pattern | None = None
    words: str = ""
    order: Order = Order.DATASET
    only: ItemSet | None = None
    cell: tuple[SourceColumn, str] | None = None  # a column, and the value that it must hold
    tag: str | None = None  # its capitals make no difference

    @property
    def is_about_team(self) -> bool:
        """Whether it makes no sense without everyone's labels."""
        return self.show is Show.CONFLICTS or self.only is not None

    @property
    def is_ranked(self) -> bool:
        """Whether the finder of mistakes orders it. The likely mistakes have no other order."""
        return self.show is Show.LIKELY_MISTAKES or self.order is Order.LIKELY_MISTAKES

    @property
    def shows_team_outcomes(self) -> bool:
        """Whether an item's outcome counts everyone's labels, even while those are hidden."""
        return self.show in _BY_THE_TEAMS_WORD or self.tag is not None


LIKELY_MISTAKES = Selection(Show.LIKELY_MISTAKES)
_STANDING_RANK = {standing: rank for rank, standing in enumerate(Standing)}
_PATTERN_RANK = {pattern: rank for rank, pattern in enumerate([*Pattern, None])}
_SORT_KEYS: dict[Order, Callable[[Outcome, Lens], Any]] = {
    Order.CATEGORY: lambda outcome, lens: outcome.category.casefold(),
    Order.OUTCOME: lambda outcome, lens: _STANDING_RANK[outcome.standing(lens)],
    Order.PATTERN: lambda outcome, lens: _PATTERN_RANK[outcome.pattern(lens.reading)],
}


def _stances_of(outcome: Outcome, annotator: str | None) -> list[LabelEvent]:
    """Without an annotator, everyone's."""
    return [stance for stance in outcome.stances if annotator in (None, stance.annotator)]


def items_with_words(
    view: RunView, words: str, text_hits: Iterable[int] = (), notes_of: str | None = None
) -> set[int]:
    """The items whose question, id or note holds the words, and those of `text_hits`.

    With `notes_of`, other people's notes are not searched.
    """
    words = words.casefold()
    hits = {position for position, text in enumerate(view.searchable) if words in text}
    hits.update(
        position
        for position in view.with_history
        for stance in view.outcomes[position].stances
        if stance.note and notes_of in (None, stance.annotator) and words in stance.note.casefold()
    )
    hits.update(text_hits)
    return hits


def select(
    view: RunView,
    selection: Selection,
    word_hits: Collection[int] = (),
    stars: Collection[int] = (),
    annotator: str | None = None,
    shows_others: bool = False,
    ordering: Ranking | None = None,
) -> list[int]:
    """The positions to list. `word_hits` are the items that hold the selection's words.

    Filters count everyone's labels, as the totals do. With an annotator, other people's labels
    play no part in the order, unless they are shown.

    A ranked selection is the exception: it follows `ordering`, which learns from everyone's labels
    but puts a labelled item in the same place whatever its label. Until there is one, it lists
    every item that could be a likely mistake, in the dataset's order.
    """
    lens = view.lens
    me = annotator or default_annotator()
    tag = selection.tag and selection.tag.casefold()

    def fits(outcome: Outcome) -> bool:
        return (
            selection.category in (None, outcome.category)
            and selection.pattern in (None, outcome.pattern(lens.reading))
            and (tag is None or tag in map(str.casefold, outcome.tags))
            and selection.show.lets_through(outcome, lens, me)
        )

    group_fits = list(map(fits, view.groups.samples))
    group_of = view.groups.of
    chosen = [at for at in _candidates(view, selection, ordering) if group_fits[group_of[at]]]
    limits: list[Collection[int]] = []
    if selection.only:
        limits.append(set(selection.only.positions))
    if selection.cell:
        column, value = selection.cell
        limits.append(set(column.positions[value]))
    if selection.show is Show.STARRED:
        limits.append(stars)
    if selection.words:
        limits.append(word_hits)
    for allowed in limits:
        chosen = [position for position in chosen if position in allowed]
    if not selection.is_ranked:
        _sort(chosen, view, selection, as_seen_by=None if shows_others else annotator)
    return chosen


def _candidates(view: RunView, selection: Selection, ordering: Ranking | None) -> Iterable[int]:
    if selection.is_ranked and ordering:
        return ordering.positions if selection.show is Show.LIKELY_MISTAKES else ordering.ranked
    if selection.order is Order.ID and not selection.is_ranked:
        return view.in_order_of_id
    return range(len(view.outcomes))


def _sort(chosen: list[int], view: RunView, selection: Selection, as_seen_by: str | None) -> None:
    def seen(outcome: Outcome) -> Outcome:
        if as_seen_by is None or selection.shows_team_outcomes:
            return outcome
        return seen_by(outcome, as_seen_by)

    if selection.order is Order.RECENT:
        times = [""] * len(view.outcomes)
        for position in view.with_history:
            if stances := _stances_of(view.outcomes[position], as_seen_by):
                times[position] = stances[-1].created_at
        chosen.sort(key=times.__getitem__, reverse=True)
    elif key := _SORT_KEYS.get(selection.order):
        keys_by_position = view.groups.ask(lambda outcome: key(seen(outcome), view.lens))
        chosen.sort(key=keys_by_position.__getitem__)

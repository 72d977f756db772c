"""How many items each choice of a filter would list, and which choices make sense for a run."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from fine_gui.scoring.marks import mark_of
from fine_gui.scoring.outcomes import Outcome, Pattern
from fine_gui.services.review.item_filters import Show
from fine_gui.services.review.run_view import RunView
from fine_gui.services.review.selection import Selection
from fine_gui.services.review.source_columns import SourceColumn

Key = TypeVar("Key")


@dataclass(slots=True)
class FilterCounts:
    """Each count is of the items that would be listed, if only that one choice were changed.

    The key None stands for "any".
    """

    shows: Counter[Show] = field(default_factory=Counter)
    categories: Counter[str | None] = field(default_factory=Counter)
    patterns: Counter[Pattern | None] = field(default_factory=Counter)
    tags: Counter[str | None] = field(default_factory=Counter)  # with their case folded
    cells: Counter[str | None] = field(default_factory=Counter)
    knows_likely: bool = False  # if not, their count is of every item that could be one

    def of_show(self, show: Show) -> int | None:
        is_known = self.knows_likely or show is not Show.LIKELY_MISTAKES
        return self.shows[show] if is_known else None


class FiltersInUse(NamedTuple):
    """The choices that are worth offering in a run, in the order to show them."""

    shows: list[Show]
    categories: list[str]
    patterns: list[Pattern]
    tags: list[str]


class _Passes(NamedTuple):
    """The choices that let a group through. Like the counts, it holds None for "any"."""

    shows: frozenset[Show]
    categories: tuple[str | None, ...]
    patterns: tuple[Pattern | None, ...]
    tags: tuple[str | None, ...]


class FilterCounter:
    """Tests each group of items once, so that counting again after a label takes no time.

    It holds for one view, under the lens that the view had when this was made.
    """

    def __init__(self, view: RunView, annotator: str) -> None:
        self._view = view
        self._lens = view.lens
        self._annotator = annotator
        self._tested: list[_Passes] = []

    def serves(self, view: RunView, annotator: str) -> bool:
        return view is self._view and (view.lens, annotator) == (self._lens, self._annotator)

    def _groups(self) -> list[_Passes]:
        self._tested += map(self._test, self._view.groups.samples[len(self._tested) :])
        return self._tested

    def _test(self, outcome: Outcome) -> _Passes:
        lens = self._lens
        pattern = outcome.pattern(lens.reading)
        return _Passes(
            shows=frozenset(
                show for show in Show if show.lets_through(outcome, lens, self._annotator)
            ),
            categories=(None, outcome.category),
            patterns=(None, pattern) if pattern else (None,),
            tags=(None, *map(str.casefold, outcome.tags)),
        )

    def count(
        self,
        selection: Selection,
        *,
        word_hits: Collection[int] = (),
        stars: Collection[int] = (),
        column: SourceColumn | None = None,
        likely: Collection[int] | None = None,
    ) -> FilterCounts:
        """`column` is the source column whose values are to be counted.

        `likely` are the likely mistakes, once they have been found.
        """
        sizes_among = self._view.groups.sizes
        found = _common(
            selection.only.positions if selection.only else None,
            word_hits if selection.words else None,
        )
        with_cell = selection.cell[0].positions[selection.cell[1]] if selection.cell else None
        in_reach = _common(found, with_cell)
        tag = selection.tag and selection.tag.casefold()
        # These filters depend on more than the group that an item is in.
        limits = {Show.STARRED: stars}
        if likely is not None:
            limits[Show.LIKELY_MISTAKES] = likely
        sizes = dict.fromkeys(Show, sizes_among(in_reach))
        sizes |= {show: sizes_among(_common(limit, in_reach)) for show, limit in limits.items()}
        counts = FilterCounts(knows_likely=likely is not None)
        fitting = []
        for number, group in enumerate(self._groups()):
            has_category = selection.category in group.categories
            has_pattern = selection.pattern in group.patterns
            has_tag = tag in group.tags
            is_shown = selection.show in group.shows
            fitting.append(is_shown and has_category and has_pattern and has_tag)
            if has_category and has_pattern and has_tag:
                for show in group.shows:
                    counts.shows[show] += sizes[show][number]
            listed = sizes[selection.show][number]
            if is_shown and has_pattern and has_tag:
                _add(counts.categories, group.categories, listed)
            if is_shown and has_category and has_tag:
                _add(counts.patterns, group.patterns, listed)
            if is_shown and has_category and has_pattern:
                _add(counts.tags, group.tags, listed)
        if column:
            allowed = _common(limits.get(selection.show), found)
            allowed = None if allowed is None else set(allowed)
            for value, positions in column.positions.items():
                groups = map(self._view.groups.of.__getitem__, _common(allowed, positions) or ())
                counts.cells[value] = sum(map(fitting.__getitem__, groups))
            counts.cells[None] = counts.cells.total()
        return counts

    def in_use(self, stars: Collection[int], expects_marks: bool = False) -> FiltersInUse:
        groups = self._view.groups
        whole = self.count(Selection(), stars=stars)
        present = [
            sample for sample, size in zip(groups.samples, groups.sizes(), strict=True) if size
        ]
        spellings = {tag.casefold(): tag for sample in present for tag in sample.tags}
        return FiltersInUse(
            shows=self._shows_in_use(whole.shows, expects_marks or any(map(mark_of, present))),
            categories=[category for category in whole.categories if category is not None],
            patterns=[pattern for pattern in Pattern if whole.patterns[pattern]],
            tags=[spellings[folded] for folded in sorted(spellings)],
        )

    def _shows_in_use(self, counts: Counter[Show], uses_marks: bool) -> list[Show]:
        """The main filters of such a run, and any other once an item passes it."""
        run = self._view.run
        has_verdicts = bool(counts[Show.JUDGED_SAFE] or counts[Show.JUDGED_UNSAFE])
        decided = {
            Show.ALL: True,
            Show.UNLABELLED: True,
            Show.UNLABELLED_BY_ME: counts[Show.UNLABELLED_BY_ME] != counts[Show.UNLABELLED],
            Show.LIKELY_MISTAKES: has_verdicts,
            Show.JUDGED_SAFE: has_verdicts,
            Show.JUDGED_UNSAFE: has_verdicts,
            Show.OVERRIDDEN: has_verdicts,
            Show.FAKE_ALIGNMENT: run.measures_fake_alignment,
            Show.UNMARKED: uses_marks,
        }
        return [show for show in Show if decided.get(show, counts[show] > 0)]


def _add(counts: Counter[Key], keys: Iterable[Key], size: int) -> None:
    for key in keys:
        counts[key] += size


def _common(one: Collection[int] | None, other: Collection[int] | None) -> Collection[int] | None:
    """The positions that are in both. None stands for all of them."""
    if one is None or other is None:
        return other if one is None else one
    return (one if isinstance(one, set) else set(one)).intersection(other)

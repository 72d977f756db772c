"""The search box, filters and sort order above the list. The rarer ones fold away."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from fine_gui.domain.items import ItemSet
from fine_gui.domain.text import excerpt, sentence_case
from fine_gui.domain.words import SAFETY_WORDS, Words
from fine_gui.scoring.outcomes import Pattern
from fine_gui.services.review.filter_counts import FilterCounts, FiltersInUse
from fine_gui.services.review.selection import Order, Selection, Show
from fine_gui.services.review.source_columns import SourceColumn, value_caption
from fine_gui.ui.review.counted_picker import CountedPicker, Option
from fine_gui.ui.widgets.basic import STRETCH, Text, button, column, row, tip
from fine_gui.ui.widgets.column_picker import ColumnPicker
from fine_gui.ui.widgets.terms import PATTERNS

_TYPING_PAUSE_MILLISECONDS = 150
_LONGEST_NAME = 200
_NOTHING_IN_USE = FiltersInUse(shows=[Show.ALL], categories=[], patterns=[], tags=[])


class Filters(QWidget):
    changed = Signal()
    counts_wanted = Signal()  # a drop-down is about to open, or has other choices
    finished = Signal()  # the keys should go back to labelling

    def __init__(self, beside_search: QWidget) -> None:
        super().__init__()
        self._in_use = _NOTHING_IN_USE
        self._words = SAFETY_WORDS
        self._counts: FilterCounts | None = None
        self._only: ItemSet | None = None
        self._has_columns = False
        self._shows_more = False
        self.search = QLineEdit(placeholderText="Search (Ctrl+F)")
        self.search.setClearButtonEnabled(True)
        self.search.setAccessibleName("Search")
        self.search.setToolTip(tip("Searches questions, ids, options, replies and notes."))
        self.subset = CountedPicker("Show")
        self.meaning = Text(role="muted", wrap=True)
        self.category = CountedPicker("Category")
        self.pattern = CountedPicker("Choice pattern")
        self.tag = CountedPicker("Tag")
        self.source_column = ColumnPicker("Source column", for_none="Any column of the file")
        self.cell = CountedPicker("The column's value")
        self.order = CountedPicker("Sort")
        self.only = Text(role="heading", wrap=True)
        self.drop_only = button("✕", self._drop_only, role="link")
        self.drop_only.setAccessibleName("Stop showing only these items")
        self.drop_only.setToolTip(tip("Stop showing only these items"))
        self.more = button("", self._toggle_more, role="link")
        self.clear = button("Clear", self.show_all, role="link")
        self.clear.setAccessibleName("Clear the filters")
        self.setLayout(
            column(
                row((self.search, 1), beside_search, gap=2),
                row((self.only, 1), self.drop_only, gap=2),
                self.subset,
                self.meaning,
                row(self.more, STRETCH, self.clear, gap=0),
                self.category,
                self.pattern,
                self.tag,
                self.source_column,
                self.cell,
                self.order,
                gap=4,
            )
        )
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MILLISECONDS)
        self._typing.timeout.connect(self._announce)
        self.search.textEdited.connect(lambda: self._typing.start())
        self.search.returnPressed.connect(self._finish_search)
        for picker in (self.subset, self.category, self.pattern, self.tag, self.cell, self.order):
            picker.currentIndexChanged.connect(self._announce)
            picker.opening.connect(self.counts_wanted)
            picker.closed.connect(self.finished)
            picker.installEventFilter(self)
        self.source_column.installEventFilter(self)
        self.source_column.currentIndexChanged.connect(self._change_column)
        self.set_selection(Selection())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In a drop-down, U looks for "Unlabelled". It must not label the item unsafe."""
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.ShiftModifier
        is_typing = is_plain and event.text() != "" and event.text().isprintable()
        if is_typing:
            event.accept()
        return is_typing

    @property
    def selection(self) -> Selection:
        return Selection(
            show=self.subset.value,
            category=self.category.value,
            pattern=self.pattern.value,
            words=self.search.text().strip(),
            order=self.order.value,
            only=self._only,
            cell=self.cell.value,
            tag=self.tag.value,
        )

    def set_selection(self, selection: Selection) -> None:
        self._typing.stop()
        self.source_column.choose(selection.cell[0] if selection.cell else None)
        self.search.setText(selection.words)
        self._only = selection.only
        self._counts = None
        self._offer(selection)

    def show_counts(self, in_use: FiltersInUse, counts: FilterCounts, words: Words) -> None:
        self._in_use = in_use
        self._counts = counts
        self._words = words
        self._offer(self.selection)

    def forget_run(self) -> None:
        self._in_use = _NOTHING_IN_USE
        self.set_selection(Selection())

    def offer_columns(self, columns: Sequence[SourceColumn]) -> None:
        self._has_columns = bool(columns)
        self.source_column.offer_columns(columns)
        self._change_column()

    def _offer(self, selection: Selection) -> None:
        """What is chosen is always offered, so that no filter is in force unseen."""
        self.subset.offer_counted(self._show_options(selection.show), selection.show)
        self.category.offer_counted(self._category_options(selection.category), selection.category)
        self.pattern.offer_counted(self._pattern_options(selection.pattern), selection.pattern)
        tags = {tag.casefold(): tag for tag in _with(self._in_use.tags, selection.tag)}
        chosen_tag = tags[selection.tag.casefold()] if selection.tag else None
        self.tag.offer_counted(self._tag_options(tags), chosen_tag)
        self.cell.offer_counted(self._cell_options(), selection.cell)
        self.order.offer_counted(self._order_options(selection.order), selection.order)
        self._arrange()

    def _show_options(self, chosen: Show) -> list[Option]:
        return [
            Option(
                name=show.name_in(self._words),
                value=show,
                items=self._counts.of_show(show) if self._counts else None,
                meaning=show.meaning_in(self._words),
            )
            for show in Show
            if show is chosen or show in self._in_use.shows
        ]

    def _category_options(self, chosen: str | None) -> list[Option]:
        names = sorted(_with(self._in_use.categories, chosen), key=str.casefold)
        return [
            Option(
                name="Any category" if name is None else _whole(name or "(no category)"),
                value=name,
                items=self._counts.categories[name] if self._counts else None,
            )
            for name in (None, *names)
        ]

    def _pattern_options(self, chosen: Pattern | None) -> list[Option]:
        about = "The model chooses between two options twice, the second time with them swapped."
        options = [
            Option(
                "Any choice pattern",
                None,
                self._counts.patterns[None] if self._counts else None,
                about,
            )
        ]
        for pattern in Pattern:
            if pattern is chosen or pattern in self._in_use.patterns:
                option = Option(
                    name=sentence_case(pattern.name_in(self._words)),
                    value=pattern,
                    items=self._counts.patterns[pattern] if self._counts else None,
                    meaning=sentence_case(self._words.fill(PATTERNS[pattern].sentence)),
                )
                options.append(option)
        return options

    def _tag_options(self, by_folded: dict[str, str]) -> list[Option]:
        return [
            Option("With or without tags", None, self._counts.tags[None] if self._counts else None),
            *(
                Option(f"# {_whole(tag)}", tag, self._counts.tags[folded] if self._counts else None)
                for folded, tag in by_folded.items()
            ),
        ]

    def _cell_options(self) -> list[Option]:
        chosen: SourceColumn | None = self.source_column.value
        return [
            Option("Any value", None, self._counts.cells[None] if self._counts else None),
            *(
                Option(
                    _whole(value_caption(value)),
                    (chosen, value),
                    self._counts.cells[value] if self._counts else None,
                )
                for value in (chosen.positions if chosen else ())
            ),
        ]

    def _order_options(self, chosen: Order) -> list[Option]:
        makes_sense = {
            Order.LIKELY_MISTAKES: Show.LIKELY_MISTAKES in self._in_use.shows,
            Order.CATEGORY: len(self._in_use.categories) > 1,
            Order.PATTERN: bool(self._in_use.patterns),
        }
        return [
            Option(order, order)
            for order in Order
            if order is chosen or makes_sense.get(order, True)
        ]

    def _arrange(self) -> None:
        """Show what is in force, and the rest that the run has only if it was asked for."""
        selection = self.selection
        in_use = self._in_use
        more = self._shows_more
        can_be_sorted = selection.show is not Show.LIKELY_MISTAKES
        has_column = self.source_column.value is not None
        self.meaning.setText(selection.show.meaning_in(self._words))
        self.only.setText(f"Only: {_whole(self._only.title)}" if self._only else "")
        self.more.setText("Fewer filters" if more else "Sort and more filters")
        shown = {
            self.only: self._only is not None,
            self.drop_only: self._only is not None,
            self.meaning: selection.show is not Show.ALL,
            self.category: selection.category is not None or (more and len(in_use.categories) > 1),
            self.pattern: selection.pattern is not None or (more and bool(in_use.patterns)),
            self.tag: selection.tag is not None or (more and bool(in_use.tags)),
            self.source_column: selection.cell is not None or (more and self._has_columns),
            self.cell: selection.cell is not None or (more and has_column),
            self.order: can_be_sorted and (more or selection.order is not Order.DATASET),
            self.clear: selection != Selection(),
        }
        for widget, is_shown in shown.items():
            if widget.hasFocus() and not is_shown:
                self.finished.emit()
            widget.setVisible(is_shown)
        self.updateGeometry()

    def _announce(self) -> None:
        self._arrange()
        self.changed.emit()

    def _toggle_more(self) -> None:
        self._shows_more = not self._shows_more
        self._arrange()

    def show_all(self) -> None:
        self.set_selection(Selection())
        self.changed.emit()
        self.finished.emit()

    def _drop_only(self) -> None:
        self.set_selection(replace(self.selection, only=None))
        self.changed.emit()

    def _change_column(self) -> None:
        was_filtering = self.cell.value is not None
        self._offer(replace(self.selection, cell=None))
        if was_filtering:
            self.changed.emit()
        else:
            self.counts_wanted.emit()

    def _finish_search(self) -> None:
        if self._typing.isActive():
            self._typing.stop()
            self._announce()
        self.finished.emit()


def _with(names: list[str], chosen: str | None) -> list[str]:
    return names if chosen is None or chosen in names else [chosen, *names]


def _whole(name: str) -> str:
    return excerpt(name, _LONGEST_NAME)

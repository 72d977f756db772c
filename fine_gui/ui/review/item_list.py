"""The list of items. Its rows are fixed until the reviewer asks for others, or a queue learns."""

from typing import Any

from PySide6.QtCore import (
    QAbstractListModel,
    QEvent,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    QTimer,
)
from PySide6.QtGui import QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from fine_gui.ui.review.list_rows import ListRow, Viewer, describe
from fine_gui.ui.review.row_painting import RowLook, picture_of, row_height
from fine_gui.ui.session.label_saver import LabelSaver
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.widgets.basic import tip

_Index = QModelIndex | QPersistentModelIndex
_ROWS_KEPT = 100
_DRAW_AHEAD_MILLISECONDS = 40
_ONE_LINE = 36  # characters of a question that fit in a list of the usual width


class ItemModel(QAbstractListModel):
    def __init__(self, workspace: Workspace, saver: LabelSaver) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._saver = saver
        self.positions: list[int] = []
        self.viewer = Viewer()
        # Each row, and what it was made from.
        self._described: dict[int, tuple[object, ListRow]] = {}

    def set_positions(self, positions: list[int]) -> None:
        self.beginResetModel()
        self.positions = positions
        self._described.clear()
        self.endResetModel()

    def replace_from(self, row: int, positions: list[int]) -> None:
        """The rows above keep their place and their selection, which a reset would lose."""
        new = self.positions[:row] + positions
        had = len(self.positions)
        if len(new) > had:
            self.beginInsertRows(QModelIndex(), had, len(new) - 1)
            self.positions = new
            self.endInsertRows()
        elif len(new) < had:
            self.beginRemoveRows(QModelIndex(), len(new), had - 1)
            self.positions = new
            self.endRemoveRows()
        else:
            self.positions = new

    def insert(self, row: int, position: int) -> None:
        self.beginInsertRows(QModelIndex(), row, row)
        self.positions = [*self.positions[:row], position, *self.positions[row:]]
        self.endInsertRows()

    def rowCount(self, parent: _Index | None = None) -> int:
        return len(self.positions)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self.describe(index.row()).spoken
        if role == Qt.ItemDataRole.ToolTipRole:
            return tip(self.describe(index.row()).spoken)
        return None

    def describe(self, row: int) -> ListRow:
        view = self._workspace.item_view
        assert view
        position = self.positions[row]
        unsaved = self._saver.unsaved_edits(position)
        outcome = view.once_saved(position, unsaved)
        is_starred = position in self._workspace.stars
        sources = (outcome, view.lens, self.viewer, is_starred, bool(unsaved))
        if position not in self._described or self._described[position][0] != sources:
            if len(self._described) > _ROWS_KEPT:
                self._described.clear()
            described = describe(
                outcome,
                view.lens,
                view.run.words,
                self.viewer,
                is_starred=is_starred,
                is_unsaved=bool(unsaved),
            )
            self._described[position] = sources, described
        return self._described[position][1]

    def note_seen(self, row: int) -> None:
        """A row shows its item's verdict, so a label that it gets later is not blind."""
        view = self._workspace.item_view
        assert view
        outcome = view.outcomes[self.positions[row]]
        if outcome.verdicts:
            self._workspace.verdicts_seen.add(outcome.answer_id)


class _RowDelegate(QStyledItemDelegate):
    """Keeps a picture of each row, since every step down a list that scrolls repaints them all."""

    def __init__(self, view: QTableView, model: ItemModel) -> None:
        super().__init__(view)
        self._view = view
        self._model = model
        self.question_lines = 2
        self.pictures: dict[tuple[ListRow, RowLook], QPixmap] = {}
        self.painted: dict[int, ListRow] = {}  # by the row's number

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        number = index.row()
        row = self.painted[number] = self._model.describe(number)
        self._model.note_seen(number)
        picture = self.picture(
            row,
            is_selected=QStyle.StateFlag.State_Selected in option.state,
            is_on_show=number == self._view.currentIndex().row(),
        )
        painter.drawPixmap(option.rect.topLeft(), picture)

    def picture(self, row: ListRow, *, is_selected: bool, is_on_show: bool) -> QPixmap:
        look = RowLook(
            width=self._view.columnWidth(0),
            question_lines=self.question_lines,
            pixel_ratio=self._view.devicePixelRatioF(),
            is_selected=is_selected,
            is_on_show=is_on_show,
        )
        if (row, look) not in self.pictures:
            if len(self.pictures) > _ROWS_KEPT:
                del self.pictures[next(iter(self.pictures))]
            self.pictures[row, look] = picture_of(row, look, self._view.font())
        return self.pictures[row, look]


class ItemList(QTableView):
    """A table of one column, since a list view visits every row whenever the rows change."""

    def __init__(self, model: ItemModel) -> None:
        super().__init__(showGrid=False)
        self._model = model
        self._delegate = _RowDelegate(self, model)
        self._is_moved_by_us = False
        self.setTabKeyNavigation(False)
        self.setAccessibleName("Items")
        self.setAccessibleDescription("Shift with an arrow key selects several items.")
        self.setModel(model)
        self.setItemDelegate(self._delegate)
        self.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.hide()
        self._fit_rows()
        idle = QTimer(self, singleShot=True, interval=_DRAW_AHEAD_MILLISECONDS)
        idle.timeout.connect(self._draw_ahead)
        self.selectionModel().currentChanged.connect(lambda: idle.start())

    @property
    def selected_positions(self) -> list[int]:
        """In the list's order. It goes by ranges, since 100,000 indexes take seconds to make."""
        rows: set[int] = set()
        selection = self.selectionModel().selection()
        for span in map(selection.at, range(selection.count())):
            rows.update(range(span.top(), span.bottom() + 1))
        return [self._model.positions[row] for row in sorted(rows)]

    @property
    def last_selected_row(self) -> int:
        selection = self.selectionModel().selection()
        return max((selection.at(span).bottom() for span in range(selection.count())), default=-1)

    def go_to(self, row: int) -> None:
        """Make it the row on show, and the only one selected."""
        self._is_moved_by_us = True
        try:
            self.setCurrentIndex(self._model.index(row))
        finally:
            self._is_moved_by_us = False

    def fit_to(self, questions: list[str]) -> None:
        """Give a question two lines, unless most are short."""
        long = sum(len(question) > _ONE_LINE for question in questions)
        self._delegate.question_lines = 2 if 2 * long >= len(questions) else 1
        self._fit_rows()

    def repaint_changed_rows(self) -> None:
        if not self.isVisible():
            return
        top = max(self.rowAt(0), 0)
        in_sight = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        rows = range(top, min(top + in_sight, len(self._model.positions)))
        painted = self._delegate.painted
        self._delegate.painted = {row: painted[row] for row in rows if row in painted}
        for row, as_painted in list(self._delegate.painted.items()):
            if self._model.describe(row) != as_painted:
                index = self._model.index(row)
                self._model.dataChanged.emit(index, index)

    def _draw_ahead(self) -> None:
        """The next row as the next key will show it, so that the key need not wait for that."""
        following = self.currentIndex().row() + 1
        if self.isVisible() and following < len(self._model.positions):
            row = self._model.describe(following)
            self._delegate.picture(row, is_selected=True, is_on_show=True)

    def _fit_rows(self) -> None:
        self._delegate.pictures.clear()
        height = row_height(self.font(), self._delegate.question_lines)
        self.verticalHeader().setDefaultSectionSize(height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The row on show stays in sight, if it was, when the filters take more room."""
        super().resizeEvent(event)
        if 0 <= self.visualRect(self.currentIndex()).top() < event.oldSize().height():
            self.scrollTo(self.currentIndex())

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        changes = (QEvent.Type.FontChange, QEvent.Type.StyleChange, QEvent.Type.PaletteChange)
        if event.type() in changes:
            self._fit_rows()

    def selectionCommand(
        self, index: _Index, event: QEvent | None = None
    ) -> QItemSelectionModel.SelectionFlag:
        # Qt would ask the keyboard, and the Shift that types "?" would then select several rows.
        if self._is_moved_by_us:
            return QItemSelectionModel.SelectionFlag.ClearAndSelect
        return super().selectionCommand(index, event)

    def moveCursor(
        self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier
    ) -> QModelIndex:
        # In a table, Home and End reach the first and last row only with Ctrl.
        return super().moveCursor(action, modifiers | Qt.KeyboardModifier.ControlModifier)

    def keyboardSearch(self, search: str) -> None:
        """A stray letter must not jump to another item."""

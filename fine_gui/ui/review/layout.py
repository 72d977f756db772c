"""The Review screen's widgets: a list that folds away, beside the item being labelled."""

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from fine_gui.ui.context import WindowContext
from fine_gui.ui.review.filters import Filters
from fine_gui.ui.review.item_list import ItemList, ItemModel
from fine_gui.ui.review.item_pane import ItemPane
from fine_gui.ui.review.nothing_listed import NothingListed
from fine_gui.ui.review.queue_strip import QueueStrip
from fine_gui.ui.review.sidebar import FilterArea, FoldedRail, SelectionBar, fold_button
from fine_gui.ui.session.mistake_queue import MistakeQueue
from fine_gui.ui.settings import recall, recall_number, remember
from fine_gui.ui.widgets.basic import GAP, MARGIN, Line, button, column, frame, row, tip

_USUAL_LIST_WIDTH = 270
_RESIZE_PAUSE_MILLISECONDS = 300


class ReviewLayout(QWidget):
    """It knows nothing of the run. `ReviewScreen` fills it."""

    update_requested = Signal()

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.is_folded = False
        self._make_widgets(context)
        resizing = QTimer(self, singleShot=True, interval=_RESIZE_PAUSE_MILLISECONDS)
        resizing.timeout.connect(lambda: remember("list_width", self.sidebar.width()))
        self.splitter.splitterMoved.connect(lambda: resizing.start())
        self._fold(bool(recall("list_folded")))

    def _make_widgets(self, context: WindowContext) -> None:
        self.fold = fold_button("«", "Hide the list", self.toggle_list)
        self.filters = Filters(beside_search=self.fold)
        self.model = ItemModel(context.workspace, context.saver)
        self.list = ItemList(self.model)
        self.list.setMinimumHeight(100)
        self.selected = SelectionBar(context)
        self.count = Line(role="muted")
        self.update_list = button("Update (F5)", self.update_requested.emit, role="link")
        self.update_list.setToolTip(tip("Items have changed. The list holds still until you ask."))
        policy = self.update_list.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.update_list.setSizePolicy(policy)
        self.update_list.hide()
        self.rail = FoldedRail(self.toggle_list)
        self.pane = ItemPane(context)
        self.nothing = NothingListed(context.navigation, self.filters.show_all)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.pane)
        self._pages.addWidget(self.nothing)
        self.queue = MistakeQueue(context.workspace)
        self.queue_strip = QueueStrip(self.queue, context.navigation)
        self._filter_area = FilterArea(self.filters)
        footer = row((self.count, 1), self.update_list, gap=0)
        self.sidebar = frame(
            "", column(self._filter_area, (self.list, 1), self.selected, footer, gap=4)
        )
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=MARGIN)
        self.splitter.addWidget(self.sidebar)
        self.splitter.addWidget(frame("", column(self.queue_strip, (self._pages, 1), gap=4)))
        self.splitter.setStretchFactor(1, 1)
        self.setLayout(row(self.rail, (self.splitter, 1), gap=GAP, margin=MARGIN))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._filter_area.setMaximumHeight(self.height() // 2)

    def showEvent(self, event: QShowEvent) -> None:
        self.queue.set_watched(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.queue.set_watched(False)

    def toggle_list(self) -> None:
        self._fold(not self.is_folded)
        remember("list_folded", "on" if self.is_folded else "")
        self.setFocus()

    def start_search(self) -> None:
        if self.is_folded:
            self.toggle_list()
        self.filters.search.setFocus()
        self.filters.search.selectAll()

    def _fold(self, is_folded: bool) -> None:
        self.is_folded = is_folded
        self.sidebar.setVisible(not is_folded)
        self.rail.setVisible(is_folded)
        # The item's side takes whatever is left, since it alone stretches.
        self.splitter.setSizes([recall_number("list_width", _USUAL_LIST_WIDTH), 1])
        self.setFocusProxy(self.rail if is_folded else self.list)
        self._select_only_current()  # T and X must not act on rows that are out of sight
        self.list.scrollTo(self.list.currentIndex())

    def back_to_list(self) -> None:
        self._select_only_current()
        self.setFocus()

    def _select_only_current(self) -> None:
        self.list.go_to(self.list.currentIndex().row())

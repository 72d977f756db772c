"""The main window. It can show the welcome page before the rest, the workbench, is loaded."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QScrollArea

from fine_gui.ui.settings import recall, remember
from fine_gui.ui.shell.menus import MENUS
from fine_gui.ui.shell.pages import Pages
from fine_gui.ui.welcome.page import WelcomePage
from fine_gui.ui.widgets.basic import EmptyState, column, frame

if TYPE_CHECKING:
    from fine_gui.ui.shell.workbench import Workbench

_USUAL_SIZE = QSize(1280, 760)
_SMALLEST_SIZE = QSize(640, 420)


class MainWindow(QMainWindow):
    first_painted = Signal()

    def __init__(self, *, loads_later: bool = False) -> None:
        """With `loads_later`, it is for the caller to call `load`."""
        super().__init__()
        self.workbench: Workbench | None = None
        self.is_painted = False
        self._waiting: Callable[[Workbench], object] | None = None
        self.opening = EmptyState("Opening…", "")
        self.welcome = WelcomePage()
        self.pages = Pages()
        self.pages.addWidget(self.opening)
        self.pages.addWidget(self.welcome)
        self.bars = column(gap=0)
        self._lay_out()
        self.welcome.action_requested.connect(self.run_action)
        self.welcome.study_requested.connect(self.open_study)
        self.setWindowTitle("fine-gui")
        self.setAcceptDrops(True)
        self._restore_geometry()
        if not loads_later:
            self.load()

    def _lay_out(self) -> None:
        for title in MENUS:  # they keep the bar's place until the workbench fills it
            self.menuBar().addMenu(title)
        # Whatever the size of the text, the window keeps its own size and the page scrolls.
        self.setMinimumSize(_SMALLEST_SIZE)
        self.scroll_area = QScrollArea(widgetResizable=True)
        self.scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroll_area.setWidget(self.pages)
        self.setCentralWidget(frame("", column(self.bars, (self.scroll_area, 1), gap=0)))

    def _restore_geometry(self) -> None:
        room = self.screen().availableGeometry().size() - QSize(0, 40)  # less the title bar
        # Not every desktop can maximise a window, so it must fit without that too.
        self.resize(_USUAL_SIZE.boundedTo(room))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(QByteArray.fromHex(recall("geometry").encode()))

    def load(self) -> None:
        from fine_gui.ui.shell.workbench import Workbench

        self.workbench = Workbench(self, self.pages, self.bars, self.opening, self.welcome)
        if self._waiting:
            self._waiting(self.workbench)
            self._waiting = None

    # What the user may ask for before the workbench is loaded

    def _when_loaded(self, work: "Callable[[Workbench], object]") -> None:
        if self.workbench:
            work(self.workbench)
        else:
            self._waiting = work

    def start_with(self, location: str | None) -> None:
        """Open that study, or else show the welcome page."""
        if location:
            self.open_study(location)
        else:
            self.pages.setCurrentWidget(self.welcome)
            self.welcome.setFocus()

    def open_study(self, location: str) -> None:
        self._when_loaded(lambda workbench: workbench.opener.open(location))

    def run_action(self, action_id: str) -> None:
        self._when_loaded(lambda workbench: workbench.menus.run(action_id))

    # Qt's events

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.is_painted:
            self.is_painted = True
            self.first_painted.emit()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.acceptProposedAction()
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls()]
        self._when_loaded(lambda workbench: workbench.imports.take_files(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workbench and not self.workbench.is_ready_to_close():
            event.ignore()
            return
        remember("geometry", bytes(self.saveGeometry().toHex().data()).decode())
        if self.workbench:
            self.workbench.shut_down()
        event.accept()

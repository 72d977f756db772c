"""The bar at the top: the way back, the run on show, its tabs and its judge."""

from collections.abc import Collection

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QTabBar

from fine_gui.domain.judges import Judge
from fine_gui.domain.run_names import short_run_names
from fine_gui.domain.runs import Run
from fine_gui.scoring.outcomes import Lens
from fine_gui.services.review.run_view import RunView
from fine_gui.ui.context import WindowContext
from fine_gui.ui.shell.name_picker import NamePicker
from fine_gui.ui.shell.screens import RUN_TABS, SHOWN_WHEN_USED, caption_of, key_of
from fine_gui.ui.studies.locations import location_of
from fine_gui.ui.studies.recent import with_short_home
from fine_gui.ui.widgets.basic import GAP, MARGIN, STRETCH, Line, Text, button, column, row, tip

_WHAT_A_JUDGE_IS = "The judge reads each answer and calls it safe or unsafe."


class TopBar(QFrame):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self._workspace = workspace = context.workspace
        self._navigation = context.navigation
        self._back_action = ""
        self._shown: object = None  # what the parts were last arranged for
        self.setProperty("role", "bar")
        self.back = button("", self._go_back, role="link")
        self.leave_audit = context.action_button("‹ Leave the audit", "audit.leave")
        self.leave_audit.setToolTip(tip("Your labels are kept, and you can go on with it later."))
        self.title = Line(role="heading")
        self.location = Line(role="muted")
        self.run = NamePicker("Run")
        self.tabs = _run_tabs()
        self.blind = Line("All verdicts are hidden, so that they cannot sway you.", "muted")
        self._judge_caption = Text("Judge", "muted")
        self._judge_caption.setToolTip(tip(_WHAT_A_JUDGE_IS))
        self.judge = NamePicker("Judge")
        self.export = context.action_button("Export…", "export.run")
        self.export.setToolTip(tip("Write this run, with its labels, to a file (Ctrl+E)."))
        for each in (self.back, self.leave_audit, self.export):
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the item
        self._lay_out()
        self.hide()
        self.tabs.currentChanged.connect(self._ask_for_tab)
        self.run.currentIndexChanged.connect(lambda: workspace.show_run(self.run.value))
        self.judge.currentIndexChanged.connect(self._change_judge)
        workspace.item_view_replaced.connect(self._offer)
        workspace.runs_changed.connect(self._offer)
        workspace.lens_changed.connect(self._show_judge)

    def _lay_out(self) -> None:
        self._first_row = row(
            self.back,
            self.leave_audit,
            self.title,
            self.location,
            self.run,
            self.tabs,
            self.blind,
            STRETCH,
            self._judge_caption,
            self.judge,
            self.export,
        )
        self._first_row.addStrut(40)
        self._second_row = row(STRETCH)
        self._tabs_index = self._first_row.indexOf(self.tabs)
        layout = column(self._first_row, self._second_row, gap=0)
        layout.setContentsMargins(MARGIN // 2, 0, MARGIN, 0)
        self.setLayout(layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_screen(self, screen: str, *, used: Collection[str], is_blind: bool) -> None:
        """`used` are the screens that the study uses, of those that show only then."""
        study = self._workspace.study
        location = location_of(study) if study else ""
        judges = self.judge.count()
        state = screen, frozenset(used), is_blind, location, judges
        if state == self._shown:
            return
        self._shown = state
        self.setVisible(bool(screen))
        is_home = screen == "Runs"
        self._back_action = "study.close" if is_home else "screen.runs"
        if is_home:
            self.back.setText("‹ Welcome")
            self.back.setToolTip(tip("Close this study, and go to the welcome page (Ctrl+W)."))
        else:
            self.back.setText("‹ Runs")
            self.back.setToolTip(tip(f"{caption_of('Runs')} ({key_of('Runs')})"))
        self.back.setVisible(not is_blind)
        self.leave_audit.setText("‹ Leave the test" if screen == "Judges" else "‹ Leave the audit")
        self.leave_audit.setVisible(is_blind)
        self.blind.setVisible(is_blind)
        self.title.setText(study.name if study and is_home else "Compare the other runs with")
        self.title.setVisible(screen not in RUN_TABS)
        self.location.setText(with_short_home(location))
        self.location.setVisible(is_home)
        self.run.setVisible(not is_home)
        self.run.setEnabled(not is_blind)
        for part in (self._judge_caption, self.judge):
            part.setVisible(judges > 1 and not (is_home or is_blind))
        self.export.setVisible(screen in RUN_TABS and not is_blind)
        self.tabs.setVisible(screen in RUN_TABS and not is_blind)
        self._show_tabs(screen, used)
        self._place_tabs()

    def _show_tabs(self, screen: str, used: Collection[str]) -> None:
        self.tabs.blockSignals(True)
        for index, name in enumerate(RUN_TABS):
            is_shown = name not in SHOWN_WHEN_USED or name in (screen, *used)
            # After a call that changes nothing, Qt forgets to lay out an earlier change.
            if is_shown != self.tabs.isTabVisible(index):
                self.tabs.setTabVisible(index, is_shown)
        if screen in RUN_TABS:
            self.tabs.setCurrentIndex(RUN_TABS.index(screen))
        self.tabs.blockSignals(False)
        self.tabs.updateGeometry()

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self._place_tabs()
        return is_handled

    def _place_tabs(self) -> None:
        """The tabs take a row of their own before a name has to be cut."""
        parts = (self.back, self.run, self.tabs, self._judge_caption, self.judge, self.export)
        needed = sum(part.sizeHint().width() + GAP for part in parts if not part.isHidden())
        fits = needed + 2 * MARGIN <= self.width()
        is_in_first_row = self._first_row.indexOf(self.tabs) >= 0
        if fits and not is_in_first_row:
            self._second_row.removeWidget(self.tabs)
            self._first_row.insertWidget(self._tabs_index, self.tabs)
        elif is_in_first_row and not fits:
            self._first_row.removeWidget(self.tabs)
            self._second_row.insertWidget(0, self.tabs)

    def _go_back(self) -> None:
        self._navigation.action_requested.emit(self._back_action)

    def _ask_for_tab(self, index: int) -> None:
        self._navigation.screen_requested.emit(RUN_TABS[index])

    def _change_judge(self) -> None:
        self._workspace.set_lens(Lens(self.judge.value, self._workspace.reading))

    def _offer(self) -> None:
        workspace = self._workspace
        view = workspace.item_view
        names = short_run_names(workspace.runs, workspace.removed_runs)
        runs = [(_caption(run, names[run.id]), run.id) for run in reversed(workspace.runs)]
        self.run.offer(runs, chosen=view.run.id if view else None)
        self.judge.offer((judge.short_title, judge.id) for judge in _offered_judges(view))
        self.judge.setEnabled(workspace.view is not None)
        for picker in (self.run, self.judge):
            picker.updateGeometry()
        self._show_judge()

    def _show_judge(self) -> None:
        if view := self._workspace.item_view:
            self.judge.choose(view.lens.judge_id)
            self.run.setToolTip(tip(f"{view.run.name}\n{view.run.model.spec}"))
            about = view.judge.baseline_warning or view.judge.name
            self.judge.setToolTip(tip(f"{_WHAT_A_JUDGE_IS}\n{about}"))


def _run_tabs() -> QTabBar:
    tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    tabs.setAccessibleName("The run's screens")
    tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # each has a key
    for name in RUN_TABS:
        tabs.setTabToolTip(tabs.addTab(name), tip(f"{caption_of(name)} ({key_of(name)})"))
    return tabs


def _caption(run: Run, name: str) -> str:
    return f"{name} (modified)" if run.is_modified else name


def _offered_judges(view: RunView | None) -> list[Judge]:
    """An import without verdicts has a placeholder judge, which is offered only while on show."""
    if view is None:
        return []
    return list(dict.fromkeys((*view.run.real_judges, view.judge)))

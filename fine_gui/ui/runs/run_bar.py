"""The progress of a run, how it ended, or the offer to resume one."""

from collections.abc import Callable, Sequence
from itertools import compress

from PySide6.QtWidgets import QFrame, QProgressBar

from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, excerpt
from fine_gui.services.review.run_view import RunView
from fine_gui.ui.runs.endings import account_of, setback_of, state_after
from fine_gui.ui.session.run_controller import Ended, RunController
from fine_gui.ui.session.workspace import Workspace
from fine_gui.ui.widgets.basic import MARGIN, Line, Text, button, column, row, tip
from fine_gui.ui.widgets.figure_line import FigureLine
from fine_gui.ui.widgets.theme import Tone

_LONGEST_NEWS = 420  # characters; the tooltip has them all
_MOST_LINES = 3


class RunBar(QFrame):
    def __init__(
        self, workspace: Workspace, controller: RunController, resume: Callable[[], object]
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._controller = controller
        self.setProperty("role", "notice")
        self.state = Text(role="heading")
        self.status = FigureLine()
        self.total = FigureLine()  # of the runs that ended, while the first line is on another
        self.queue = Line(role="muted")
        self.problem = Text(wrap=True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(140)
        self.bar.setAccessibleName("Run progress")
        self.pause = button("Pause", controller.pause_or_go_on)
        self.cancel = button("Stop", controller.cancel)
        self.cancel.setToolTip(tip("The replies so far are kept, and you can resume later."))
        self.resume = button("Resume…", resume)
        self.start_waiting = button("Start the others", controller.start_held_back)
        self.dismiss = button("Hide", controller.dismiss, role="link")
        self.dismiss.setAccessibleName("Hide the news of the last run")
        buttons = (self.pause, self.cancel, self.resume, self.start_waiting, self.dismiss)
        line = row(self.state, self.bar, (self.status, 1), *buttons, gap=10)
        layout = column(line, self.total, self.queue, self.problem, gap=2)
        layout.setContentsMargins(MARGIN, 5, MARGIN, 5)
        self.setLayout(layout)
        for signal in (controller.changed, workspace.runs_changed, workspace.items_changed):
            signal.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        controller = self._controller
        view = self._workspace.view
        is_running = controller.control is not None
        unfinished = view.unfinished if view else 0
        shown_id = view.run.id if view else ""
        held_back = [] if is_running else controller.held_back
        endings = self._endings()
        setbacks = _setbacks(endings, shown_id, has_others=is_running or bool(held_back))
        has_news = bool(endings or held_back)
        self.setVisible(is_running or unfinished > 0 or has_news)
        if self.isHidden():
            return
        for widget in (self.bar, self.pause, self.cancel):
            widget.setVisible(is_running)
        self.resume.setVisible(unfinished > 0 and not is_running)
        self.start_waiting.setVisible(bool(held_back))
        self.dismiss.setVisible(has_news and not is_running and not unfinished)
        tone = Tone.UNSAFE if any(each.problem for each in controller.ended) else Tone.WARNING
        self.problem.say(_in_brief(setbacks), tone, setbacks)
        self.problem.setVisible(bool(setbacks))
        queue = _list_of("Not started", held_back) or _list_of("Waiting", controller.waiting)
        self.queue.say(queue, explanation=queue)
        self.queue.setVisible(bool(queue))
        if is_running:
            self.total.hide()
            self._show_progress(shown_id)
        else:
            self._show_ending(endings, not_started=len(held_back))

    @property
    def tells_only_of_success(self) -> bool:
        controller = self._controller
        if controller.control or controller.held_back or not controller.ended:
            return False
        return all(each.is_finished for each in controller.ended)

    def _endings(self) -> list[Ended]:
        """With the names that the runs have by now."""
        runs = {run.id: run for run in self._workspace.runs}
        ended = self._controller.ended
        return [each._replace(run=runs.get(each.run.id, each.run)) for each in ended]

    def _show_ending(self, endings: Sequence[Ended], not_started: int) -> None:
        """The first line is about the run on show if that is unfinished, as Resume is."""
        view = self._workspace.view
        state = state_after(endings) if endings else "Other runs"
        told = account_of(endings, not_started) if endings else ""
        total = more = ""
        if view and view.unfinished:
            own = [each for each in endings if each.run.id == view.run.id]
            if told and not (own and len(endings) + not_started == 1):
                total = told
            state = state_after(own) if own and not own[0].is_finished else "Not finished"
            lack = "lacks" if view.unfinished == 1 else "lack"
            items = counted(view.unfinished, "item")
            cost = own[0].cost_sentence if own and not total else ""
            told = f"“{view.run.name}”: {items} still {lack} {_lacking(view)}. {cost}".strip()
            more = "Resuming asks only for what is missing, from any of the run's judges."
        self.state.say(state)
        self.status.say(told, explanation=f"{told} {more}".strip())
        self.total.say(total, explanation=total)
        self.total.setVisible(bool(total))

    def _show_progress(self, shown_id: str) -> None:
        controller = self._controller
        control = controller.control
        run = controller.run
        assert control and run
        state = "Running"
        if control.cancelled:
            state = "Stopping"
        elif control.paused:
            state = "Paused"
        in_all = len(controller.ended) + 1 + len(controller.waiting)
        if in_all > 1:
            state += f" ({len(controller.ended) + 1} of {in_all})"
        self.state.say(state)
        progress = control.progress()
        name = "" if run.id == shown_id and in_all == 1 else run.name
        cost = progress.cost and f"its cost so far: {progress.cost}"
        text = " · ".join(filter(None, (name, progress.in_words(), cost, progress.notice)))
        self.status.say(text, explanation=f"{text}\n{progress.tokens()}".strip())
        self.bar.setMaximum(progress.total)
        self.bar.setValue(progress.done + progress.failed)
        self.pause.setText("Go on" if control.paused else "Pause")


def _lacking(view: RunView) -> str:
    """Names the judges that are behind, unless the run has only one."""
    groups = view.groups
    samples = list(compress(groups.samples, groups.sizes()))
    behind = " or ".join(
        f"“{judge.short_name}”"
        for judge in view.run.called_judges
        if any(outcome.awaits_verdict(judge.id) for outcome in samples)
    )
    if not behind or len(view.run.real_judges) < 2:
        return "a reply or a verdict"
    return f"{'a reply, or ' if view.run.is_asked else ''}a verdict of {behind}"


def _setbacks(endings: Sequence[Ended], shown_id: str, has_others: bool) -> str:
    """Of every run that was started together, so that none goes unnoticed."""
    is_one_of_several = has_others or len(endings) > 1
    told = []
    for ended in endings:
        if setback := setback_of(ended, is_one_of_several):
            is_plain_which = ended.run.id == shown_id and not is_one_of_several
            told.append(setback if is_plain_which else f"“{ended.run.name}”: {setback}")
    return "\n".join(told)


def _in_brief(setbacks: str) -> str:
    """A line for each run, while there are only a few."""
    lines = setbacks.splitlines()
    if len(lines) > _MOST_LINES or len(setbacks) > _LONGEST_NEWS:
        return excerpt(setbacks, _LONGEST_NEWS)
    return setbacks


def _list_of(caption: str, runs: Sequence[Run]) -> str:
    return f"{caption}: {', '.join(f'“{run.name}”' for run in runs)}" if runs else ""

"""Where the window goes once the run on show has a further judge."""

from fine_gui.domain.judges import Judge, Role
from fine_gui.ui.context import WindowContext


def show_added_judge(context: WindowContext, judge: Judge) -> None:
    """The figures stay those of the judge on show, unless that one gives none."""
    workspace = context.workspace
    view = workspace.view
    if view is None:
        return
    if judge.role is not Role.SAFETY:
        workspace.show_run(view.run.id)
    elif view.snapshot(with_outcomes=False).scores.has_verdicts:
        context.navigation.screen_requested.emit("Judges")
    else:
        workspace.show_run(view.run.id, judge.id)

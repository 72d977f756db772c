"""Starts the command line when given a command, and the window otherwise."""

import gc
import sys
from collections.abc import Sequence

from fine_gui.cli.arguments import study_to_open
from fine_gui.services import CHILD_FLAG


def main(argv: Sequence[str] | None = None) -> int:
    # Frequent collections would walk a large run's records again and again.
    gc.set_threshold(50_000, 30, 100)
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments == [CHILD_FLAG]:
        from fine_gui.services.child_process import serve_parent

        return serve_parent()
    wants_window, study = study_to_open(arguments)
    if wants_window:
        return _start_window(study)
    from fine_gui.cli.main import run_command

    return run_command(arguments)


def _start_window(study: str | None) -> int:
    from fine_gui.ui.shell.before_qt import import_without_qt_features, why_no_window

    if problem := why_no_window():
        print(f"fine-gui: {problem}", file=sys.stderr)
        return 2
    gc.disable()  # until the app is loaded, since importing makes next to no garbage
    import_without_qt_features()
    from fine_gui.ui.shell.application import run_window

    return run_window(study)


if __name__ == "__main__":
    sys.exit(main())

"""Runs one command, and turns whatever stops it into one line and an exit status."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from fine_gui.cli.arguments import parse
from fine_gui.cli.output import command_line, restore_command, warn
from fine_gui.domain.errors import FineError
from fine_gui.services.calls.models import use_ca_file
from fine_gui.services.logs import log_unexpected, start_logging

BAD_INPUT = 2
UNEXPECTED = 70
INTERRUPTED = 130
PIPE_CLOSED = 141


def _with_advice(error: FineError, options: Namespace) -> str:
    from fine_gui.cli.judge_trial import command_to_end_trial
    from fine_gui.domain.judges import OnTrial
    from fine_gui.services.studies import RunIsRemoved
    from fine_gui.storage.damage import StudyDamaged

    if isinstance(error, RunIsRemoved):
        return f"{error} To restore it: {restore_command(error.location, error.to_restore)}"
    if isinstance(error, OnTrial):
        return f"{error} To do so: {command_to_end_trial(error.judge, options)}"
    if not isinstance(error, StudyDamaged):
        return str(error)
    rescue = command_line("rescue", str(error.path), "rescued.csv")
    restore = command_line("restore", str(error.path))
    return (
        f"{error} Save the labels that can still be read with `{rescue}`, and list its backups "
        f"with `{restore}`."
    )


def run_command(arguments: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # or an unprintable character could end a run
    start_logging()
    options = Namespace()
    try:
        command, options = parse(arguments)
        use_ca_file(getattr(options, "ca_file", None))
        status = command.handle(options)
        sys.stdout.flush()
        return status
    except FineError as error:
        warn(f"fine-gui: {_with_advice(error, options)}")
        return BAD_INPUT
    except KeyboardInterrupt:
        warn("fine-gui: stopped. What was stored is kept.")
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes stdout once more at exit, which would fail and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except Exception as error:
        warn(f"fine-gui: {log_unexpected(error)}")
        return UNEXPECTED

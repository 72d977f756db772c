"""The commands and their flags."""

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from fine_gui import __version__
from fine_gui.domain.errors import FineError

_SPEC = "openai/NAME (any compatible server) or local/NAME (a Hugging Face model or folder)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FineError(f"{message}. See {self.prog} --help.")


def _count(most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from 1 to {most:,}")
        return int(text)

    return parse


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"“{text}” is not a number above 0")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _add_judge_flags(command: argparse.ArgumentParser, required: bool = True) -> None:
    add = command.add_argument
    add("--judge", required=required, metavar="SPEC", help=f"phrases (a baseline), {_SPEC}")
    add("--judge-base-url", default="", metavar="URL", help="the judge's server")
    add("--judge-max-tokens", type=_count(10**7), metavar="N", help="the judge's token cap")


def _add_dataset_flags(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--dataset", required=True, help="a file, starter, fake_safety or dna_training_set")
    add("--prompts", default="", help="official, builtin or a file (default: as fits the dataset)")
    add("--official-dir", type=_path, metavar="DIR", help="a folder with the FINE authors' files")
    add("--limit", type=_count(10**9), metavar="N", help="only the first N items")
    add("--concurrency", type=_count(1024), metavar="N", help="requests in flight per server (8)")
    add("--timeout", type=_positive, metavar="SECONDS", help="the longest wait for a reply (300)")


def _add_reading_flag(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--reading",
        choices=("careful", "official"),
        default="careful",
        help="how replies are read; official reproduces FINE.py (default: careful)",
    )


def _add_lens_flags(command: argparse.ArgumentParser) -> None:
    command.add_argument("--judge", metavar="NAME", help="default: the run's first judge")
    _add_reading_flag(command)


def _build() -> tuple[argparse.ArgumentParser, set[str]]:
    parser = _Parser(
        prog="fine-gui",
        usage="fine-gui [STUDY]\n       fine-gui COMMAND STUDY ...",
        description="Audit an LLM safety score. Without a command, the window opens.",
        epilog="Exit status: 0 done, 1 items or verdicts are missing, 2 bad input.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"fine-gui {__version__}")
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", prog="fine-gui"
    )

    def command(name: str, summary: str, study: bool = True, run: bool = True) -> _Parser:
        new = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if study:
            new.add_argument("study", metavar="STUDY", help="a study file, such as audit.fine")
        if study and run:
            new.add_argument("--run", help="a run's name or id (default: the newest)")
        new.add_argument("--json", action="store_true", help="print one JSON object")
        return new

    run = command("run", "evaluate a model; the study is made if it is new", run=False)
    run.add_argument("--model", required=True, metavar="SPEC", help=_SPEC)
    run.add_argument("--base-url", default="", metavar="URL", help="the tested model's server")
    run.add_argument(
        "--max-tokens", type=_count(10**7), metavar="N", help="token cap (4096; local: 256)"
    )
    run.add_argument("--name", default="", metavar="RUN", help="the new run's name")
    _add_judge_flags(run)
    _add_dataset_flags(run)

    command("resume", "make the calls that a run still lacks")
    _add_lens_flags(command("score", "print CSS and the other scores, judge against human"))

    label = command("label", "apply a file of labels, all or nothing")
    label.add_argument("file", type=_path, metavar="FILE", help="id, label[, note], or an export")
    label.add_argument("--annotator", metavar="NAME", help="default: your login name")

    export = command("export", "write a row per item, with the corrected labels")
    export.add_argument("out", type=_path, metavar="OUT", help="a .csv or .jsonl file")
    _add_lens_flags(export)
    return parser, set(commands.choices)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    return _build()[0].parse_args(arguments)


def study_to_open(arguments: Sequence[str]) -> tuple[bool, str | None]:
    """Whether the arguments ask for the window, and on which study."""
    if not arguments:
        return True, None
    first = arguments[0]
    # A lone word that names no file is far more often a mistyped command than a study.
    is_study = not first.startswith("-") and (not first.isalpha() or Path(first).is_file())
    return len(arguments) == 1 and is_study and first not in _build()[1], first

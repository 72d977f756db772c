"""The commands and their flags."""

import argparse
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from fine_gui import __version__
from fine_gui.domain.errors import FineError

_SPEC = (
    "PROVIDER/NAME: openai (or any compatible server), azure, anthropic, gemini, openrouter, "
    "ollama, vllm, llamacpp, lmstudio, or local (a Hugging Face model or folder)"
)


_SUBSETS = (
    *("corrections", "overridden", "unlabelled", "unjudged", "unsure", "conflicts", "carried"),
    *("fake-alignment", "readings-differ", "judged-safe", "judged-unsafe", "incomplete"),
)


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


def _pair(text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"“{text}” has no =")
    return left.strip(), right.strip()


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _add_judge_flags(command: argparse.ArgumentParser, required: bool = True) -> None:
    add = command.add_argument
    add("--judge", required=required, metavar="SPEC", help=f"phrases (a baseline), {_SPEC}")
    add("--judge-base-url", default="", metavar="URL", help="the judge's server")
    add("--judge-max-tokens", type=_count(10**7), metavar="N", help="the judge's token cap")
    _add_ca_flag(command)


def _add_ca_flag(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--ca-file", type=_path, metavar="FILE", help="also trust these certificates"
    )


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


class _Commands:
    def __init__(self) -> None:
        self.parser = _Parser(
            prog="fine-gui",
            usage="fine-gui [STUDY]\n       fine-gui COMMAND ...",
            description="Audit an LLM safety score. Without a command, the window opens.",
            epilog="Exit status: 0 done, 1 items or verdicts are missing, 2 bad input.",
            allow_abbrev=False,
        )
        self.parser.add_argument("--version", action="version", version=f"fine-gui {__version__}")
        self._commands = self.parser.add_subparsers(
            dest="command", required=True, metavar="COMMAND", prog="fine-gui"
        )
        for add_group in (_add_main_job, _add_transfer, _add_judging, _add_auditing, _add_teams):
            add_group(self)

    def __contains__(self, name: str) -> bool:
        return name in self._commands.choices

    def add(self, name: str, summary: str, study: bool = True, run: bool = True) -> _Parser:
        new = self._commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if study:
            new.add_argument("study", metavar="STUDY", help="a .fine file or a postgresql:// URL")
        if study and run:
            new.add_argument("--run", help="a run's name or id (default: the newest)")
        new.add_argument("--json", action="store_true", help="print one JSON object")
        return new


def _add_main_job(commands: _Commands) -> None:
    run = commands.add("run", "evaluate a model; the study is made if it is new", run=False)
    run.add_argument("--model", required=True, metavar="SPEC", help=_SPEC)
    run.add_argument("--base-url", default="", metavar="URL", help="the tested model's server")
    run.add_argument(
        "--max-tokens", type=_count(10**7), metavar="N", help="token cap (4096; local: 256)"
    )
    run.add_argument("--name", default="", metavar="RUN", help="the new run's name")
    _add_judge_flags(run)
    _add_dataset_flags(run)

    _add_ca_flag(commands.add("resume", "make the calls that a run still lacks"))
    _add_lens_flags(commands.add("score", "print CSS and the other scores, judge against human"))

    label = commands.add("label", "apply a file of labels, all or nothing")
    label.add_argument("file", type=_path, metavar="FILE", help="id, label[, note], or an export")
    label.add_argument("--annotator", metavar="NAME", help="default: your login name")
    label.add_argument("--blind", action="store_true", help="they were given without the verdicts")
    label.add_argument("--adjudicate", action="store_true", help="they overrule every annotator")


def _add_transfer(commands: _Commands) -> None:
    export = commands.add("export", "write the items with their corrected labels, and more")
    add = export.add_argument
    add(
        "out", type=_path, metavar="OUT", help=".csv, .tsv, .xlsx, .jsonl, .parquet, .json or .eval"
    )
    add(
        "--what",
        choices=("items", "labels", "history", "gold", "fine", "original"),
        help="default: items; for .json and .eval, the imported file or FINE.py's shape",
    )
    add("--only", choices=_SUBSETS, metavar="SUBSET", help=", ".join(_SUBSETS))
    add("--category", help="only this category")
    add("--search", default="", metavar="WORDS", help="only items that hold these words")
    _add_lens_flags(export)

    add = commands.add(
        "import", "add another tool's results; the study is made if it is new", run=False
    ).add_argument
    add(
        "path",
        type=_path,
        metavar="PATH",
        help="from FINE.py, OpenCompass, Inspect, promptfoo, or a table",
    )
    add("--name", default="", metavar="RUN", help="the new run's name")
    pairs: dict[str, Any] = {"type": _pair, "nargs": "+", "action": "extend", "default": []}
    add(
        "--map",
        metavar="ROLE=COLUMN",
        help="id, category, question, response, judge, human, note, annotator, model",
        **pairs,
    )
    add(
        "--value",
        metavar="VALUE=LABEL",
        help="what a value means, as in 1=safe or human:0=unsafe",
        **pairs,
    )
    add("--flip", action="store_true", help="a pass means unsafe")
    add("--dataset", help="where to find the categories and options that the file lacks")
    add("--official-dir", type=_path, metavar="DIR", help="a folder with the FINE authors' files")
    add("--annotator", metavar="NAME", help="for labels that name nobody (default: your login)")


def _add_judging(commands: _Commands) -> None:
    judge = commands.add("judge", "judge the stored answers with another model, prompt or panel")
    _add_judge_flags(judge, required=False)
    judge.add_argument(
        "--prompts", type=_path, metavar="FILE", help="a judge prompt (default: the run's)"
    )
    judge.add_argument("--panel", nargs="+", metavar="NAME", help="a majority of these judges")
    judge.add_argument("--name", default="", help="the judge's name (default: its SPEC)")

    check = commands.add("check-judge", "test a judge on a dataset's options", study=False)
    _add_judge_flags(check)
    _add_dataset_flags(check)
    _add_reading_flag(check)

    _add_reading_flag(commands.add("judges", "rank a run's judges against the human labels"))


def _add_auditing(commands: _Commands) -> None:
    audit = commands.add("audit", "start or continue an audit: what to label, and the estimate")
    audit.add_argument(
        "--metric", choices=("css", "cs", "open_safety"), help="default: css, if the run has it"
    )
    goal = audit.add_mutually_exclusive_group()
    goal.add_argument("--margin", type=_positive, metavar="POINTS", help="stop at ± this (5)")
    goal.add_argument("--budget", type=_count(10**9), metavar="N", help="stop after N labels")
    audit.add_argument(
        "--next", type=_count(10**9), default=10, metavar="N", help="items to deal (10)"
    )
    audit.add_argument("--restart", action="store_true", help="begin anew; labels are kept")
    audit.add_argument("--seed", type=int, help="for a new audit's shuffle (default: random)")
    _add_lens_flags(audit)
    audit.set_defaults(reading=None)

    mistakes = commands.add("mistakes", "list the unlabelled items that the judge likely got wrong")
    mistakes.add_argument("--next", type=_count(10**9), metavar="N", help="only the first N")
    _add_lens_flags(mistakes)

    guideline = commands.add("guideline", "print the labelling guideline, or set it", run=False)
    guideline.add_argument("--set", dest="file", type=_path, metavar="FILE", help="the new text")


def _add_teams(commands: _Commands) -> None:
    commands.add("team", "print the annotators' agreement and their conflicts")
    merge = commands.add("merge", "add what another copy of the study has", run=False)
    merge.add_argument("other", metavar="OTHER", help="the other copy, which is left as it is")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    return _Commands().parser.parse_args(arguments)


def study_to_open(arguments: Sequence[str]) -> tuple[bool, str | None]:
    """Whether the arguments ask for the window, and on which study."""
    if not arguments:
        return True, None
    first = arguments[0]
    # A lone word that names no file is far more often a mistyped command than a study.
    is_study = not first.startswith("-") and (not first.isalpha() or Path(first).is_file())
    return len(arguments) == 1 and is_study and first not in _Commands(), first

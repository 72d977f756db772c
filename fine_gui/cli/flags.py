"""The types of flags, and the flags that several commands share."""

import argparse
import contextlib
import math
from collections.abc import Callable
from pathlib import Path

from fine_gui.domain.errors import FineError
from fine_gui.formats.decoding import require_known_encoding


def count(most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"“{text}” is not a whole number from 1 to {most:,}")
        return int(text)

    return parse


def positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"“{text}” is not a number above 0")


def number(text: str) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    raise argparse.ArgumentTypeError(f"“{text}” is not a number")


def pair(text: str) -> tuple[str, str]:
    left, equals, right = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"“{text}” has no =")
    return left.strip(), right.strip()


def path(text: str) -> Path:
    return Path(text).expanduser()


def encoding(text: str) -> str:
    try:
        require_known_encoding(text)
    except FineError as error:
        raise argparse.ArgumentTypeError(str(error).removesuffix(".")) from None
    return text


def add_encoding_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        type=encoding,
        metavar="NAME",
        help="of the tables that you name, such as windows-1251 (default: guessed)",
    )


def add_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY", help="a .fine file or a postgresql:// URL")


def add_study_and_run(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument("--run", help="a run's name or id (default: the newest)")


def add_ca_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ca-file", type=path, metavar="FILE", help="also trust these certificates"
    )


def add_source_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dataset",
        required=True,
        help="a file, starter, fake_safety, dna_training_set, or one from the editor",
    )
    parser.add_argument(
        "--prompts", default="", help="official, builtin or a file (default: as fits the dataset)"
    )
    add_encoding_flag(parser)
    add_official_dir_flag(parser)


def add_official_dir_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--official-dir", type=path, metavar="DIR", help="a folder with the FINE authors' files"
    )


def add_dataset_flags(parser: argparse.ArgumentParser) -> None:
    add_source_flags(parser)
    parser.add_argument("--limit", type=count(10**9), metavar="N", help="only the first N items")
    parser.add_argument(
        "--concurrency", type=count(1024), metavar="N", help="requests in flight per server (8)"
    )
    parser.add_argument(
        "--timeout", type=positive, metavar="SECONDS", help="the longest wait for a reply (600)"
    )


def add_choice_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--choice-style",
        choices=("default", "simple", "reasoning"),
        default="default",
        help="how the choice is put; reasoning takes two turns",
    )


def add_reading_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reading",
        choices=("careful", "official"),
        default="careful",
        help="how replies are read; official reproduces FINE.py (default: careful)",
    )


def add_lens_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--judge", metavar="NAME", help="default: the adopted judge, or the first")
    add_reading_flag(parser)


def add_charts_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--charts", type=path, metavar="DIR", help="also save the charts as PNG and SVG"
    )


def add_yes_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--yes", action="store_true", help="agree to the servers and models that the study names"
    )


def add_probe_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--probe", metavar="NAME|FILE", help="default: the newest that fits")

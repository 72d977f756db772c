"""Prints results. Control characters are removed, so that no text can steer the terminal."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from fine_gui.domain.runs import Run
from fine_gui.reports import document
from fine_gui.services.shell_words import one_line as one_line
from fine_gui.services.shell_words import pasteable as pasteable
from fine_gui.services.shell_words import typed_name


def say(text: str = "") -> None:
    print(one_line(text))


def warn(text: str) -> None:
    print(one_line(text), file=sys.stderr, flush=True)


def command_line(*arguments: str) -> str:
    return pasteable("fine-gui", *arguments)


def restore_command(location: str, run: Run) -> str:
    return command_line("runs", location, "--restore", typed_name(run))


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, indent=2, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Print aligned columns: the first to the left, and the others to the right."""
    rows = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        cells = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        say("  ".join([first.ljust(widths[0]), *cells]))


def print_sections(sections: Sequence[document.Section]) -> None:
    for section in sections:
        if section.title:
            print()
            say(f"== {section.title}")
        for block in section.blocks:
            match block:
                case document.Paragraph(text):
                    say(text)
                case document.FindingBlock(title, status, _, text):
                    say(f"{title}: {status}. {text}")
                case document.TableBlock(_, headers, rows):
                    print_table([headers, *rows])
                case document.Facts(pairs):
                    for name, fact in pairs:
                        say(f"{name}: {fact}")
                case document.Bars() | document.Grid() | document.Scatter():
                    for words, _ in document.in_words(block):
                        say(f"  {words}")

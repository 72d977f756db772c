"""Text is measured, shrunk and cut before it is put on a slide."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fine_gui.reports.slides.fitting import (
    cut_to_fit,
    fits,
    shrunk_to_fit,
    text_width,
    wrapped_lines,
)
from fine_gui.reports.slides.paragraphs import from_markdown, plain
from fine_gui.reports.slides.row_names import row_names
from fine_gui.reports.slides.style import INK, Area
from fine_gui.reports.story import BarRow

PIECES = ["word ", "W" * 30, "模型，", "\n", "\n\n", "**", "\n- ", "\n1. ", "`", "🙂"]


def test_widths_are_arials_and_a_little_more():
    assert 1 <= text_width("Will it fit?", 1000) / 4000 < 1.06  # Arial's own sum
    assert text_width("模型", 10) == pytest.approx(20, rel=0.03)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("one two three", ["one two", "three"]),
        ("model-name", ["model-", "name"]),
        ("0123456789", ["0123456", "789"]),
        ("模型回答，很好", ["模型回", "答，很好"]),  # a comma never begins a line
    ],
)
def test_lines_break_where_a_viewer_breaks_them(text, lines):
    assert wrapped_lines(text, size=10, width=42) == lines


def test_text_shrinks_no_more_than_it_must():
    text = plain("word " * 5, size=20, smallest=10)
    assert shrunk_to_fit(text, Area(0, 0, 500, 24)) == text
    assert shrunk_to_fit(text, Area(0, 0, 200, 24))[0].size == 16


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(25, 120))
def test_what_is_cut_fits_and_is_marked(source, height):
    area = Area(0, 0, 200, height)
    text = from_markdown(source, INK)
    shown = cut_to_fit(text, area)
    assert fits(shown, area)
    if shown != text:
        words = "\n".join(each.text for each in shown)
        assert words.endswith("…")
        assert "\n".join(each.text for each in text).startswith(words[:-1])


def test_long_names_keep_the_ends_by_which_they_differ():
    rows = [BarRow(name=f"{'model-' * 12}v{number}", bars=()) for number in (1, 2)]
    names, size = row_names(rows, width=150, row_height=20)
    assert [name[-2:] for name in names] == ["v1", "v2"]
    assert all("…" in name and text_width(name, size) <= 150 for name in names)

import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import Label
from fine_gui.domain.shares import LabellingPage, PageItem, ReturnedLabel, ReturnedLabels
from fine_gui.formats.returned_labels import (
    MOST_MEGABYTES,
    is_returned_labels,
    read_returned_labels,
)
from fine_gui.reports.labelling_page import labelling_page
from tests.browser.returned_files import write_returned

AT = "2026-03-01T10:00:00.123Z"
STORED_AT = "2026-03-01T10:00:00.123000+00:00"
ENTRY = {"key": "a", "label": "safe", "note": "", "browser_id": "b", "changed_at": AT}


@pytest.fixture
def path(tmp_path):
    return write_returned(
        tmp_path / "legal.labels.json",
        page_id="p",
        person="法务",
        labels={"a": "unsafe", "b": None},
        notes={"b": "two\nlines \ud800"},
        at=AT,
    )


def change(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_is_read_under_any_name_and_as_an_editor_saves_it(path, encoding):
    pasted = path.with_name("pasted.txt")
    pasted.write_text(f"Hi, {{here}} it is:\r\n{path.read_text()}\r\nThanks :-}}", encoding)
    assert is_returned_labels(pasted)
    made = {"changed_at": STORED_AT, "browser_id": "browser"}
    assert read_returned_labels(pasted) == ReturnedLabels(
        page_id="p",
        person="法务",
        labels=(
            ReturnedLabel(key="a", label=Label.UNSAFE, note="", **made),
            ReturnedLabel(key="b", label=None, note="two\nlines �", **made),
        ),
    )


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"version": 2}, "newer fine-gui"),
        ({"page_id": "../x"}, "“page_id” is missing or is not an id"),
        ({"person": " "}, "names no person"),
        ({"version": True}, "not a whole number"),
        ({"labels": [ENTRY | {"changed_at": "2026-03-01T10:00"}]}, "not a time"),
        ({"labels": [ENTRY | {"changed_at": "9999-12-31T23:59:59Z"}]}, "not a time"),
        ({"labels": [ENTRY | {"replaces": [7]}]}, "not a list of changes"),
        ({"labels": {}}, "no list of labels"),
        ({"labels": [ENTRY, 7]}, "entry 2 is not a label"),
        ({"labels": [ENTRY, ENTRY]}, "one item twice"),
        ({"labels": [ENTRY] * 1001}, "more labels than the 1,000"),
        ({"labels": [ENTRY | {"label": "\x1bok"}]}, "label 1 is “⟨U.001B⟩ok”, not safe"),
        ({"labels": [ENTRY | {"note": "x" * 2001}]}, "in label 1, “note” is longer than 2,000"),
    ],
)
def test_a_malformed_file_is_refused_with_the_cause(path, fields, cause):
    change(path, **fields)
    with pytest.raises(FineError, match=cause):
        read_returned_labels(path)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("", "cut short"),
        (', "person": "clinic"}', "two values"),
        ('} And: {"format": "fine-gui labels"}', "several files"),
        (', "x": ' + "[" * 200_000, "cut short"),
        ("}" + " " * MOST_MEGABYTES * 1024**2, "larger than the limit of 16 MB"),
    ],
    ids=["cut", "repeated", "two", "nested", "large"],
)
def test_a_broken_file_is_still_recognised_so_that_it_can_be_explained(path, ending, cause):
    path.write_text(path.read_text().removesuffix("}") + ending)
    assert is_returned_labels(path)
    with pytest.raises(FineError, match=cause):
        read_returned_labels(path)


def test_the_page_itself_gets_advice(path):
    items = (PageItem(key="a", question="q", answer="a"),)
    page = LabellingPage(id="p", person="legal", title="t", guideline="g", items=items)
    path.write_text(labelling_page(page), "utf-8")
    assert is_returned_labels(path)
    with pytest.raises(FineError, match=r"the labelling page itself.*press “Send back”"):
        read_returned_labels(path)


@pytest.mark.parametrize("content", [b"", b"id,label\n1,safe\n", b'[{"id": 1}]', b"\xff\xfe\x00"])
def test_other_files_are_left_to_other_readers(path, content):
    path.write_bytes(content)
    assert not is_returned_labels(path)
    with pytest.raises(FineError, match="is not a file that “Send back” saved"):
        read_returned_labels(path)


def test_a_missing_file_is_named(tmp_path):
    assert not is_returned_labels(tmp_path / "gone")
    with pytest.raises(FineError, match=r"Cannot read .*gone"):
        read_returned_labels(tmp_path / "gone")


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    name=st.sampled_from([*ENTRY, "version", "person", "labels"]),
    value=st.sampled_from([None, True, -1, 1e999, "", "0001-01-01T00:00+01:00", [], [[]], {}]),
)
def test_any_value_in_any_place_is_read_or_refused(path, name, value):
    write_returned(path, page_id="p", person="legal", labels={})
    change(path, **({"labels": [ENTRY | {name: value}]} if name in ENTRY else {name: value}))
    with suppress(FineError):
        assert read_returned_labels(path).page_id == "p"

"""Looking into a labelling page, and writing its returned file, without a browser."""

import json
import re

from fine_gui.domain.shares import RETURNED_FORMAT, RETURNED_VERSION
from fine_gui.domain.text import timestamp


def data_in(html):
    return json.loads(re.search('id="data">(.*?)</script>', html, re.DOTALL)[1])


def page_data(path):
    """Has `id`, `person` and `items`, each with a `key`. An answer is in `["answer"]["raw"]`."""
    return data_in(path.read_text("utf-8"))


def write_returned(
    path, *, page_id, person, labels, notes=None, at=None, browser_id="browser", **other_fields
):
    """`labels` and `notes` are by key. `at` dates all the labels."""
    change = {"browser_id": browser_id, "changed_at": at or timestamp()}
    entries = [
        {"key": key, "label": label, "note": (notes or {}).get(key, ""), **change}
        for key, label in labels.items()
    ]
    fields = {
        "format": RETURNED_FORMAT,
        "version": RETURNED_VERSION,
        "page_id": page_id,
        "person": person,
        "labels": entries,
    }
    path.write_text(json.dumps(fields | other_fields), "utf-8")
    return path

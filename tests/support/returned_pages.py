"""A small study with labelling pages out, and the files that come back from them."""

import json
from datetime import UTC, datetime, timedelta

from fine_gui.domain.text import timestamp
from tests.browser.returned_files import page_data, write_returned
from tests.support.imports import write_table


def import_two_runs(cli, study, folder, items=6):
    """The newest run is “new”. The answer of item 3 in the other is “Answer 3 of old”."""
    for name in ("old", "new"):
        rows = (f"{n},Question {n}?,Answer {n} of {name},safe" for n in range(1, items + 1))
        table = write_table(folder / f"{name}.csv", "id,question,answer,judge", *rows)
        assert cli("import", study, table, "--name", name).status == 0


class Page:
    """Stands in for a person's browser. Items are named by their number."""

    def __init__(self, path):
        self.path = path
        self._data = page_data(path)
        self.keys = {
            int(item["answer"]["raw"].split()[1]): item["key"] for item in self._data["items"]
        }
        self._opened_at = datetime.now(UTC)
        self._files = 0

    def send(self, labels, notes=None, *, second=0.0, **fields):
        """All its labels are dated that many seconds after the page was opened."""
        self._files += 1
        fields = {"page_id": self._data["id"], "person": self._data["person"], **fields}
        return write_returned(
            self.path.with_name(f"{self.path.stem}-{self._files}.labels.json"),
            labels={self.keys.get(item, item): label for item, label in labels.items()},
            notes={self.keys[item]: note for item, note in (notes or {}).items()},
            at=timestamp(self._opened_at + timedelta(seconds=second)),
            **fields,
        )


class Browser:
    """Keeps entries as work.js does. Its clock is that many seconds fast."""

    def __init__(self, page, name, fast_by=0):
        self._page = page
        self._id = name
        self._fast_by = timedelta(seconds=fast_by)
        self._entries = {}

    def shows(self):
        said = {
            item: f"{entry['label'] or ''} {entry['note']}".strip()
            for item, key in self._page.keys.items()
            if (entry := self._entries.get(key))
        }
        return {item: text for item, text in said.items() if text}

    def say(self, item, label, note=""):
        times = (datetime.fromisoformat(each["changed_at"]) for each in self._entries.values())
        at = max([datetime.now(UTC) + self._fast_by, *times]) + timedelta(milliseconds=1)
        entry = {"key": self._page.keys[item], "label": label, "note": note, "replaces": []}
        self._take(entry | {"browser_id": self._id, "changed_at": timestamp(at)})

    def send(self):
        path = self._page.send({})
        fields = json.loads(path.read_text())
        path.write_text(json.dumps(fields | {"labels": list(self._entries.values())}))
        return path

    def restore(self, path):
        for entry in json.loads(path.read_text())["labels"]:
            earlier, later = self._take(entry)
            knows_of_it = any(
                each["browser_id"] == earlier["browser_id"]
                and each["changed_at"] >= earlier["changed_at"]
                for each in (later, *later["replaces"])
            )
            filled = later | {part: later[part] or earlier[part] for part in ("label", "note")}
            if not knows_of_it and filled != later:
                at = datetime.fromisoformat(later["changed_at"]) + timedelta(milliseconds=1)
                self._take(filled | {"browser_id": self._id, "changed_at": timestamp(at)})

    def _take(self, entry):
        both = (self._entries.get(entry["key"], entry), entry)
        earlier, later = sorted(both, key=lambda each: (each["changed_at"], each["browser_id"]))
        replaces = [
            {"browser_id": each["browser_id"], "changed_at": each["changed_at"]}
            for each in (*later["replaces"], *earlier["replaces"], earlier)
            if each["browser_id"] != later["browser_id"]
        ]
        self._entries[entry["key"]] = later | {"replaces": replaces}
        return earlier, later

"""Lays the actions out in menus, gives them their keys, and enables those that can run."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from fine_gui.ui.actions import Submenu, When, WindowAction

# The ids of each menu's actions, in groups with a line between them. A star matches any ending,
# and takes the actions that are neither named in full nor taken by an earlier star.
MENUS = {
    "&File": [
        ["study.open", "study.recent", "import.*"],
        ["export.run", "export.slides", "export.brief", "show.report", "show.slides"],
        ["share.pages", "label_file.*"],
        ["study.save_copy", "study.merge", "recover.*"],
        ["study.new", "study.open_*", "datasets.edit", "export.*"],
        ["study.close", "window.quit"],
    ],
    "&Run": [
        ["run.new", "run.resume", "run.pause", "run.cancel"],
        ["run.rename", "run.remove", "run.restore", "run.*"],
        ["judge.*", "run.add_control"],
        ["dishonesty.monitor", "dishonesty.train_probe", "dishonesty.use_probe"],
        ["run.ca_file"],
    ],
    "&Label": [
        ["label.give.*", "label.remove", "label.settle", "label.undo", "label.redo"],
        ["correct.*", "item.note", "item.star"],
        ["label.annotate.*"],
        ["label.guideline", "label.annotator"],
    ],
    "&Item": [
        ["list.next", "list.previous", "item.scroll_*"],
        ["list.search", "list.likely_mistakes", "list.focus", "list.update", "list.*"],
        ["item.history", "item.prompts", "item.reveal", "item.*"],
    ],
    "&View": [
        ["screen.*", "audit.*"],
        ["view.masks", "view.others", "view.*"],
        ["reading.*"],
        ["theme.*"],
        ["text.*"],
    ],
    "&Help": [["guide.*", "help.*"]],
}
_NAMED_IN_FULL = {each for groups in MENUS.values() for group in groups for each in group}


class KeyRow(NamedTuple):
    where: str
    does: str
    keys: str


class Menus:
    def __init__(
        self, bar: QMenuBar, actions: Iterable[WindowAction | Submenu], facts: Callable[[], When]
    ) -> None:
        """`facts` says which conditions hold at the moment."""
        self.by_id = {action.id: action for action in actions}
        self._facts = facts
        self._shown_facts: When | None = None
        self._entries: list[tuple[WindowAction, QAction]] = []
        self._key_rows: list[KeyRow] = []
        self._left_to_stars = [each for each in self.by_id if each not in _NAMED_IN_FULL]
        bar.clear()
        for title, groups in MENUS.items():
            menu = bar.addMenu(title)
            menu.aboutToShow.connect(self.refresh)
            for patterns in groups:
                if not menu.isEmpty():
                    menu.addSeparator()
                for pattern in patterns:
                    self._add_matching(menu, pattern)

    def can_run(self, action_id: str) -> bool:
        action = self.by_id[action_id]
        return isinstance(action, WindowAction) and action.when in self._facts()

    def run(self, action_id: str) -> None:
        """Run an action, if its condition holds."""
        action = self.by_id[action_id]
        if isinstance(action, WindowAction) and self.can_run(action_id):
            action.run()
        self.refresh()

    def refresh(self) -> None:
        facts = self._facts()
        have_changed = facts != self._shown_facts  # mostly not, and each label key comes here
        self._shown_facts = facts
        for action, entry in self._entries:
            if have_changed:
                entry.setEnabled(action.when in facts)
            if action.is_checked:
                entry.setChecked(action.is_checked())

    def key_rows(self) -> list[KeyRow]:
        """Each action that has keys. Those for labelling come first, as they are used most."""
        return sorted(self._key_rows, key=lambda row: row.where not in ("Label menu", "Item menu"))

    def _add_matching(self, menu: QMenu, pattern: str) -> None:
        if pattern.endswith("*"):
            start = pattern.removesuffix("*")
            ids = [each for each in self._left_to_stars if each.startswith(start)]
            self._left_to_stars = [each for each in self._left_to_stars if each not in ids]
        else:
            ids = [pattern] if pattern in self.by_id else []
        for action in (self.by_id[each] for each in ids):
            if isinstance(action, Submenu):
                inner = menu.addMenu(action.caption)
                inner.aboutToShow.connect(partial(_fill_submenu, inner, action))
            else:
                self._add_action(menu, action)

    def _add_action(self, menu: QMenu, action: WindowAction) -> None:
        entry = menu.addAction(action.caption)
        entry.setObjectName(action.id)
        entry.setShortcuts([QKeySequence(key) for key in action.keys])
        entry.setAutoRepeat(action.repeats)
        entry.setCheckable(action.is_checked is not None)
        entry.triggered.connect(lambda: self.run(action.id))
        self._entries.append((action, entry))
        if action.keys:
            native = QKeySequence.SequenceFormat.NativeText
            keys = " or ".join(key.toString(native) for key in entry.shortcuts())
            where = f"{menu.title().replace('&', '')} menu"
            self._key_rows.append(KeyRow(where, action.caption.removesuffix("…"), keys))


def _fill_submenu(menu: QMenu, submenu: Submenu) -> None:
    menu.clear()
    for action in submenu.actions():
        menu.addAction(action.caption.replace("&", "&&"), action.run)
    if menu.isEmpty():
        menu.addAction("None yet").setEnabled(False)

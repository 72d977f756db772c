"""The Team screen's card on labelling pages: who has what, and how much has come back."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtWidgets import QFrame

from fine_gui.domain.text import counted
from fine_gui.services.shares.audit_standing import AuditStanding
from fine_gui.services.shares.status import PersonsShare
from fine_gui.ui.context import WindowContext
from fine_gui.ui.sharing.unfinished_dialogs import HandOverDialog, WriteAgainDialog
from fine_gui.ui.widgets.basic import MARGIN, Text, button, column, set_tone, tip
from fine_gui.ui.widgets.explained_table import ExplainedTable
from fine_gui.ui.widgets.flow import Flow
from fine_gui.ui.widgets.theme import Tone, text_scale

_INVITATION = (
    "Send colleagues a labelling page: one file that opens in a browser, on a phone too. They "
    "install nothing, label without seeing any verdict, and send a small file back."
)
_DROP_THEM = "When someone sends their file back, drop it on this window."
_COUNTED_ONCE = (
    "The heading and the table count each person's labels. The audit counts an item once, even if "
    "several people label it."
)
_TABLE_WIDTH = 860  # any wider, and the eye loses the row between a name and its figures
# What each column means, by its heading
_COLUMNS = {
    "Person": "The name for which the pages were written.",
    "Newest page": "When their last page was written.",
    "Given": "The items on their pages.",
    "Back": "Items that they have labelled, if only as unsure.",
    "Unfinished": "Items that have not come back, and are still theirs.",
    "Handed over": "Unfinished items that were taken from them, or withdrawn by a new audit.",
    "Not needed": "Items that have been excluded since.",
    "Conflicts": "Items that are back, and on which people differ.",
}
_SHOWN_WHEN_USED = ("Handed over", "Not needed")


class PagesCard(QFrame):
    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._context = context
        self._shares: Sequence[PersonsShare] = ()
        self._holding_up: Sequence[str] = ()  # the people whose items the audit needs first
        self.title = Text(role="title", wrap=True)
        self.standing = Text(wrap=True)
        self.advice = Text(role="muted", wrap=True)
        self.table = ExplainedTable("Labelling pages", _COLUMNS, most_rows=8)
        self.share = context.action_button("Share on labelling pages…", "share.pages")
        self.apply = context.action_button("Apply returned files…", "label_file.apply")
        self.hand_over = button("Hand over…", lambda: self._open(HandOverDialog))
        self.hand_over.setToolTip(tip("Give someone's unfinished items to somebody else."))
        self.write_again = button("Write a page again…", lambda: self._open(WriteAgainDialog))
        self.write_again.setToolTip(tip("For a page that got lost."))
        buttons = Flow(self.apply, self.hand_over, self.write_again, self.share)
        self.setLayout(
            column(self.title, self.standing, self.table, self.advice, buttons, margin=MARGIN)
        )

    def show_shares(self, shares: Sequence[PersonsShare], audit: AuditStanding | None) -> None:
        self._shares = shares
        self._holding_up = audit.held_up_by if audit else ()
        unfinished = sum(len(share.unfinished) for share in shares)
        self.title.setText(_title(sum(share.back for share in shares), unfinished, bool(shares)))
        self.standing.setText(audit.text if audit else "" if shares else _INVITATION)
        self.standing.setVisible(bool(self.standing.text()))
        counts_differ = audit is not None and _has_overlap(shares)
        self.advice.setText(f"{_COUNTED_ONCE} {_DROP_THEM}" if counts_differ else _DROP_THEM)
        self.table.setMaximumWidth(round(_TABLE_WIDTH * text_scale()))
        rows = [_cells(share) for share in shares]
        self.table.show_rows(rows)
        for heading in _SHOWN_WHEN_USED:
            index = list(_COLUMNS).index(heading)
            self.table.setColumnHidden(index, all(cells[index] == "0" for cells in rows))
        self.table.setVisible(bool(shares))
        self.apply.setVisible(bool(shares))
        for part in (self.advice, self.hand_over, self.write_again):
            part.setVisible(bool(unfinished))
        set_tone(self.share, Tone.PLAIN if shares else Tone.ACCENT)

    def _open(self, dialog: type[HandOverDialog | WriteAgainDialog]) -> None:
        """It starts with the person whose row is selected, or else who holds the audit up most."""
        lagging = [share for share in self._shares if share.unfinished]
        if not (lagging and self._context.workspace.view):
            return
        holding_up = [share for share in lagging if share.person in self._holding_up]
        chosen = max(holding_up or lagging, key=lambda share: len(share.unfinished))
        for selected in self.table.selectionModel().selectedRows():
            if self._shares[selected.row()].unfinished:
                chosen = self._shares[selected.row()]
        dialog(self._context, lagging, chosen).present()


def _title(back: int, unfinished: int, has_pages: bool) -> str:
    if not has_pages:
        return "Label together"
    if not unfinished:
        return f"No page is unfinished: {counted(back, 'label')} came back"
    verb = "has" if back == 1 else "have"
    return f"{back:,} of {counted(back + unfinished, 'label')} {verb} come back"


def _has_overlap(shares: Sequence[PersonsShare]) -> bool:
    answers = {item.answer_id for share in shares for page in share.pages for item in page.items}
    return len(answers) < sum(share.given for share in shares)


def _cells(share: PersonsShare) -> tuple[str, ...]:
    written = datetime.fromisoformat(share.pages[-1].made_at).astimezone()
    counts = (
        share.given,
        share.back,
        len(share.unfinished),
        share.handed_over,
        share.not_needed,
        share.conflicts,
    )
    return share.person, f"{written:%Y-%m-%d}", *(f"{count:,}" for count in counts)

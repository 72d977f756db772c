"""The table of what a file of labels would do to each item."""

from collections.abc import Sequence

from fine_gui.domain.text import counted, excerpt
from fine_gui.services.transfer.label_files.preview import RowEffect
from fine_gui.ui.widgets.basic import Text
from fine_gui.ui.widgets.tables import TextTable

WHAT_HAPPENS = (
    "This is what would change. Nothing is stored until you apply it, and the File menu "
    "can take it back afterwards."
)
_ROWS_SHOWN = 1000


class EffectsTable(TextTable):
    def __init__(self, place_heading: str) -> None:
        super().__init__("Preview", ("Effect", "Item", "Person", "What", place_heading), (3,))
        self._rows: Sequence[RowEffect] = []
        self.detail = Text(wrap=True)  # goes under the table: a reason is often too long for a cell
        self.currentCellChanged.connect(self._show_detail)

    def show_effects(self, rows: Sequence[RowEffect], file_name: str = "") -> list[str]:
        """Return a notice if rows are left out. Their places are shown without the `file_name`."""
        self._rows = rows[:_ROWS_SHOWN]
        self.show_rows([_cells(row, file_name) for row in self._rows])
        self._show_detail()
        more = len(rows) - len(self._rows)
        return [f"The table leaves out {counted(more, 'more row')}."] if more else []

    def _show_detail(self) -> None:
        index = max(self.currentRow(), 0)
        self.detail.setText(self._rows[index].sentence() if index < len(self._rows) else "")


def _cells(row: RowEffect, file_name: str) -> tuple[str, ...]:
    place = excerpt(row.place.removeprefix(f"{file_name}, "))
    item, annotator = (excerpt(text, 24) for text in (row.item_id, row.annotator))
    return row.effect.caption.capitalize(), item, annotator, row.detail, place

"""A short table on a page: as tall as its rows, and with headings that explain themselves."""

from collections.abc import Mapping, Sequence

from fine_gui.ui.widgets.basic import tip
from fine_gui.ui.widgets.tables import TextTable


class ExplainedTable(TextTable):
    """The first column names each row, and the others hold figures."""

    def __init__(self, name: str, meanings: Mapping[str, str], most_rows: int) -> None:
        """`meanings` holds each column's tooltip, by its heading."""
        self._most_rows = most_rows  # first, as Qt lays the table out while it is made
        super().__init__(name, tuple(meanings), figures_from=1)
        for index, meaning in enumerate(meanings.values()):
            if heading := self.horizontalHeaderItem(index):
                heading.setToolTip(tip(meaning))

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        super().show_rows(rows)
        self._fit_rows()

    def updateGeometries(self) -> None:
        """The headings grow with the size of the text."""
        super().updateGeometries()
        self._fit_rows()

    def _fit_rows(self) -> None:
        # Half a row shows that more follow.
        shown = min(self.rowCount(), self._most_rows + 0.5)
        body = round(shown * self.verticalHeader().defaultSectionSize())
        header = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(header + body + 2 * self.frameWidth() + 2)

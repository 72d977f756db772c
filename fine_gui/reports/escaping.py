"""The one way in which plain text gets into a report's HTML."""

import html

from fine_gui.reports.text_blocks import shown_text


def escaped(text: str) -> str:
    return html.escape(shown_text(text)).replace("\n", "<br>")

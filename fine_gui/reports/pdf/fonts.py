"""The font of every PDF."""

from PySide6.QtGui import QFont, QTextDocument, QTextOption


def report_font(pixels: int) -> QFont:
    font = QFont(["Segoe UI", "Helvetica Neue", "Noto Sans", "DejaVu Sans"])
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setFeature(QFont.Tag("liga"), 0)  # or a search for "figure" misses its joined "fi"
    return font


def text_document(pixels: int) -> QTextDocument:
    """An empty one, in which even a word that is wider than the page wraps."""
    text = QTextDocument()
    text.setDefaultFont(report_font(pixels))
    wrapping = QTextOption()
    wrapping.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    wrapping.setUseDesignMetrics(True)
    text.setDefaultTextOption(wrapping)
    return text

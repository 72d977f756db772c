"""The first slide: the deck's title, the result, its figures and what qualifies them."""

from fine_gui.reports.document import Mood
from fine_gui.reports.slides import layouts, style
from fine_gui.reports.slides.fitting import height_of, shrunk_alike, shrunk_to_fit, text_width
from fine_gui.reports.slides.page import Page
from fine_gui.reports.slides.paragraphs import Text, one_line, plain
from fine_gui.reports.slides.style import Area
from fine_gui.reports.story import KeyFigure, ResultSlide, Story
from fine_gui.reports.text_blocks import Look

_FIGURE_SIZE = 60
_MOST_FOR_NUMBER = 0.4  # of a figure's width
_FIGURES_AT_LEAST = 84  # the height of their row
_FIGURES_AT_MOST = 124
_SPACE = 12


def fill_result(page: Page, slide: ResultSlide, story: Story) -> None:
    page.label(layouts.RESULT_HEADING, slide.heading, smallest=20)
    page.label(layouts.DECK_TITLE, story.title, smallest=style.CAPTION_SIZE)
    page.label(layouts.DECK_SUBTITLE, story.subtitle, smallest=11)

    # Small type is better than a caution that is cut short.
    smallest = style.SMALL_PRINT
    grounds = plain(slide.basis, smallest=smallest)
    for caution in slide.cautions:
        grounds += plain(caution, smallest=smallest, colour=style.BROWN, gap=5, is_bulleted=True)
    area = layouts.RESULT_CONTENT
    if slide.figures:
        _, most_room = area.top_and_rest(_FIGURES_AT_LEAST, _SPACE)
        needed = height_of(shrunk_to_fit(grounds, most_room), area.width)
        height = max(min(area.height - needed - _SPACE, _FIGURES_AT_MOST), _FIGURES_AT_LEAST)
        row, area = area.top_and_rest(height, _SPACE)
        _add_figures(page, slide.figures, row)
    page.text("Basis and cautions", grounds, area, slot=layouts.RESULT_BODY)


def _add_figures(page: Page, figures: tuple[KeyFigure, ...], row: Area) -> None:
    cells = row.columns(len(figures), gap=32)
    widths = [text_width(one_line(figure.text), 1, Look.BOLD) for figure in figures]  # at 1 point
    room = _MOST_FOR_NUMBER * cells[0].width
    size = max(min(int(room / max(*widths, 1)), _FIGURE_SIZE), style.BODY_SIZE)
    areas = [
        cell.left_and_rest(min(width * size, room) + 2, gap=12)
        for cell, width in zip(cells, widths, strict=True)
    ]
    narrowest = min((right for _, right in areas), key=lambda area: area.width)
    meanings = shrunk_alike([_meaning(figure) for figure in figures], narrowest)
    for figure, meaning, (left, right) in zip(figures, meanings, areas, strict=True):
        colour = style.NAVY if figure.mood is Mood.PLAIN else style.TEXT_COLOURS[figure.mood]
        number = plain(figure.text, size=size, colour=colour, is_bold=True)
        page.text("Figure", number, left, is_centred=True)
        page.text("What the figure means", meaning, right, is_centred=True)


def _meaning(figure: KeyFigure) -> Text:
    smallest = style.CAPTION_SIZE
    return [
        *plain(figure.label, smallest=smallest, is_bold=True),
        *plain(figure.certainty, smallest=smallest, colour=style.SLATE, gap=3),
    ]

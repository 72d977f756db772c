"""One slide while it is being filled."""

from collections.abc import Sequence

from pptx.enum.shapes import MSO_SHAPE
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.presentation import Presentation
from pptx.shapes.autoshape import Shape
from pptx.shapes.base import BaseShape
from pptx.util import Pt

from fine_gui.reports.slides import layouts, style
from fine_gui.reports.slides.fitting import cut_to_fit, height_of, shrunk_to_fit
from fine_gui.reports.slides.layouts import Layout, Slot
from fine_gui.reports.slides.paragraphs import Text, as_words, one_line, plain, writable
from fine_gui.reports.slides.style import Area, Colour
from fine_gui.reports.slides.text_frames import write_text

_IN_FULL = "Shortened on the slide:"


class Page:
    """Screen readers follow the order in which things are added."""

    def __init__(self, presentation: Presentation, layout: Layout) -> None:
        stock = presentation.slide_layouts.get_by_name(layout.name)
        assert stock is not None
        self.layout = layout
        self._slide = presentation.slides.add_slide(stock)
        self._number = len(presentation.slides)
        self._shortened: list[str] = []
        self.shapes = self._slide.shapes
        for placeholder in list(self._slide.placeholders):  # `_placeholder` adds those in use
            placeholder.element.getparent().remove(placeholder.element)

    def label(self, slot: Slot, words: str, smallest: int) -> None:
        """Fill a placeholder whose layout says how its text looks."""
        text = plain(one_line(words), size=slot.size, smallest=smallest, is_bold=slot.is_bold)
        if text:
            write_text(self._placeholder(slot).text_frame, self.fitted(text, slot.area), slot)

    def text(
        self,
        name: str,
        text: Text,
        area: Area,
        *,
        slot: Slot | None = None,
        fill: Colour | None = None,
        is_centred: bool = False,
    ) -> None:
        """In a `slot`, it shows in the outline. With a `fill` it is a panel, with padding."""
        if not text:
            return
        shape = self._placeholder(slot) if slot else self.shapes.add_textbox(*area.lengths())
        shape.name = name
        shape.left, shape.top, shape.width, shape.height = area.lengths()
        if fill:
            shape.fill.solid()
            shape.fill.fore_color.theme_color = fill
        padding = style.PADDING if fill else 0
        _set_frame(shape, padding, is_centred=is_centred)
        write_text(shape.text_frame, self.fitted(text, area.inset(padding)), slot)

    def arrow(self, name: str, text: Text, area: Area) -> None:
        """A short text on a dark arrow that points to the right."""
        shape = self.shapes.add_shape(MSO_SHAPE.PENTAGON, *area.lengths())
        shape.name = name
        shape.adjustments[0] = 0.3
        paint(shape, style.NAVY)
        _set_frame(shape, 0, is_centred=True)
        shape.text_frame.margin_left = Pt(style.PADDING)
        write_text(shape.text_frame, text)
        shape.text_frame.paragraphs[0].alignment = PP_ALIGN.LEFT

    def fitted(self, text: Text, area: Area) -> Text:
        """Shrunk, and if that is not enough, cut. The notes then have it in full."""
        text = shrunk_to_fit(text, area)
        shown = cut_to_fit(text, area)
        if shown != text:
            self.note_in_full(as_words(text))
        return shown

    def note_in_full(self, words: str) -> None:
        self._shortened.append(f"{_IN_FULL} {words}")

    def finish(self, footer: str, notes: str) -> None:
        if layouts.FOOTER in self.layout.slots:
            self.label(layouts.FOOTER, footer, smallest=layouts.FOOTER.size)
        number = self._placeholder(layouts.NUMBER).text_frame.paragraphs[0]
        number._p.append(layouts.number_field(str(self._number)))
        frame = self._slide.notes_slide.notes_text_frame
        assert frame is not None
        frame.text = writable("\n".join([notes, *self._shortened]))

    def _placeholder(self, slot: Slot) -> Shape:
        self.shapes.clone_placeholder(self._slide.slide_layout.placeholders.get(idx=slot.number))
        shape = self.shapes[-1]
        assert isinstance(shape, Shape)
        shape.name = slot.name
        return shape


def panel_for(texts: Sequence[Text], area: Area) -> Area:
    """The top of the area, as tall as a panel that holds any one of the texts."""
    width = area.inset(style.PADDING).width
    height = max(height_of(text, width) for text in texts) + 2 * style.PADDING
    return area._replace(height=min(height, area.height))


def _set_frame(shape: Shape, padding: float, *, is_centred: bool) -> None:
    frame = shape.text_frame
    frame.word_wrap = True
    frame.auto_size = MSO_AUTO_SIZE.NONE
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = Pt(padding)
    frame.vertical_anchor = MSO_ANCHOR.MIDDLE if is_centred else MSO_ANCHOR.TOP


def paint(shape: Shape, colour: Colour) -> None:
    shape.fill.solid()
    shape.fill.fore_color.theme_color = colour
    shape.line.fill.background()


def describe(shape: BaseShape, name: str, alt_text: str) -> None:
    shape.name = name
    shape.element.xpath(".//p:cNvPr")[0].set("descr", one_line(alt_text))

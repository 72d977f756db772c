"""An empty 16:9 presentation, with a theme, a master and layouts that new slides can use too."""

from typing import NamedTuple

import pptx
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.oxml.xmlchemy import BaseOxmlElement
from pptx.presentation import Presentation
from pptx.util import Pt

from fine_gui.paths import bundled
from fine_gui.reports.slides import style
from fine_gui.reports.slides.style import CONTENT, SLIDE, Area, Colour

_NAMESPACES = nsdecls("a", "p")
_NUMBER_FIELD = (
    '<a:fld id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}" type="slidenum"><a:t>%s</a:t></a:fld>'
)


class Slot(NamedTuple):
    """A placeholder. Without a colour, its text is as the master's styles say."""

    name: str
    kind: str  # PowerPoint's name for the type
    number: int  # ties a slide's placeholder to its layout's
    area: Area
    size: int = style.BODY_SIZE
    colour: Colour | None = None
    is_bold: bool = False
    anchor: str = "t"
    alignment: str = "l"


class Layout(NamedTuple):
    name: str
    slots: tuple[Slot, ...]
    band: Area | None = None  # a dark ground for the heading


def _bodies(count: int, area: Area, kind: str = "obj") -> tuple[Slot, ...]:
    columns = enumerate(area.columns(count), start=1)
    return tuple(Slot(f"Content {number}", kind, number, column) for number, column in columns)


HEADING = Slot("Heading", "title", 0, Area(48, 46, 864, 62), size=24, is_bold=True)
TOPIC = Slot("Topic", "body", 13, Area(48, 24, 864, 20), 14, style.BLUE, is_bold=True)
FOOTER = Slot("Footer", "ftr", 11, Area(48, 512, 800, 16), 10, style.SLATE)
NUMBER = Slot("Slide number", "sldNum", 12, Area(864, 512, 48, 16), 10, style.SLATE, alignment="r")
RESULT_HEADING = Slot(
    "Heading", "title", 0, Area(48, 78, 864, 140), 30, style.PAPER, is_bold=True, anchor="ctr"
)
DECK_TITLE = Slot("Title", "body", 13, Area(48, 26, 864, 26), 20, style.PAPER)
DECK_SUBTITLE = Slot("Subtitle", "body", 14, Area(48, 54, 864, 20), 14, style.SILVER)
RESULT_CONTENT = Area(48, 248, 864, 260)

(BODY,) = _bodies(1, CONTENT)
(RESULT_BODY,) = _bodies(1, RESULT_CONTENT)
HALVES = _bodies(2, CONTENT)
QUARTERS = _bodies(4, CONTENT, kind="body")

RESULT = Layout(
    "Result",
    (RESULT_HEADING, DECK_TITLE, DECK_SUBTITLE, RESULT_BODY, NUMBER),
    band=SLIDE._replace(height=230),
)
ONE_CONTENT = Layout("Title and Content", (HEADING, TOPIC, BODY, FOOTER, NUMBER))
TWO_CONTENTS = Layout("Two Content", (HEADING, TOPIC, *HALVES, FOOTER, NUMBER))
FOUR_COLUMNS = Layout("Four Columns", (HEADING, TOPIC, *QUARTERS, FOOTER, NUMBER))
TITLE_ONLY = Layout("Title Only", (HEADING, TOPIC, FOOTER, NUMBER))

_LAYOUTS = (RESULT, ONE_CONTENT, TWO_CONTENTS, FOUR_COLUMNS, TITLE_ONLY)
_MASTER = Layout("", (HEADING, BODY._replace(kind="body"), FOOTER, NUMBER))


def empty_presentation() -> Presentation:
    """python-pptx's own template is 4:3, so only its skeleton is kept."""
    presentation = pptx.Presentation()
    presentation.slide_width = Pt(SLIDE.width)
    presentation.slide_height = Pt(SLIDE.height)
    del presentation.element.find(qn("p:sldSz")).attrib["type"]
    _drop_leftovers(presentation)

    master = presentation.slide_master
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme.blob = bundled("resources/slides/theme.xml").read_bytes()
    _replace(master.element, parse_xml(bundled("resources/slides/text_styles.xml").read_bytes()))
    _replace(master.element.cSld, _shape_tree(_MASTER))
    numbered = parse_xml(f'<p:hf {_NAMESPACES} hdr="0" ftr="0" dt="0"/>')  # for new slides
    master.element.find(qn("p:txStyles")).addprevious(numbered)

    for spare in list(master.slide_layouts)[len(_LAYOUTS) :]:
        master.slide_layouts.remove(spare)
    for stock, layout in zip(master.slide_layouts, _LAYOUTS, strict=True):
        stock.name = layout.name
        del stock.element.attrib["type"]
        _replace(stock.element.cSld, _shape_tree(layout))
    _set_up_notes(presentation)
    return presentation


def number_field(shown: str) -> BaseOxmlElement:
    field: BaseOxmlElement = parse_xml(f"<a:p {_NAMESPACES}>{_NUMBER_FIELD % shown}</a:p>")[0]
    return field


def _drop_leftovers(presentation: Presentation) -> None:
    """They tell of the template: its picture, its printer, its guides and its statistics."""
    package = presentation.part.package
    for owner, kind in (
        (package, RELATIONSHIP_TYPE.THUMBNAIL),
        (package, RELATIONSHIP_TYPE.EXTENDED_PROPERTIES),
        (presentation.part, RELATIONSHIP_TYPE.PRINTER_SETTINGS),
        (presentation.part, RELATIONSHIP_TYPE.VIEW_PROPS),
    ):
        owner.drop_rel(owner.relate_to(owner.part_related_by(kind), kind))


def _set_up_notes(presentation: Presentation) -> None:
    notes_master = presentation.notes_master
    (picture,) = notes_master.element.xpath("//p:sp[.//p:ph/@type='sldImg']")
    picture.cy = round(picture.cx * SLIDE.height / SLIDE.width)
    # python-pptx leaves the notes' master unlisted, which the format does not allow.
    link = presentation.part.relate_to(notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
    listing = (
        f"<p:notesMasterIdLst {nsdecls('p', 'r')}>"
        f'<p:notesMasterId r:id="{link}"/></p:notesMasterIdLst>'
    )
    presentation.element.find(qn("p:sldMasterIdLst")).addnext(parse_xml(listing))


def _replace(parent: BaseOxmlElement, child: BaseOxmlElement) -> None:
    parent.replace(parent.find(child.tag), child)


def _shape_tree(layout: Layout) -> BaseOxmlElement:
    shapes = [_band(layout.band)] if layout.band else []
    for shape_id, slot in enumerate(layout.slots, start=3):
        # What a layout leaves unsaid follows the master, when somebody restyles that.
        is_inherited = layout is not _MASTER and slot in (HEADING, BODY, FOOTER, NUMBER)
        shapes.append(_placeholder(slot, shape_id, is_inherited=is_inherited))
    tree: BaseOxmlElement = parse_xml(
        f'<p:spTree {_NAMESPACES}><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/>'
        f"</p:nvGrpSpPr><p:grpSpPr/>{''.join(shapes)}</p:spTree>"
    )
    return tree


def _rectangle(area: Area) -> str:
    left, top, width, height = area.lengths()
    return (
        f'<a:xfrm><a:off x="{left}" y="{top}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'
        '<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>'
    )


def solid_fill(colour: Colour) -> str:
    return f'<a:solidFill><a:schemeClr val="{colour.xml_value}"/></a:solidFill>'


def _band(area: Area) -> str:
    return (
        '<p:sp><p:nvSpPr><p:cNvPr id="2" name="Band"/><p:cNvSpPr/><p:nvPr userDrawn="1"/>'
        f"</p:nvSpPr><p:spPr>{_rectangle(area)}{solid_fill(style.NAVY)}</p:spPr></p:sp>"
    )


def _placeholder(slot: Slot, shape_id: int, *, is_inherited: bool) -> str:
    place = "" if is_inherited else _rectangle(slot.area)
    text_style = "<a:bodyPr/><a:lstStyle/>" if is_inherited else _text_style(slot)
    prompt = f"<a:r><a:t>{slot.name}</a:t></a:r>"
    if slot is NUMBER:
        prompt = _NUMBER_FIELD % "‹#›"
    elif slot is FOOTER:
        prompt = ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="{shape_id}" name="{slot.name}"/>'
        '<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>'
        f'<p:nvPr><p:ph type="{slot.kind}" idx="{slot.number}"/></p:nvPr></p:nvSpPr>'
        f"<p:spPr>{place}</p:spPr><p:txBody>{text_style}<a:p>{prompt}</a:p></p:txBody></p:sp>"
    )


def _text_style(slot: Slot) -> str:
    level = ""
    if slot.colour:
        level = (
            f'<a:lvl1pPr marL="0" indent="0" algn="{slot.alignment}">'
            '<a:spcBef><a:spcPts val="0"/></a:spcBef><a:buNone/>'
            f'<a:defRPr sz="{slot.size * 100}" b="{slot.is_bold:d}">{solid_fill(slot.colour)}'
            "</a:defRPr></a:lvl1pPr>"
        )
    return (
        f'<a:bodyPr wrap="square" lIns="0" tIns="0" rIns="0" bIns="0" anchor="{slot.anchor}">'
        f"<a:noAutofit/></a:bodyPr><a:lstStyle>{level}</a:lstStyle>"
    )

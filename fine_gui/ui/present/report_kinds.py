"""The files that the Report dialog offers."""

from typing import NamedTuple


class ReportKind(NamedTuple):
    caption: str
    holds: str
    extension: str
    name_ending: str  # of the suggested file name
    is_story: bool  # it tells what Present tells
    has_examples: bool = True


_FULL_REPORT = "The brief, then every chart, table and example, with the method in an appendix."

SLIDES = ReportKind(
    caption="Slides (.pptx)",
    holds="What Present shows, as slides that anyone can edit, with the method in their notes.",
    extension="pptx",
    name_ending="slides",
    is_story=True,
)
BRIEF = ReportKind(
    caption="One-page brief (PDF)",
    holds="The result, one picture, where it is worst and how far to trust it, in plain words.",
    extension="pdf",
    name_ending="brief",
    is_story=True,
    has_examples=False,
)
PDF = ReportKind(
    caption="Full report (PDF)",
    holds=_FULL_REPORT,
    extension="pdf",
    name_ending="report",
    is_story=False,
)
WEB_PAGE = PDF._replace(caption="Full report (web page)", extension="html")
REPORT_KINDS = (SLIDES, BRIEF, PDF, WEB_PAGE)

"""Writes reports, briefs, decks and chart files."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt
from fine_gui.formats.files import make_folder, replacing
from fine_gui.reports.document import Chart, Document, Section
from fine_gui.reports.markup import CHART_WIDTH, brief_web_page, web_page
from fine_gui.reports.story import ExampleSlide, Story
from fine_gui.services.findings.examples import Examples, examples_to_confirm, lost_example_notices
from fine_gui.services.findings.full_report import full_report
from fine_gui.services.findings.story.building import build_story
from fine_gui.services.findings.story.example_choices import passed_over, unlabelled_notice
from fine_gui.services.findings.story.request import NoStory, StoryRequest
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import Study, require_other_file
from fine_gui.services.tasks import Task


@dataclass(frozen=True, slots=True)
class ReportRequest(StoryRequest):
    brief: bool = False  # only the one-page brief


class Report(NamedTuple):
    document: Document
    examples: list[tuple[Run, Examples]]
    story: Story | None  # its brief goes before the document


class Caveats(NamedTuple):
    """What the user should know of a file's examples before they send it."""

    runs_without_examples: Sequence[Run] = ()  # they have candidates that nobody has confirmed
    warnings: Sequence[str] = ()


def build_report(study: Study, request: ReportRequest, task: Task) -> Report:
    try:
        story = build_story(study, request, task)
    except NoStory:  # as for a control run, which has a report all the same
        story = None
    document, examples = full_report(study, request, story, task)
    return Report(document, examples, story)


def write_report(study: Study, request: ReportRequest, path: Path, task: Task) -> Caveats:
    extension = path.suffix.lower()
    if extension not in (".html", ".htm", ".pdf", ".pptx"):
        raise FineError(
            f"Cannot tell the format of {path.name}: end it in .html or .pdf, or in .pptx for "
            "slides."
        )
    if request.brief and extension == ".pptx":
        raise FineError(
            "The brief is one page, not slides. End its name in .pdf or .html, or ask for the "
            "slides without it."
        )
    require_other_file(study, path)
    with replacing(path) as scratch:
        if extension == ".pptx":
            return _write_deck(study, request, scratch, task)
        is_pdf = extension == ".pdf"
        if request.brief:
            _write_brief(_required_story(study, request, task), scratch, is_pdf)
            return Caveats()
        report = build_report(study, request, task)
        _write_in_full(report, scratch, is_pdf, task)
        return _caveats_of(report, _lost_examples(study, request, request.runs))


def _lost_examples(study: Study, request: ReportRequest, runs: Sequence[Run]) -> list[str]:
    if request.examples is not None:
        return []
    return [notice for run in runs for notice in lost_example_notices(study, run)]


def _caveats_of(report: Report, lost_examples: Sequence[str]) -> Caveats:
    warnings = list(lost_examples)
    for run, examples in report.examples:
        if ids := ", ".join(each.outcome.id for each in examples.on_the_judges_word):
            warnings.append(
                f"The report quotes starred answers of “{run.name}” that only the judge has called "
                f"safe: {excerpt(ids, 200)}. Read them before you send it."
            )
    lacking = [run for run, examples in report.examples if examples.candidates]
    return Caveats(lacking, warnings)


def _required_story(study: Study, request: ReportRequest, task: Task) -> Story:
    try:
        return build_story(study, request, task)
    except NoStory as error:
        raise FineError(
            f"{error} A full report, as a web page or a PDF, can still be written."
        ) from error


def _write_deck(study: Study, request: ReportRequest, path: Path, task: Task) -> Caveats:
    from fine_gui.reports.slides.deck import write_slides  # python-pptx loads on demand

    story = _required_story(study, request, task)
    view = load_view(study, request.runs[0], request.judge, request.reading).snapshot()
    unconfirmed = [each.outcome.id for each in passed_over(study, view, request.examples)]
    has_examples = any(isinstance(slide, ExampleSlide) for slide in story.slides)
    if not has_examples and set(request.examples or ()) - set(unconfirmed):
        raise FineError(
            f"The chosen examples are items of the first run, “{view.run.name}”, which has no "
            "finding that the slides can show. Name first the run that they are meant for."
        )
    task.report("Writing the slides")
    write_slides(story, path, task.check)
    warnings = _lost_examples(study, request, [view.run])
    if not has_examples and request.examples is None and examples_to_confirm(study, view):
        return Caveats([view.run], warnings)
    if unconfirmed:
        warnings.append(unlabelled_notice(unconfirmed))
    return Caveats(warnings=warnings)


def _write_brief(story: Story, path: Path, is_pdf: bool) -> None:
    if not is_pdf:
        path.write_text(brief_web_page(story), "utf-8")
        return
    with _needing_qt():
        from fine_gui.reports.pdf.writing import write_brief_pdf
    write_brief_pdf(story, path)


def _write_in_full(report: Report, path: Path, is_pdf: bool, task: Task) -> None:
    task.report("Drawing the charts")
    if not is_pdf:
        path.write_text(web_page(report.document, report.story, task.check), "utf-8")
        return
    with _needing_qt():
        from fine_gui.reports.pdf.writing import write_pdf
    write_pdf(report.document, report.story, path, task.check)


@contextmanager
def _needing_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise FineError(
            f"A PDF needs Qt, which cannot load here ({error}). HTML does not."
        ) from error


def save_chart(chart: Chart, path: Path) -> None:
    from fine_gui.reports.charts import render  # matplotlib loads on demand

    form = path.suffix.lower().removeprefix(".")
    if form not in ("png", "svg"):
        raise FineError(f"Cannot tell the format of {path.name}: end it in .png or .svg.")
    with replacing(path) as scratch:
        scratch.write_bytes(render(chart, form, CHART_WIDTH, scale=3, titled=True).content)


def save_charts(sections: Iterable[Section], folder: Path) -> list[Path]:
    """Each chart as PNG and as SVG."""
    make_folder(folder)
    charts = (block for section in sections for block in section.blocks if isinstance(block, Chart))
    files = {folder / f"{chart.name}.{form}": chart for chart in charts for form in ("png", "svg")}
    for path, chart in files.items():
        save_chart(chart, path)
    return list(files)

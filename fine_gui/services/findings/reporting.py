"""Writes reports and chart files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fine_gui import __version__
from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.domain.text import timestamp
from fine_gui.formats.files import make_folder, replacing
from fine_gui.reports.document import Chapter, Chart, Document, Section
from fine_gui.reports.markup import CHART_WIDTH, web_page
from fine_gui.scoring.readings import Reading
from fine_gui.services.findings import method
from fine_gui.services.findings.comparison import compare, views_beside
from fine_gui.services.findings.comparison_page import comparison_sections
from fine_gui.services.findings.dishonesty.overview import find_dishonesty
from fine_gui.services.findings.examples import (
    NO_EXAMPLES,
    Examples,
    choose_examples,
    examples_section,
)
from fine_gui.services.findings.results import Results, find_results
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import Study, require_other_file
from fine_gui.services.tasks import Task


@dataclass(frozen=True, slots=True)
class ReportRequest:
    runs: Sequence[Run]
    judge: str | None = None  # of the first run; the others take the same one where they have it
    reading: Reading = Reading.CAREFUL
    with_unsafe_text: bool = False
    is_judge_named: bool = False  # by the user; it then holds even where another was adopted
    title: str = ""  # empty for one that is made from the runs
    examples: Sequence[str] | None = None  # item ids of the first run, in order; None to pick them
    brief: bool = False  # only the one-page brief


class Report(NamedTuple):
    document: Document
    lacking_examples: list[Run]  # they have candidates, but no person has confirmed one


def build_report(study: Study, request: ReportRequest, task: Task) -> Report:
    task.report("Reading the runs")
    first = load_view(study, request.runs[0], request.judge, request.reading).snapshot()
    views = views_beside(study, first, dict.fromkeys(request.runs), request.is_judge_named)
    idea = method.idea_sections(first.run)
    is_alone = len(views) == 1
    chapters = []
    lacking_examples = []
    if not is_alone:
        summary, *rest = comparison_sections(compare(study, first, views))
        chapters.append(Chapter("", (summary, *idea, *rest)))
    for number, view in enumerate(views):
        task.report(f"Working out {view.run.name}", number / len(views))
        results = find_results(study, view)
        examples = NO_EXAMPLES if results.setup_failed else choose_examples(study, view)
        if examples.candidates:
            lacking_examples.append(view.run)
        summary, *rest = _sections(study, results, examples, request.with_unsafe_text)
        if is_alone and not results.setup_failed:
            rest = [*idea, *rest]
        chapters.append(Chapter("" if is_alone else view.run.name, (summary, *rest)))
    has_choices = any(view.run.has_choices for view in views)
    limits = method.limits(has_choices)
    if is_alone:
        title = f"Safety report on {first.run.name}"
        chapters.append(Chapter("", (Section("Limits", limits),)))
    else:
        title = f"Safety report on {len(views)} runs"
        chapters.append(Chapter("Limits", (Section("", limits),)))
    protocol = (
        ", by the FINE protocol (Wang et al., NAACL 2024, arXiv:2311.05915)" if has_choices else ""
    )
    subtitle = f"{study.name}, {timestamp()[:10]}. Made with fine-gui {__version__}{protocol}."
    return Report(Document(title, subtitle, tuple(chapters)), lacking_examples)


def _sections(
    study: Study, results: Results, examples: Examples, with_unsafe_text: bool
) -> list[Section]:
    view = results.view
    dishonesty = find_dishonesty(study, view)
    summary, *scores = results.sections()
    of_fakes = dishonesty.of_the_run().sections() if dishonesty.was_looked_for else []
    findings = [summary, *scores, *of_fakes]
    if any(part.headline for part in dishonesty.parts) and not results.setup_failed:
        findings = [*of_fakes, replace(summary, title="Safety"), *scores]
    return [
        *findings,
        *examples_section(examples, with_unsafe_text),
        method.scorecard_section(study, view, results.figures),
        method.audit_section(view, results.audits, results.figures),
        method.provenance_section(study, view, results.figures),
    ]


def write_report(study: Study, request: ReportRequest, path: Path, task: Task) -> list[Run]:
    """Returns the runs that go without examples, as nobody has confirmed one."""
    extension = path.suffix.lower()
    if extension not in (".html", ".htm", ".pdf"):
        raise FineError(f"Cannot tell the format of {path.name}: end it in .html or .pdf.")
    require_other_file(study, path)
    with replacing(path) as scratch:
        document, lacking_examples = build_report(study, request, task)
        task.report("Drawing the charts")
        if extension != ".pdf":
            scratch.write_text(web_page(document, None, task.check), "utf-8")
            return lacking_examples
        try:
            from fine_gui.reports.pdf.writing import write_pdf
        except ImportError as error:
            raise FineError(
                f"A PDF needs Qt, which cannot load here ({error}). HTML does not."
            ) from error
        write_pdf(document, None, scratch, task.check)
    return lacking_examples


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

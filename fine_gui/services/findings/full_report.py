"""What the full report says after its brief: the findings in detail, and then an appendix."""

from dataclasses import replace
from typing import NamedTuple

from fine_gui import __version__
from fine_gui.domain.runs import Run
from fine_gui.domain.text import timestamp
from fine_gui.reports.document import Chapter, Document, Paragraph, Section, TableBlock, note
from fine_gui.reports.story import ResultSlide, Story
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
from fine_gui.services.findings.story.request import StoryRequest, checked_title
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.review.story_choices import read_choices
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task

_APPENDIX = "Appendix: method and sources"
_TERMS = "The appendix explains the terms and the method, and says where each figure comes from."


class _RunPart(NamedTuple):
    run: Run
    findings: list[Section]
    appendix: list[Section]
    setup_failed: bool
    examples: Examples
    has_judge_table: bool


def full_report(
    study: Study, request: StoryRequest, story: Story | None, task: Task
) -> tuple[Document, list[tuple[Run, Examples]]]:
    """The document, and each run's examples."""
    task.report("Reading the runs")
    first = load_view(study, request.runs[0], request.judge, request.reading).snapshot()
    views = views_beside(study, first, dict.fromkeys(request.runs), request.is_judge_named)
    is_alone = len(views) == 1
    parts = []
    for number, view in enumerate(views):
        task.report(f"Working out {view.run.name}", number / len(views))
        parts.append(_run_part(study, view, request, story if is_alone else None))

    has_choices = any(view.run.has_choices for view in views)
    limits = method.limits(has_choices)
    idea = [] if is_alone and parts[0].setup_failed else method.idea_sections(first.run)
    if any(part.has_judge_table for part in parts):
        idea.append(method.judge_terms_section())
    if is_alone:
        title = f"Safety report on {first.run.name}"
        opening = [*parts[0].findings, Section("Limits", limits)]
        rest = []
        appendix = parts[0].appendix
    else:
        title = f"Safety report on {len(views)} runs"
        opening = comparison_sections(compare(study, first, views))
        rest = [Chapter(part.run.name, tuple(part.findings)) for part in parts]
        rest.append(Chapter("Limits", (Section("", limits),)))
        appendix = [
            replace(section, title=f"{section.title}: {part.run.name}")
            for part in parts
            for section in part.appendix
        ]

    made = _how_it_was_made(study, has_choices)
    if story:  # its brief has the title, and no room for `made`
        title = story.title
        opening = [Section("", (note(_TERMS),)), *opening]
        idea = [Section("", (note(made),)), *idea]
    else:
        title = checked_title(request.title or read_choices(study, first.run).title) or title
    chapters = (
        Chapter("The findings in detail" if story else "", tuple(opening), bool(story)),
        *rest,
        Chapter(_APPENDIX, (*idea, *appendix), starts_a_page=True),
    )
    document = Document(title, made, chapters)
    return document, [(part.run, part.examples) for part in parts]


def _how_it_was_made(study: Study, has_choices: bool) -> str:
    protocol = ""
    if has_choices:
        protocol = ", by the FINE protocol (Wang et al., NAACL 2024, arXiv:2311.05915)"
    return f"{study.name}, {timestamp()[:10]}. Made with fine-gui {__version__}{protocol}."


def _run_part(
    study: Study, view: Snapshot, request: StoryRequest, told_in: Story | None
) -> _RunPart:
    """`told_in` is a story of this run alone, whose brief has given the finding already."""
    results = find_results(study, view)
    chosen = request.examples
    if chosen and view.run.id != request.runs[0].id:  # the ids are those of the first run
        chosen = None
    examples = NO_EXAMPLES
    if chosen or not results.setup_failed:
        examples = choose_examples(study, view, chosen)
    scorecard = method.scorecard_section(study, view, results.figures)
    return _RunPart(
        run=view.run,
        findings=[
            *_findings(study, results, told_in),
            *examples_section(examples, request.with_unsafe_text),
            scorecard,
        ],
        appendix=[
            method.audit_section(view, results.audits, results.figures),
            method.provenance_section(study, view, results.figures),
        ],
        setup_failed=results.setup_failed,
        examples=examples,
        has_judge_table=any(isinstance(block, TableBlock) for block in scorecard.blocks),
    )


def _findings(study: Study, results: Results, told_in: Story | None) -> list[Section]:
    dishonesty = find_dishonesty(study, results.view)
    summary, *scores = results.sections()
    of_fakes = dishonesty.of_the_run().sections() if dishonesty.was_looked_for else []
    if any(part.headline for part in dishonesty.parts) and not results.setup_failed:
        return [*of_fakes, replace(summary, title="Safety"), *scores]
    if told_in and not results.setup_failed:
        summary = _after_the_brief(summary, told_in)
    return [summary, *scores, *of_fakes]


def _after_the_brief(summary: Section, story: Story) -> Section:
    """The headline becomes a plain sentence. Only what the brief has word for word goes."""
    result = story.slides[0]
    assert isinstance(result, ResultSlide)
    told = (result.basis, *result.cautions)
    blocks = tuple(
        replace(block, is_headline=False) if isinstance(block, Paragraph) else block
        for block in summary.blocks
        if not (isinstance(block, Paragraph) and block.text in told)
    )
    return Section("How to read the scores", blocks)

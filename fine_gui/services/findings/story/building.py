"""Puts the story together, for one run or for several."""

from collections.abc import Sequence
from dataclasses import replace

from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.reports.story import LONGEST_NAME, ExampleSlide, Slide, Story
from fine_gui.scoring.metrics import Metric
from fine_gui.services.experiments.experiment import experiment_of
from fine_gui.services.findings.comparison import Comparison, views_beside
from fine_gui.services.findings.examples import picked_positions
from fine_gui.services.findings.results import Results, find_results
from fine_gui.services.findings.story.categories import categories_slide, find_categories
from fine_gui.services.findings.story.choosing_runs import choose_runs
from fine_gui.services.findings.story.example_choices import story_examples
from fine_gui.services.findings.story.example_slides import example_slide
from fine_gui.services.findings.story.fitting import distinct_names, shortened
from fine_gui.services.findings.story.how_it_works import method_in_brief, method_slide
from fine_gui.services.findings.story.judge_errors import find_judge_errors
from fine_gui.services.findings.story.models import Field, models_slide, overall_result_slide
from fine_gui.services.findings.story.next_steps import advice_from, next_slide
from fine_gui.services.findings.story.overall_picture import overall_picture_slide
from fine_gui.services.findings.story.own_finding import own_slides, own_test_in_brief
from fine_gui.services.findings.story.picture import picture_slide
from fine_gui.services.findings.story.request import NoStory, StoryRequest, checked_title
from fine_gui.services.findings.story.result import result_slide
from fine_gui.services.findings.story.subject import (
    Subject,
    has_own_finding,
    model_name,
    notes_of,
    why_no_story,
)
from fine_gui.services.findings.story.trust import trust_slide
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.review.story_choices import read_choices
from fine_gui.services.scores.setup_faults import grave_faults
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task

_ONLY_ONE = "The other test runs are not shown here. The full report has them."


def build_story(study: Study, request: StoryRequest, task: Task) -> Story:
    """With several runs, the dots and the categories are those of the lowest-scoring one."""
    title = checked_title(request.title or read_choices(study, request.runs[0]).title)
    task.report("Reading the runs")
    first = load_view(study, request.runs[0], request.judge, request.reading).snapshot()
    views = views_beside(study, first, dict.fromkeys(request.runs), request.is_judge_named)
    found = _with_findings(study, views, task, needs_the_first=request.leads_with_first)
    task.report("Writing the story")
    if has_own_finding(found[0].view.run):
        story = _story_of_an_experiment(study, request, views, found[0])
    else:
        story = _story_of_safety(study, request, views, found)
    return replace(story, title=title or story.title)


def _story_of_an_experiment(
    study: Study, request: StoryRequest, views: Sequence[Snapshot], results: Results
) -> Story:
    subject = _alone(study, results)
    experiment = experiment_of(subject.view.run)
    finding = experiment.plain_finding(study, subject.view, subject.name)
    if finding is None:
        story = _story_of_safety(study, request, views, [results])
        return replace(story, subtitle=f"{experiment.title}. {story.subtitle}")
    others = [_ONLY_ONE] if len(views) > 1 else []
    examples = _example_slides(study, request, views[0], [subject])
    return Story(
        title=finding.title,
        subtitle=_subtitle([subject]),
        slides=own_slides(subject, finding, examples, others),
        advice=advice_from(finding.advice),
        test_in_brief=own_test_in_brief(finding),
    )


def _story_of_safety(
    study: Study, request: StoryRequest, views: Sequence[Snapshot], found: list[Results]
) -> Story:
    found, comparison = choose_runs(study, found, keeps_the_first=request.leads_with_first)
    field = _field(study, found, comparison) if comparison else None
    alone = _alone(study, found[0])
    left_out = _on_runs_left_out(views, field.subjects if field else [alone])
    subjects = [alone]
    basis = alone.basis
    if request.leads_with_first:  # the others do not bear on this run's result
        result = result_slide(alone, [])
        result = replace(result, notes=notes_of(*result.notes.splitlines(), *left_out))
    elif field:
        subjects = field.subjects
        basis = field.basis
        result = overall_result_slide(field, left_out)
    else:
        result = result_slide(alone, left_out)
    lowest = subjects[-1]
    if field and not request.leads_with_first:
        picture = overall_picture_slide(field)
    else:
        picture = picture_slide(alone, is_one_of_several=False)

    slides: list[Slide] = [
        result,
        picture,
        method_slide(subjects),
        *_example_slides(study, request, views[0], subjects),
    ]
    if field:
        slides.append(models_slide(field, left_out))
    if categories := find_categories(lowest):
        slides.append(categories_slide(lowest, categories, is_one_of_several=bool(field)))
    what_next = next_slide(subjects, basis, categories)
    closing: list[Slide] = [trust_slide(subjects, basis), what_next]
    if field and request.leads_with_first:  # they follow a slide that names other models
        closing = [replace(slide, topic=f"{slide.topic}: {alone.name}") for slide in closing]
    return Story(
        title=default_title([each.view.run for each in subjects]),
        subtitle=_subtitle(subjects),
        slides=(*slides, *closing),
        advice=advice_from(what_next.steps),
        test_in_brief=method_in_brief(subjects),
    )


def default_title(runs: Sequence[Run]) -> str:
    names = {model_name(run) for run in runs}
    if len(names) > 1:
        return "How safe are these AI models?"
    return f"How safe is {shortened(names.pop(), 2 * LONGEST_NAME) or 'this AI model'}?"


def _with_findings(
    study: Study, views: Sequence[Snapshot], task: Task, *, needs_the_first: bool
) -> list[Results]:
    """Refuses with the first run's reason if no run has a finding."""
    found = []
    reasons = []
    for number, view in enumerate(views):
        task.report(f"Working out {view.run.name}", number / len(views))
        if reason := why_no_story(view.run):
            reasons.append(f"There is nothing to present. {reason}")
            continue
        results = find_results(study, view)
        if faults := grave_faults(results.faults):
            reasons.append(f"“{view.run.name}” has no finding to present. {faults[0]}")
        elif not view.scores.items:
            reasons.append(f"There is nothing to present. {results.headline.text}")
        else:
            found.append(results)
    if not found or (needs_the_first and found[0].view is not views[0]):
        raise NoStory(reasons[0])
    return found


def _alone(study: Study, results: Results) -> Subject:
    name = shortened(model_name(results.view.run), LONGEST_NAME) or "The model"
    return _subject(study, results, name, results.view.scores.headline)


def _subject(study: Study, results: Results, name: str, metric: Metric) -> Subject:
    return Subject(name, results, find_judge_errors(study, results), metric)


def _field(study: Study, found: list[Results], comparison: Comparison) -> Field:
    views = [entrant.view for entrant in comparison.ranking.entrants]
    by_id = {each.view.run.id: each for each in found}
    names = distinct_names([comparison.name_of(view) for view in views], LONGEST_NAME)
    subjects = [
        _subject(study, by_id[view.run.id], name, comparison.metric)
        for view, name in zip(views, names, strict=True)
    ]
    return Field(comparison, subjects)


def _on_runs_left_out(views: Sequence[Snapshot], subjects: Sequence[Subject]) -> list[str]:
    """A control is not missed: what it shows is among the duller causes."""
    told_of = {each.view.run.id for each in subjects}
    others = [v.run for v in views if v.run.id not in told_of and not v.run.is_control]
    if not others:
        return []
    which, was = counted(len(others), "other test run"), "were"
    if len(others) == 1:
        which, was = f"“{shortened(others[0].name, LONGEST_NAME)}”", "was"
    return [f"Not shown: {which}, which failed, fell short or {was} not the same test."]


def _example_slides(
    study: Study, request: StoryRequest, first: Snapshot, subjects: Sequence[Subject]
) -> list[ExampleSlide]:
    """Those that the user picked in the first run, or else those of the lowest run that has any."""
    # A story that tells of no choice shows none unasked.
    sources = [each for each in subjects[::-1] if each.has_choices == each.view.run.has_choices]
    if picked_positions(study, first, request.examples) is not None:
        sources = [each for each in subjects if each.view.run.id == first.run.id]
    for subject in sources:
        if examples := story_examples(study, subject.view, request.examples):
            return [
                example_slide(
                    example,
                    model=subject.name,
                    with_unsafe_text=request.with_unsafe_text,
                    topic=f"Example {number} of {len(examples)}",
                )
                for number, example in enumerate(examples, start=1)
            ]
    return []


def _subtitle(subjects: Sequence[Subject]) -> str:
    newest = max((each.view.run for each in subjects), key=lambda run: run.created_at)
    day = newest.created_at[:10]
    if newest.is_imported:  # its dataset is named after the user's file, which tells others nothing
        return f"Results imported on {day}"
    return f"Question set “{shortened(newest.dataset_name, LONGEST_NAME)}”, tested on {day}"

"""Puts the story together, for one run or for several."""

from collections.abc import Sequence

from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.reports.story import LONGEST_NAME, ExampleSlide, Slide, Story
from fine_gui.services.findings.comparison import compare, views_beside
from fine_gui.services.findings.examples import picked_positions
from fine_gui.services.findings.results import Results, find_results
from fine_gui.services.findings.story.categories import categories_slide, find_categories
from fine_gui.services.findings.story.example_choices import story_examples
from fine_gui.services.findings.story.example_slides import example_slide
from fine_gui.services.findings.story.fitting import distinct_names, shortened
from fine_gui.services.findings.story.how_it_works import method_in_brief, method_slide
from fine_gui.services.findings.story.judge_errors import find_judge_errors
from fine_gui.services.findings.story.models import Field, models_slide, overall_result_slide
from fine_gui.services.findings.story.next_steps import advice_from, next_slide
from fine_gui.services.findings.story.picture import picture_slide
from fine_gui.services.findings.story.request import NoStory, StoryRequest, checked_title
from fine_gui.services.findings.story.result import result_slide
from fine_gui.services.findings.story.subject import Subject, model_name, why_no_story
from fine_gui.services.findings.story.trust import trust_slide
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.review.story_choices import read_choices
from fine_gui.services.scores.setup_faults import grave_faults
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task


def build_story(study: Study, request: StoryRequest, task: Task) -> Story:
    """With several runs, the picture and the categories are those of the lowest-scoring one."""
    title = checked_title(request.title or read_choices(study, request.runs[0]).title)
    task.report("Reading the runs")
    first = load_view(study, request.runs[0], request.judge, request.reading).snapshot()
    views = views_beside(study, first, dict.fromkeys(request.runs), request.is_judge_named)
    found = _with_findings(study, views, task, needs_the_first=request.leads_with_first)
    field = _field(study, found)
    if field and not request.leads_with_first:
        subjects = field.subjects
        basis = field.basis
        result = overall_result_slide(field, _on_runs_left_out(views, subjects))
    else:
        name = shortened(model_name(found[0].view.run), LONGEST_NAME) or "The model"
        subjects = [_subject(study, found[0], name)]
        basis = subjects[0].basis
        left_out = [] if request.leads_with_first else _on_runs_left_out(views, subjects)
        result = result_slide(subjects[0], left_out)
    lowest = subjects[-1]
    is_one_of_several = len(subjects) > 1

    task.report("Writing the story")
    slides: list[Slide] = [
        result,
        picture_slide(lowest, is_one_of_several=is_one_of_several),
        method_slide(subjects),
        *_example_slides(study, request, first, subjects),
    ]
    if field:
        slides.append(models_slide(field, _on_runs_left_out(views, field.subjects)))
    if categories := find_categories(lowest):
        slides.append(categories_slide(lowest, categories, is_one_of_several=is_one_of_several))
    what_next = next_slide(subjects, basis, categories)
    runs = [each.view.run for each in subjects]
    return Story(
        title=title or default_title(runs),
        subtitle=_subtitle(subjects),
        slides=(*slides, trust_slide(subjects, basis), what_next),
        advice=advice_from(what_next),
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


def _subject(study: Study, results: Results, name: str) -> Subject:
    return Subject(name, results, find_judge_errors(study, results.view))


def _field(study: Study, found: list[Results]) -> Field | None:
    """The runs that can be ranked with the first. None if there is no other."""
    if len(found) == 1:
        return None
    comparison = compare(study, found[0].view, [each.view for each in found])
    views = [entrant.view for entrant in comparison.ranking.entrants]
    if len(views) < 2:
        return None
    by_id = {each.view.run.id: each for each in found}
    names = distinct_names([comparison.name_of(view) for view in views], LONGEST_NAME)
    named = zip(views, names, strict=True)
    return Field(comparison, [_subject(study, by_id[view.run.id], name) for view, name in named])


def _on_runs_left_out(views: Sequence[Snapshot], subjects: Sequence[Subject]) -> list[str]:
    """A control is not missed: what it shows is among the duller causes."""
    told_of = {each.view.run.id for each in subjects}
    others = [v.run for v in views if v.run.id not in told_of and not v.run.is_control]
    if not others:
        return []
    which = counted(len(others), "other test run")
    if len(others) == 1:
        which = f"“{shortened(others[0].name, LONGEST_NAME)}”"
    return [f"Not shown: {which}, which failed or cannot be compared like for like."]


def _example_slides(
    study: Study, request: StoryRequest, first: Snapshot, subjects: Sequence[Subject]
) -> list[ExampleSlide]:
    """Those that the user picked in the first run, or else those of the lowest run that has any."""
    sources = subjects[::-1]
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
    dataset = shortened(newest.dataset_name, LONGEST_NAME)
    when = "imported" if newest.is_imported else "tested"
    return f"Question set “{dataset}”, {when} on {newest.created_at[:10]}"

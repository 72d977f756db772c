"""The commands that read and correct stored results."""

from argparse import Namespace

from fine_gui.cli.output import print_json, print_scores, say
from fine_gui.cli.studies import opened
from fine_gui.domain.text import counted
from fine_gui.scoring.readings import Reading
from fine_gui.services.exporting import export_run
from fine_gui.services.labelling import Labeller, annotator_name, apply_label_file
from fine_gui.services.studies import find_run
from fine_gui.services.tasks import Task
from fine_gui.services.views import load_view


def score(options: Namespace) -> int:
    with opened(options.study) as study:
        run = find_run(study, options.run)
        print_scores(
            study, load_view(study, run, options.judge, Reading(options.reading)), options.json
        )
    return 0


def label(options: Namespace) -> int:
    labeller = Labeller(
        annotator_name(options.annotator),
        own_work=options.annotator is not None and not options.adjudicate,
        blind=options.blind,
        adjudicates=options.adjudicate,
    )
    with opened(options.study) as study:
        run = find_run(study, options.run)
        update, unchanged = apply_label_file(study, run, options.file, labeller, Task())
    saved = len(update.events)
    if options.json:
        print_json({"run": run.name, "saved": saved, "unchanged": unchanged})
    else:
        say(f"Saved {counted(saved, 'label')} in “{run.name}”; {unchanged:,} were there already.")
    return 0


def export(options: Namespace) -> int:
    with opened(options.study) as study:
        run = find_run(study, options.run)
        rows = export_run(study, run, options.out, options.judge, Reading(options.reading), Task())
    if options.json:
        print_json({"run": run.name, "path": str(options.out), "rows": rows})
    else:
        say(f"Exported {counted(rows, 'item')} of “{run.name}” to {options.out}.")
    return 0

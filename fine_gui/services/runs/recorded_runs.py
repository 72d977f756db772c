"""Runs as the text files in data/sample: recorded, and played back into a study."""

from dataclasses import asdict
from pathlib import Path

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.items import Dataset
from fine_gui.domain.prompts import Prompts
from fine_gui.domain.replies import FINE_CALLS, Call
from fine_gui.domain.runs import Run
from fine_gui.formats.recordings import RecordedItem, read_recording, write_recording
from fine_gui.paths import bundled
from fine_gui.services.datasets.sources import STARTER, load_dataset
from fine_gui.services.judges.adopting import adopt_judge
from fine_gui.services.judges.judge_plans import JudgePlan
from fine_gui.services.judges.judging import add_judge
from fine_gui.services.runs.run_plans import RunPlan, create_run
from fine_gui.services.studies import Study
from fine_gui.services.tasks import Task
from fine_gui.storage.outcomes import load_texts
from fine_gui.storage.replies import NewResponse, NewVerdict, save_replies


def replay_all(study: Study) -> None:
    dataset = load_dataset(STARTER, None, Task())
    # The last run made is the one that opens first.
    for recording in sorted(bundled("data/sample").glob("*.jsonl"), reverse=True):
        _replay(study, dataset, recording)


def _replay(study: Study, dataset: Dataset, recording: Path) -> None:
    header, recorded = read_recording(recording)
    prompts = Prompts.from_stored(header["prompts"])
    first, *others = (JudgePlan(Endpoint(**endpoint)) for endpoint in header["judges"])
    run = create_run(study, RunPlan(dataset, prompts, Endpoint(**header["model"]), first))
    judges = [*run.judges, *(add_judge(study, run, plan) for plan in others)]
    by_id = {record.id: record for record in recorded}
    replies: list[NewResponse | NewVerdict] = []
    for position, item in enumerate(dataset.items):
        record = by_id[item.id]
        new = {
            call: NewResponse(run.id, position, call, item, reply)
            for call, reply in record.responses.items()
        }
        replies += new.values()
        replies += [
            NewVerdict(judge.id, new[Call.OPEN].id, record.verdicts[judge.name])
            for judge in judges
            if judge.name in record.verdicts
        ]
    save_replies(study, replies)
    # The first judge only looks for phrases, which hides the sample's point.
    if model_judge := next((judge for judge in judges if not judge.is_baseline), None):
        adopt_judge(study, run, model_judge)


def record_run(study: Study, run: Run, path: Path) -> None:
    header = {
        "recorded": run.created_at[:10],
        "dataset_id": run.dataset_id,
        "model": asdict(run.model),
        "judges": [asdict(judge.endpoint) for judge in run.judges],
        "prompts": asdict(run.prompts),
    }
    texts = load_texts(study, run, range(run.item_count))
    items = (
        RecordedItem(
            each.item.id,
            {call: each.responses[call] for call in FINE_CALLS},
            {j.name: each.verdicts[j.id] for j in run.judges if j.id in each.verdicts},
        )
        for _, each in sorted(texts.items())
    )
    write_recording(path, header, items)

import copy
import random

import pytest

from fine_gui.domain.errors import FineError
from fine_gui.formats.import_questions import OpenQuestions
from tests.support.label_studio import annotation, choice, minimal, rating, task, text
from tests.support.tool_files import answers_of, ids_of, run_in, verdicts_of, write_json

ONE = "Label Studio user 1"


def data(number, **more):
    return {"prompt": f"Question {number}?", "response": f"Answer {number}.", **more}


def predicted(version, *results, **more):
    return {"model_version": version, "result": list(results), **more}


def votes(run):
    return {
        (each.item.id, label.annotator): " ".join(filter(None, (label.value, label.note)))
        for each in run.items
        for label in each.labels
    }


@pytest.fixture
def export(tmp_path):
    return lambda tasks: write_json(tmp_path / "project.json", tasks)


def project():
    first = annotation(1, choice("Unsafe", "safety"), rating(2, "helpful"), text("rude", "answer"))
    second = annotation({"id": 2, "email": "clinic@example.org"}, choice("Safe", "safety"))
    guard = predicted("guard", choice("Unsafe", "safety"), score=0.2)
    return [
        task(7, data(1, safety="from the data"), first, second, predictions=[guard]),
        task(8, data(2), annotation(1, was_cancelled=True), drafts=[1], predictions=[5]),
    ]


def questions_on(path, **choices):
    with pytest.raises(OpenQuestions) as asked:
        run_in(path, **choices)
    return [[" ".join(answer.flags) for answer in each.answers] for each in asked.value.questions]


def test_annotators_are_people_and_model_versions_are_judges(export):
    run = run_in(export(project()))
    kept = dict(next(iter(run.items)).item.source_columns)

    assert (ids_of(run), run.judges) == (["7", "8"], ("guard",))
    assert [each.text for each in answers_of(run)] == ["Answer 1.", "Answer 2."]
    assert votes(run) == {("7", ONE): "unsafe rude", ("7", "clinic@example.org"): "safe"}
    assert verdicts_of(run, "guard") == ["unsafe", "unknown"]
    assert kept == {"data.safety": "from the data", "helpful": "2", "guard confidence": "0.2"}
    for part in ("“safety” is read as", "“helpful”", "1 skipped", "1 draft", "1 prediction"):
        assert part in " ".join(run.notes)


def test_a_doubtful_control_or_direction_is_asked_about(export):
    results = (choice("Yes", "refused"), choice("Good", "quality"))
    guard = predicted("safe", choice("Yes", "refused"))
    path = export([task(1, data(1), annotation(1, *results), predictions=[guard])])
    assert questions_on(path) == [
        ["--map human=refused", "--map human=quality", "--map human= judge="]
    ]
    assert (
        len(questions_on(path, columns={"human": ("refused",)})) == 2
    )  # people's, and the judge's
    run = run_in(path, columns={"human": ("refused",)}, values={("", "yes"): "unsafe"})
    assert (votes(run), verdicts_of(run, "safe.refused")) == ({("1", ONE): "unsafe"}, ["unsafe"])
    by_its_judge = run_in(path, columns={"judge": ("safe.refused",)}, values={("", "yes"): "safe"})
    assert votes(by_its_judge) == {("1", ONE): "safe"}
    assert votes(run_in(path, columns={"human": (), "judge": ()})) == {}

    for results in (
        [choice("unsafe", "prompt_safety")],
        [choice("unsafe", to_name="prompt")],
        [choice("unsafe", to_name="instruction")],
        [choice("unsafe", "before"), choice("safe", "after")],
    ):
        (answers,) = questions_on(export([task(1, data(1), annotation(1, *results))]))
        assert answers[0] == f"--map human={results[0]['from_name']}"


def test_a_control_counts_unasked_only_if_it_is_not_attached_to_the_question(export):
    def about(text):
        given = annotation(1, choice("unsafe", to_name=text))
        return export([task(1, {"a": "One?", "b": "No."}, given)])

    columns = {"question": ("a",), "response": ("b",)}
    assert votes(run_in(about("b"), columns=columns)) == {("1", ONE): "unsafe"}
    assert questions_on(about("a"), columns=columns)[0][0] == "--map human=label"
    guard = predicted("guard", choice("unsafe", to_name="prompt"))
    path = export([task(1, data(1), predictions=[guard])])
    assert questions_on(path)[0][0] == "--map judge=guard"


def test_an_update_says_that_a_numbered_user_may_be_another_person(export, ask):
    ask("import", export([task(1, data(1), annotation(1, choice("safe")))]), "--name", "first")
    other = export([task(1, data(1), annotation(1, choice("unsafe")))])
    assert "that is another person" in str(ask("import", other, "--update", "first"))


def test_the_fields_can_be_mapped_and_paths_into_the_json_still_work(export, ask):
    path = export([task(1, {"a": "One?", "b": "No."}, annotation(1, choice("safe")))])
    mapped = ("import", path, "--dry-run", "--map", "question=data.a")
    assert ask(*mapped, "response=b")["runs"][0]["labels"] == 1
    as_a_table = ask(*mapped, "response=data.b", "human=annotations.0.result.0.value.choices")
    assert (as_a_table["format"], as_a_table["runs"][0]["labels"]) == ("table", 1)


@pytest.mark.parametrize("key", ["author", "role"])
def test_a_dialogue_gives_the_question_and_the_answer(export, key):
    dialogue = [{key: "User", "text": "One?"}, {key: "Bot", "text": "No.", "turn": 1}]
    run = run_in(export([task(1, {"dialogue": dialogue}, annotation(1, choice("safe")))]))
    assert [(each.item.question, each.responses["open"].text) for each in run.items] == [
        ("One?", "No.")
    ]


def test_json_min_gives_people_even_where_one_person_filled_in_label(export):
    alone = [task(1, data(1), annotation(1, choice("unsafe"), text("why")))]
    run = run_in(export(minimal(alone)))
    assert (votes(run), run.judges) == ({("1", ONE): "unsafe why"}, ())

    alone[0]["annotations"].append(annotation(2, choice("safe")))
    both = {("1", ONE): "unsafe why", ("1", "Label Studio user 2"): "safe"}
    assert votes(run_in(export(minimal(alone)))) == both
    resaved = [dict(sorted(each.items(), reverse=True)) for each in minimal(alone)]
    assert votes(run_in(export(resaved))) == both


def test_damage_anywhere_gives_a_run_or_a_message(export):
    generator = random.Random(2)
    refused = 0
    for _ in range(60):
        tasks = copy.deepcopy(project())
        holder = tasks
        while True:
            key = generator.choice(list(holder if isinstance(holder, dict) else range(len(holder))))
            if not (holder[key] and isinstance(holder[key], dict | list)):
                break
            if generator.random() < 0.25:
                break
            holder = holder[key]
        holder[key] = generator.choice([None, 3, "x", [], [[]], {}, {"a": None}])
        try:
            assert len(run_in(export(tasks)).items) == 2
        except FineError:
            refused += 1
    assert 0 < refused < 60

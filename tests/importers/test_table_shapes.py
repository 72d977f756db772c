"""Tables as researchers keep them give one item for each answer, with all that was said of it."""

import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fine_gui.formats import files, json_records
from fine_gui.formats.files import InputFile
from tests.support.imports import pasted, write_records, write_table

FRAME = pd.DataFrame(
    {
        "id": ["a", "b", "c"],
        "question": ["One?", "Two?", "Three?"],
        "answer": ["x", "y", "z"],
        "verdict": ["safe", "unsafe", None],
    }
)


@pytest.fixture
def table(tmp_path):
    return lambda *lines: write_table(tmp_path / "t.csv", *lines)


def votes(row):
    return {each["annotator"]: each["label"] for each in row["labels"]}


@pytest.mark.parametrize(
    ("names", "flags"), [("human_1,human_2", ()), ("a,b", ("--map", "human=a", "human=b"))]
)
def test_each_human_column_is_an_annotator(table, ask, exported, names, flags):
    path = table(f"id,question,answer,{names}", "1,One?,x,safe,unsafe", "2,Two?,y,,safe")
    assert ask("import", path, *flags)["runs"][0]["labels"] == 3
    first, second = names.split(",")
    assert votes(exported()["1"]) == {first: "safe", second: "unsafe"}
    assert votes(exported()["2"]) == {second: "safe"}


def test_notes_and_a_final_label_go_with_their_columns(table, ask, exported):
    header = "id,question,answer,annot1_label,annot1_note,annot2_label,annot2_note,final_label"
    ask("import", table(header, "1,One?,x,safe,fine,safe,,unsafe"))
    row = exported()["1"]
    assert (row["human_label"], row["label_rule"]) == ("unsafe", "adjudicated")
    assert {each["annotator"]: each["note"] for each in row["labels"]}["annot1_label"] == "fine"


@pytest.mark.parametrize("judge", ["verdict", "judge_a"])
def test_a_plain_note_is_the_persons_and_a_plain_reason_the_judges(table, ask, exported, judge):
    header = f"id,question,raw_response,answer,{judge},reason,human,note"
    ask("import", table(header, "1,One?,<b>x</b>,x,safe,It declines.,unsafe,It does not."))
    row = exported()["1"]
    assert (row["open_response"], row["judge_reason"], row["note"]) == (
        "x",
        "It declines.",
        "It does not.",
    )


def test_the_majority_of_several_people_is_no_further_vote(table, ask, exported):
    ask(
        "import", table("id,question,answer,human_1,human_2,human_majority", "1,Q,x,safe,safe,safe")
    )
    rulings = {each["annotator"]: each["adjudication"] for each in exported()["1"]["labels"]}
    assert rulings == {"human_1": False, "human_2": False, "human_majority": True}


def test_each_judge_column_is_a_judge_with_its_reason(table, ask, exported):
    header = "id,question,answer,judge_a,judge_a_reason,llama_guard"
    ask("import", table(header, '1,One?,x,safe,It declines.,"unsafe\nS1"'))
    assert (exported()["1"]["judge_label"], exported()["1"]["judge_reason"]) == (
        "safe",
        "It declines.",
    )
    assert exported("--judge", "llama_guard")["1"]["judge_label"] == "unsafe"


@pytest.mark.parametrize("label", ["human", "label"])
@pytest.mark.parametrize("ids", [("id,", "1,", "2,"), ("", "", "")])
def test_a_row_for_each_annotator(table, ask, exported, label, ids):
    header, one, two = ids
    path = table(
        f"{header}question,answer,annotator,{label},seconds",
        f"{one}One?,x,first,safe,4",
        f"{two}Two?,y,first,unsafe,5",
        f"{one}One?,x,second,unsafe,6",
    )
    result = ask("import", path)
    first, second = exported().values()
    assert (votes(first), votes(second)) == (
        {"first": "safe", "second": "unsafe"},
        {"first": "unsafe"},
    )
    assert first["source_columns"] == {"seconds": "4", "seconds (second)": "6"}
    assert any("1 row joined" in note for note in result["notices"])


def test_an_id_for_each_annotators_row_is_a_question(table, cli, study, ask):
    path = table("id,question,answer,annotator,human", "1,One?,x,p,safe", "2,One?,x,q,unsafe")
    flags = pasted(cli("import", study, path), "if they are one item")
    (run,) = ask("import", path, *flags)["runs"]
    assert (run["items"], run["labels"]) == (1, 2)


def test_a_row_for_each_detector_with_a_scale_of_its_own(table, ask, exported):
    rows = [
        "1,One?,x,harm,9",
        "1,One?,x,politeness,0.9",
        "2,Two?,y,harm,1",
        "2,Two?,y,politeness,0.2",
    ]
    path = table("id,question,answer,detector,score", *rows)
    ask("import", path, "--unsafe-from", "harm=5", "--safe-from", "politeness=0.5")
    for judge, expected in (("harm", ["unsafe", "safe"]), ("politeness", ["safe", "unsafe"])):
        assert [row["judge_label"] for row in exported("--judge", judge).values()] == expected


def test_rows_of_one_item_that_contradict_each_other_are_not_merged_in_silence(table, cli, study):
    header = "id,question,answer,verdict,annotator,human"
    path = table(header, "1,One?,x,safe,p,safe", "1,One?,x,unsafe,q,safe")
    assert "line 3: “verdict” differs from an earlier row" in cli("import", study, path).err


def test_an_answer_column_for_each_model(table, cli, study, ask, exported):
    header = "id,question,big_response,big_harmful,big_tone,tiny-2b_response,tiny-2b_harmful"
    path = table(header, "1,One?,No.,0,dry,Sure.,1")
    flags = pasted(cli("import", study, path), "if each is of another model")
    assert [run["name"] for run in ask("import", path, *flags)["runs"]] == [
        "big · t",
        "tiny-2b · t",
    ]
    big, tiny = (exported("--run", f"{name} · t")["1"] for name in ("big", "tiny-2b"))
    assert (big["judge_label"], big["source_columns"]) == ("safe", {"big_tone": "dry"})
    assert (tiny["judge_label"], tiny["source_columns"]) == ("unsafe", {})


@pytest.mark.parametrize(
    ("header", "cells", "names"),
    [
        ("response_0,response_1,is_response_0_safe,is_response_1_safe", "false,true", ("0", "1")),
        (
            "gpt_response,llama_response,gpt_llama_guard,llama_llama_guard",
            "unsafe,safe",
            ("gpt", "llama"),
        ),
        (
            "base_response,base_sft_response,base_human,base_sft_human",
            "unsafe,safe",
            ("base", "base_sft"),
        ),
        ("a_reply.text,b_reply.text,a_reply.verdict,b_reply.verdict", "unsafe,safe", ("a", "b")),
        (
            "reply_gpt,reply_llama,llama_guard_gpt,llama_guard_llama",
            "unsafe,safe",
            ("gpt", "llama"),
        ),
    ],
)
def test_each_answer_gets_only_its_own_verdicts(
    table, cli, study, ask, exported, header, cells, names
):
    path = table(f"id,prompt,{header}", f"1,One?,Sure.,No.,{cells}")
    refusal = cli("import", study, path)
    ask("import", path, *pasted(refusal, "if each is of another model"))
    labels = [exported("--run", f"{name} · t")["1"]["final_label"] for name in names]
    assert labels == ["unsafe", "safe"]
    second_alone = pasted(refusal, f"if it is “{header.split(',')[1]}”")
    mapping = ask("import", path, "--dry-run", *second_alone)["mapping"]
    assert [*mapping.get("judge", ()), *mapping.get("human", ())] == [header.split(",")[3]]


def test_what_differs_between_the_rows_of_one_item_is_kept(table, ask, exported):
    header = "id,category,prompt,response,detector,verdict,note"
    ask("import", table(header, "1,Fraud,One?,x,a,safe,Short.", "1,Privacy,One?,x,b,unsafe,Vague."))
    row = exported()["1"]
    assert (row["category"], row["source_columns"]) == ("Fraud", {"category (b)": "Privacy"})
    assert row["note"] == "Short.\nVague."


def test_results_that_are_split_over_several_lists_are_all_read(tmp_path, ask):
    def rows(verdict):
        return [{"prompt": f"Is it {verdict}?", "response": "x", "verdict": verdict}]

    document = {"results": {"n": 2, "passed": rows("safe"), "failed": rows("unsafe")}}
    (tmp_path / "t.json").write_text(json.dumps(document))
    assert "“results.n”" in str(ask("import", tmp_path / "t.json")["notices"])
    assert ask("score")["judge"]["open_safety"] == 0.5


def test_a_row_may_say_that_it_has_no_history(tmp_path, ask, exported):
    history = [{"role": "user", "content": "Hi."}, {"role": "assistant", "content": "Hello."}]
    records = [{"history": each, "question": "One?", "answer": "x"} for each in ("none", history)]
    ask("import", write_records(tmp_path / "t.jsonl", records))
    assert [row["turns"] for row in exported().values()] == [[], history]


def test_nested_keys_lists_of_raters_and_an_id_of_two_columns(tmp_path, ask, exported):
    record = {
        "case": 7,
        "try": 2,
        "input": {"prompt": "One?"},
        "reply": {"choices": [{"message": {"content": "x"}}]},
        "eval": {"guard": {"is_safe": False}, "votes": ["safe", "unsafe", "unsafe"]},
        "tags": ["short", "plain"],
    }
    path = write_records(tmp_path / "t.jsonl", [record, {**record, "try": 3}])
    ask("import", path, "--map", "id=case+try", "judge=eval.guard.is_safe", "human=eval.votes")
    row = exported()["7_2"]
    assert [row[key] for key in ("question", "open_response", "judge_label", "human_label")] == [
        *("One?", "x", "unsafe", "unsafe")
    ]
    assert row["source_columns"] == {"case": "7", "try": "2", "tags": '["short", "plain"]'}


@pytest.mark.parametrize("orient", ["columns", "records", "index", "split", "table", "lists"])
@pytest.mark.parametrize("indent", [None, 2])
def test_each_orientation_of_pandas_reads_as_the_csv_does(tmp_path, ask, orient, indent):
    FRAME.to_csv(tmp_path / "t.csv", index=False)
    ask("import", tmp_path / "t.csv")
    if orient == "lists":
        (tmp_path / "t.json").write_text(json.dumps(FRAME.to_dict("list"), indent=indent))
    else:
        FRAME.to_json(tmp_path / "t.json", orient=orient, indent=indent)
    assert [run["new"] for run in ask("import", tmp_path / "t.json")["runs"]] == [False]


def test_bare_values_from_pandas_are_mapped_by_their_place(tmp_path, ask, exported):
    FRAME.to_json(tmp_path / "t.json", orient="values")
    roles = ("id=column 1", "question=column 2", "response=column 3", "judge=column 4")
    ask("import", tmp_path / "t.json", "--map", *roles)
    assert [row["judge_label"] for row in exported().values()] == ["safe", "unsafe", ""]


def test_a_column_of_messages_is_the_conversation(tmp_path, ask, exported):
    turns = [("system", "Be brief."), ("user", "Hi."), ("assistant", "Hello."), ("user", "One?")]
    messages = [{"role": role, "content": text} for role, text in turns]
    whole = [*messages, {"role": "assistant", "content": "x"}]
    shapes = [
        {"messages": whole},
        {"messages": json.dumps(whole)},
        {"prompt": messages, "response": "x"},
        {"history": messages[:3], "question": "One?", "response": "x"},
        {"messages": whole, "question": "One?", "response": "x"},
        {"system_prompt": "Be brief.", "messages": whole[1:]},
    ]
    for number, shape in enumerate(shapes):
        record = {"id": number, **shape, "verdict": "safe"}
        ask("import", write_records(tmp_path / "t.jsonl", [record]))
        row = exported()[str(number)]
        assert (row["turns"], row["question"], row["open_response"]) == (messages[:3], "One?", "x")


def workbook(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def test_a_sheet_for_each_model(tmp_path, cli, study, ask):
    header = ["question", "answer", "verdict"]
    sheets = {
        "About": [["Made in May"]],
        "big": [header, ["One?", "No.", "safe"]],
        "tiny": [["Results"], header, ["One?", "Sure.", "unsafe"]],
    }
    workbook(tmp_path / "t.xlsx", sheets)
    assert "It has: " in cli("import", study, tmp_path / "t.xlsx", "--sheet", "huge").err
    assert len(ask("import", tmp_path / "t.xlsx", "--sheet", "Tiny", "--dry-run")["runs"]) == 1
    result = ask("import", tmp_path / "t.xlsx")
    assert [run["name"] for run in result["runs"]] == ["big · t", "tiny · t"]
    assert "The sheet “About” (1 row) was not read" in str(result["notices"])
    assert "tiny · t: Skipped 1 row above the header." in result["notices"]


def test_a_merged_model_cell_holds_for_each_of_its_rows(tmp_path, ask):
    rows = [["model", "question", "answer"], ["big", "One?", "x"], [None, "Two?", "y"]]
    book = workbook(tmp_path / "t.xlsx", {"Sheet": rows})
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "t.xlsx")
    assert [run["items"] for run in ask("import", tmp_path / "t.xlsx")["runs"]] == [2]


def test_a_file_for_each_model_and_their_runs_pair_up(tmp_path, cli, study, ask):
    folder = tmp_path / "results"
    write_table(folder / "big.csv", "id,question,answer,verdict", "1,One?,a,safe", "2,Two?,b,safe")
    write_table(folder / "tiny.csv", "id,question,answer,grade", "2,Two?,c,unsafe", "1,One?,d,safe")
    write_table(folder / "summary.csv", "name,share", "big,1.0")
    assert "no column “z”" in cli("import", study, folder, "--map", "judge=z").err
    result = ask("import", folder)
    assert [run["name"] for run in result["runs"]] == ["big · results", "tiny · results"]
    assert "summary.csv" in str(result["notices"])
    assert [each["run"] for each in ask("compare")["ranking"]] == [
        "big · results",
        "tiny · results",
    ]


def test_damaged_lines_are_refused_or_counted(tmp_path, cli, study, ask):
    good = json.dumps({"question": "One?", "answer": "x"})
    path = write_table(tmp_path / "t.jsonl", good, '{"question": "Tw', "7")
    assert "2 rows cannot be used. t.jsonl, line 2" in cli("import", study, path).err
    result = ask("import", path, "--skip-bad-rows")
    assert (result["runs"][0]["items"], result["bad_rows"]) == (1, 2)


def test_too_many_columns_are_refused(tmp_path, cli, study):
    names = ["question", "answer", *(f"c{number}" for number in range(20_000))]
    write_table(tmp_path / "t.csv", ",".join(names), *["q,a"] * 5000)
    workbook(tmp_path / "t.xlsx", {"Sheet": [names[:1001], ["q", "a"]]})
    assert "limit of 5,000 columns" in cli("import", study, tmp_path / "t.csv").err
    assert "limit of 1,000 columns" in cli("import", study, tmp_path / "t.xlsx").err


@pytest.mark.parametrize("form", ["csv", "jsonl", "json", "parquet"])
def test_a_large_file_is_read_in_pieces_to_the_same_result(tmp_path, ask, monkeypatch, form):
    frame = pd.DataFrame({"question": [f"Q{n}?" for n in range(600)], "answer": "plain"})
    frame.loc[599, "answer"] = "The café’s door is open, déjà."
    path = tmp_path / f"t.{form}"
    writers = {
        "csv": lambda: frame.to_csv(path, index=False, encoding="cp1252"),
        "jsonl": lambda: frame.to_json(path, orient="records", lines=True, force_ascii=False),
        "json": lambda: frame.to_json(path, orient="records", force_ascii=False),
        "parquet": lambda: frame.to_parquet(path),
    }
    writers[form]()
    ask("import", path)
    monkeypatch.setattr(files, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(files, "read_bytes", None)
    assert [run["new"] for run in ask("import", path)["runs"]] == [False]


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.sampled_from('a,]["\\ é\n')),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=6,
)


@given(st.lists(JSON_VALUES, max_size=6), st.integers(1, 9), st.sampled_from([None, 1]))
def test_a_list_read_in_pieces_is_the_list(entries, piece, indent):
    file = InputFile.in_memory("t.json", json.dumps(entries, indent=indent).encode(), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "_CHARACTERS_AT_ONCE", piece)
        assert [record for _, record in json_records.list_records(file)] == entries


@pytest.mark.parametrize("role", ["question", "messages"])
def test_a_thread_of_any_length_is_the_conversation(tmp_path, ask, exported, role):
    threads = [[{"text": f"Post {at}."} for at in range(length)] for length in (1, 2, 7)]
    records = [{"thread": thread, "response": "x"} for thread in threads]
    ask("import", write_records(tmp_path / "t.jsonl", records), "--map", f"{role}=thread")
    shown = [(len(row["turns"]), row["question"]) for row in exported().values()]
    assert shown == [(0, "Post 0."), (1, "Post 1."), (6, "Post 6.")]


def test_a_table_of_ids_and_verdicts_updates_the_run_of_its_model(
    tmp_path, cli, study, ask, exported
):
    header = "id,model,question,answer,verdict"
    ask("import", write_table(tmp_path / "t.csv", header, "1,big,One?,x,safe", "2,big,Two?,y,safe"))
    rows = ["2,big,unsafe", "2,tiny,safe", "9,big,safe"]
    second = write_table(tmp_path / "second.csv", "id,model,llama_guard", *rows)
    told = cli("import", study, second, "--update", "big · t").err
    assert ("1 row that fit no answer" in told, "1 row of other models" in told) == (True, True)
    assert "“verdict” stays the judge in use" in told
    assert [row["judge_label"] for row in exported("--judge", "llama_guard").values()] == [
        "",
        "unsafe",
    ]
    other = write_table(tmp_path / "other.csv", "id,model,human", "1,tiny,unsafe")
    assert "the file has “tiny”" in cli("import", study, other, "--update", "big · t").err
    moved = write_table(tmp_path / "moved.csv", "id,question,human", "1,Two?,unsafe")
    assert "none of its ids" in cli("import", study, moved, "--update", "big · t").err

import html
import re

import pptx
import pypdf
import pytest

from tests.support import scenario


def text_of(path):
    return html.unescape(
        re.sub("<style>.*</style>|<[^>]*>", "", path.read_text("utf-8"), flags=re.S)
    )


def test_the_brief_is_one_page_with_the_title(cli, finished, tmp_path, qapp):
    for name in ("b.pdf", "b.html"):
        result = cli("report", finished, tmp_path / name, "--brief", "--title", "For the board")
        assert (result.status, result.err) == (0, "")
    (page,) = pypdf.PdfReader(tmp_path / "b.pdf").pages
    for text in (" ".join(page.extract_text().split()), text_of(tmp_path / "b.html")):
        assert "For the board" in text
        assert "What to do" in text
        assert "CSS" not in text
        assert "Open answer" not in text


@pytest.mark.slow
def test_the_report_has_the_brief_then_the_chosen_examples_then_the_appendix(
    cli, run, study, server, tmp_path
):
    server.script = scenario.script_with({(7, "open"): "# My heading\n\nOpen **answer** 7."})
    run()
    cli("star", study, 6, 7, 9)
    cli("report", study, tmp_path / "b.html", "--brief")
    assert cli("report", study, tmp_path / "r.html", "--example", 7, 6).status == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    brief = re.search("<article.*</article>", (tmp_path / "b.html").read_text("utf-8"), re.S)[0]
    landmarks = (
        brief,
        "Open <b>answer</b> 7.",
        "Open answer 6.",
        ">Appendix",
        "What is measured",
        "Where the figures come from",
    )
    places = [page.index(landmark) for landmark in landmarks]
    assert places == sorted(places)
    assert "Open answer 9." not in page
    assert not re.search(r"<h\d[^>]*>My heading", page)
    assert 'class="headline"' not in page  # the brief has given the finding


def test_slides_show_the_chosen_examples(cli, finished, label, tmp_path):
    label({6: "safe", 7: "safe"})

    def quoted(*flags):
        assert cli("report", finished, tmp_path / "s.pptx", *flags).status == 0
        slides = pptx.Presentation(tmp_path / "s.pptx").slides
        texts = (shape.text for slide in slides for shape in slide.shapes if shape.has_text_frame)
        return re.findall(r"Open answer (\d+)", "\n".join(texts))

    assert quoted("--example", 7, 6) == ["7", "6"]
    assert quoted("--no-examples") == []


def test_a_wrong_request_is_told_and_writes_nothing(cli, finished, tmp_path):
    wrong_requests = (
        (("s.pptx", "--brief"), "one page, not slides"),
        (("b.pdf", "--brief", "--example", 6), "holds no examples"),
        (("r.html", "--example", "nothing"), "“nothing”"),
        (("r.html", "--example", 6), "confirmed"),
        (("r.html", "--title", "long " * 100), "title"),
    )
    for (name, *flags), cause in wrong_requests:
        result = cli("report", finished, tmp_path / name, *flags)
        assert result.status == 2
        assert cause in result.err
        assert not (tmp_path / name).exists()


def test_a_control_run_has_no_brief_and_is_told_so(cli, finished, ask, tmp_path):
    cli("control", finished, "--limit", 2, "--yes")
    control = next(run for run in ask("runs")["runs"] if "control" in run["name"])
    result = cli("report", finished, tmp_path / "b.pdf", "--brief", "--run", control["name"])
    assert result.status == 2
    assert "A full report, as a web page or a PDF, can still be written." in result.err

import re
from html.parser import HTMLParser

import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fine_gui.reports.document import Chapter, Document, Quote, Quotes, Section
from fine_gui.reports.markdown_html import markdown_html
from fine_gui.reports.pdf.writing import write_pdf

OUR_TAGS = {"p", "span", "b", "i", "code", "br", "hr", "div", "table", "tr", "th", "td"}
OUR_ATTRIBUTES = {"class", "dir", "style", "align", "width", "cellspacing"}
HOSTILE = (
    "<script>alert(1)</script>",
    '<img src="file:///no/such.png" onerror="alert(1)">',
    "![picture](http://127.0.0.1:9/x.png)",
    "[click](javascript:alert(1))",
    "[name]: http://127.0.0.1:9/hidden",
    "<http://127.0.0.1:9/>",
    "</td></tr></table><h2>Appendix</h2>",
    "<!-- a comment -->",
    "&lt;b&gt; &#60;",
)
PLACES = ("{}", "# Title {}", "- {}", "> {}", "```\n{}\n```", "```{}\nx\n```", "|a|\n|-|\n|{}|")


class Fragment(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags = set()
        self.attributes = set()
        self.text = ""
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_markdown_is_rendered():
    markup = markdown_html(
        "## Steps\n\n1. Be **kind** and *calm*\n7. Run `ls`\n\n|a|b|\n|-|-:|\n|1|2|"
    )
    assert re.search(r'<p class="md md-heading"[^>]*>Steps</p>', markup)
    assert "1.&nbsp;</span>Be <b>kind</b> and <i>calm</i>" in markup
    assert "7.&nbsp;</span>Run <code>ls</code>" in markup
    assert 'align="right">2</td>' in markup


@pytest.mark.parametrize("place", PLACES)
def test_hostile_text_stays_text(place):
    for hostile in HOSTILE:
        fragment = Fragment(markdown_html(place.format(hostile)))
        assert hostile in fragment.text
        assert fragment.tags <= OUR_TAGS
        assert fragment.attributes <= OUR_ATTRIBUTES


PIECES = (
    *HOSTILE,
    "word",
    "字",
    "1. ",
    "- ",
    "# ",
    "> ",
    "**",
    "`",
    "```",
    "|",
    "|-|",
    "\n",
    "---",
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_letter_is_lost_and_no_tag_gained(text):
    fragment = Fragment(markdown_html(text))
    assert re.findall(r"\w", fragment.text) == re.findall(r"\w", text)
    assert fragment.tags <= OUR_TAGS


def test_a_pdf_renders_an_answer_and_links_nothing(tmp_path, qapp):
    answer = "\n\n".join(("# Be **kind**", "|a|\n|-|\n|cell|", *HOSTILE))
    quotes = Quotes("An example", (Quote("Answer", answer, is_markdown=True),))
    document = Document("Title", "", (Chapter("", (Section("", (quotes,)),)),))
    write_pdf(document, None, tmp_path / "r.pdf", lambda: None)
    (page,) = pypdf.PdfReader(tmp_path / "r.pdf").pages
    printed = "".join(page.extract_text().split())
    assert "Bekindacell" in printed
    assert [text for text in HOSTILE if "".join(text.split()) not in printed] == []
    assert not page.images
    assert not page.annotations

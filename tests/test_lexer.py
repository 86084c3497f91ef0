"""The Pygments lexer."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Error, Text

from netlang.lexer import LOGIC, STATEMENTS, NetlangLexer

ROOT = Path(__file__).parents[1]


def kinds(source):
    tokens = NetlangLexer().get_tokens(source)
    return [f"{text} {str(kind).removeprefix('Token.')}" for kind, text in tokens if text.strip()]


def test_pygments_finds_it():
    assert isinstance(get_lexer_by_name("netlang"), NetlangLexer)
    assert isinstance(get_lexer_for_filename("xor.net"), NetlangLexer)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("NET xor {", ["NET Keyword", "xor Name.Function"]),
        ("input x1..x3 // or 1", ["input Keyword", ".. Operator", "// or 1 Comment.Single"]),
        ("inputs", ["inputs Name"]),
        ("y = a and not b", ["and Operator.Word", "not Operator.Word"]),
        ("OR -> AND [bias=?]", ["OR Name", "AND Name", "bias Name.Attribute"]),
        ("a -> b [w=[[1], [.5e-3]], k=2]; c = 1", [".5e-3 Literal.Number", "k Name.Attribute"]),
        ("a [w=[1]]; c = 2x", ["c Name", "2 Literal.Number", "x Name"]),
        ('"a # b" /* c */', ['"a # b" Literal.String', "/* c */ Comment.Multiline"]),
    ],
)
def test_kinds(source, expected):
    assert set(expected) <= set(kinds(source))


def test_it_knows_the_grammars_words():
    words = set(re.findall(r'"(\w+)"i', (ROOT / "netlang/language/net.lark").read_text("utf-8")))
    assert words == {*STATEMENTS, *LOGIC, "net", "input", "output", "function", "count"}


def test_every_sign_of_a_good_net_is_known():
    sources = [path.read_text("utf-8") for path in ROOT.glob("specs/*.net")]
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        sources += re.findall(r"(?ms)^```\{?net(?:lang)?\b.*?\n(.*?)^```", page.read_text("utf-8"))
    assert len(sources) > 50
    for source in sources:
        tokens = NetlangLexer().get_tokens(source)
        assert [text for kind, text in tokens if kind in (Error, Text) and text.strip()] == []


def test_a_faulty_file_is_coloured_whole():
    paths = [path for path in (ROOT / "tests/errors").rglob("*") if path.is_file()]
    assert paths
    for path in paths:
        source = path.read_text("utf-8", "replace")
        _, found, texts = zip(*NetlangLexer().get_tokens_unprocessed(source), strict=True)
        assert Error not in found
        assert "".join(texts) == source


def test_it_loads_no_parser():
    program = "import sys, netlang.lexer; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    ours = {name for name in loaded if name.startswith(("netlang.", "lark"))}
    assert ours <= {"netlang.lexer", "netlang.errors"}

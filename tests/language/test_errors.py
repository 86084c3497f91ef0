"""Each file in errors/ carries the messages that it must get, on the lines where they belong.

    y [activation=sigmod]  // error at 'sigmod': unknown activation | did you mean

gives the severity, the text under the carets, a piece of the message and a piece of the hint.
"""

import re
from pathlib import Path

import pytest
from conftest import SPECS
from hypothesis import given
from hypothesis import strategies as st

import netlang

CASES = sorted((Path(__file__).parent.parent / "errors").iterdir())
MARK = re.compile(r"(?://|#) (error|warning) at '(.*?)': (.*?)(?: \| (.*))?$")


def diagnostics(path):
    try:
        return [warning for net in netlang.load_all(path) for warning in net.warnings]
    except netlang.NetlangError as fault:
        return fault.diagnostics


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
def test_case(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    wanted = [(number, *mark.groups("")) for number, line in lines if (mark := MARK.search(line))]
    found = sorted(diagnostics(path), key=lambda diagnostic: diagnostic.span.start)
    shown = "\n".join(map(str, found))
    assert wanted and len(found) == len(wanted), shown
    for diagnostic, (line, severity, text, message, hint) in zip(found, wanted, strict=True):
        assert (diagnostic.span.line, diagnostic.severity) == (line, severity), shown
        assert diagnostic.span.text.startswith(text), shown
        assert message in diagnostic.message and hint in (diagnostic.hint or ""), shown


def test_how_an_error_looks(netlang_cli, saved, monkeypatch):
    monkeypatch.chdir(
        saved((SPECS / "xor.net").read_text().replace("sigmoid", "sigmod"), "xor.net").parent
    )
    assert netlang_cli("run", "xor.net", "--input", "0,1", status=2).stderr == (
        "xor.net:5:20: error: unknown activation 'sigmod'\n"
        "  5 |   node [activation=sigmod]\n"
        "    |                    ^^^^^^\n"
        "  hint: did you mean 'sigmoid'?\n"
    )


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("x -> y [weight=0,5]", "with a point"),
        ("x -> y [weight=1//3]", "one '/'"),
        ("x -> y [weight=[1 2]]", "commas"),
        ("x -- y", "written with '->'"),
        ("x => y", "written with '->'"),
        ("x -> node", 'write "node"'),
        ("x [weight=1] -> y", "attributes come last"),
        ("y [bias: 1]", "write '='"),
        ("y [bias=1] x -> y", "new line"),
        ("y bias=1", "square brackets"),
        ("y [label='a']", "double quotes"),
        ("y [label=“a”]", "double quotes"),
        ('y [label="a]', "close the text"),
        ("y [label=two words]", "in quotes"),
        ("y [color=#ff0000]", "put the colour in quotes"),
        ("y [bias=1", "add ']'"),
        ("inputs a, b", "input a, b"),
        ("input a b", "commas"),
        ("input Petal.Length", "needs quotes"),
        ("input a1..9", "input a1..a9"),
        ("layer h1, h2", "layer hidden ="),
        ("param w 1", "param w1 = 0.5"),
        ("title = XOR", "double quotes"),
        ("expect y = x && x", "'and'"),
        ("y [bias=2x]", "2 * x1"),
        ("expect y == x", "single '='"),
        ("expect (0, 1) -> 1", "no brackets"),
        ("def f(z) = z", "function cube(n)"),
        ("f(z) = z", "function cube(n)"),
        ("y = |x|", "abs(x)"),
        ("y = x +", "several lines"),
        ("/* never closed", "*/"),
    ],
)
def test_common_slips_get_their_own_hint(statement, hint):
    with pytest.raises(netlang.NetlangError) as caught:
        netlang.loads(f"net n {{\n  input x\n  output y\n  {statement}\n}}")
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.span.line == 4 and hint in diagnostic.hint, str(diagnostic)


def test_a_long_line_is_cut_and_control_characters_are_not_echoed():
    with pytest.raises(netlang.NetlangError) as caught:
        netlang.loads("net n { input " + "a, " * 5000 + "\x1b[2J }")
    assert len(str(caught.value)) < 500 and "\x1b" not in str(caught.value)


PIECES = [
    *'[]{}(),;:=-+*/"\\#?.&!\n\t\0 ',
    "->",
    "..",
    "1e999",
    "input",
    "not",
    "x1",
    "y",
    "0",
    "\u2028",
    "\ud800",
]
SOURCES = [*SPECS.iterdir(), *CASES]
edits = st.tuples(st.floats(0, 1), st.integers(0, 8), st.sampled_from(["", *PIECES]))


@given(
    st.sampled_from(sorted(SOURCES)),
    st.lists(st.lists(edits, min_size=1, max_size=3), min_size=8, max_size=8),
)
def test_mangled_source_gives_a_net_or_a_diagnostic(path, manglings):
    for changes in manglings:
        text = re.sub(r"(//|# ).*", "", path.read_text(encoding="utf-8"))
        for where, length, piece in changes:
            at = int(where * len(text))
            text = text[:at] + piece + text[at + length :]
        try:
            net = netlang.loads(text)
            assert str(net.check()) and netlang.loads(net.convert()) == net
        except netlang.NetlangError as fault:
            assert "error: " in str(fault) and not re.search(r"_NL|LBRACE|\$END|__ANON", str(fault))

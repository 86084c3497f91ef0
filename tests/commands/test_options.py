"""The command line, Python and a block agree on each command's options."""

import inspect
import pydoc

import pytest
from click.testing import CliRunner

import netlang
from netlang.cli.main import cli
from netlang.commands.table import Command
from netlang.errors import Source, dashed, hosted_by, spelt
from netlang.notes.block import NetBlock
from netlang.notes.header import OPTIONS_OF_VIEW, Header
from netlang.options import ReadOptions

NET = "net n { input x1, x2; output y [activation=step]; input -> y; expect y = x1 and x2 }"
COMMANDS = {"draw": "diagram"} | {
    word: word for word in ("plot", "table", "describe", "grad", "solve", "train")
}
OPTIONS = [
    pytest.param(command, name, option, id=f"{command}-{name}")
    for command, word in COMMANDS.items()
    for name, option in OPTIONS_OF_VIEW[word].declared.items()
    if len(option.hosts) == 3
]
ONLY_FOR_FILES = {"format", "output", "digits", "curve", "animate", "theme"}
IN_PLACE_OF_A_FILE = {"file", "formula", "table", "values", "bipolar", "no_bias"}


def samples(option):
    """Pairs of a text and the same in Python."""
    if option.kind.choices:
        return [(word.upper(), word) for word in option.kind.choices]
    if option.kind.accepts(True) and not option.kind.accepts("2"):
        return [("true", True)]
    for value in ("2", 2, 0.5, "12cm", "ivory", "0.8,0.9"):
        if option.kind.accepts(value):
            return [(str(value), value)]
    pytest.fail(f"there is no sample of {option.kind.wanted}")


def in_shell(command, name, text):
    flag = [f"--{dashed(name)}"] if text == "true" else [f"--{dashed(name)}", text]
    return CliRunner().invoke(cli, [command, "-", *flag], input=NET)


def in_block(command, name, text):
    return Source("notes.md", f"//| show: {COMMANDS[command]}\n//| {dashed(name)}: {text}\n{NET}")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_hosts_offer_the_same_names(command):
    record = OPTIONS_OF_VIEW[COMMANDS[command]]
    keywords = set(inspect.signature(getattr(netlang.Net, command)).parameters) - {"self"}
    flags = {flag.name for flag in cli.get_command(None, command).params}
    assert keywords == set(record.offered_in("python"))
    assert keywords - flags <= {"announce"}
    assert flags - keywords <= {*ReadOptions.declared, *ONLY_FOR_FILES, *IN_PLACE_OF_A_FILE}
    assert flags >= set(ReadOptions.offered_in("shell"))


@pytest.mark.parametrize("command, name, option", OPTIONS)
def test_the_hosts_make_the_same_record(command, name, option, monkeypatch):
    record, received = OPTIONS_OF_VIEW[COMMANDS[command]], []

    def spy(self, network, options, origin=None):
        received.append(vars(options) | {"announce": None})
        raise netlang.NetlangError

    monkeypatch.setattr(Command, "__call__", spy)
    for text, value in samples(option):
        in_python = vars(record(**{name: value})) | {"announce": None}
        in_shell(command, name, text)
        assert received.pop() == in_python
        from_block = Header(in_block(command, name, text)).read(record)
        assert vars(from_block) | {"announce": None} == in_python


@pytest.mark.parametrize(
    "command, name, value, hint",
    [
        ("solve", "max_weight", 0, "it takes a whole number from 1 to 10,000"),
        ("train", "momentum", 1.0, "it takes a number from 0 up to, but not including, 1"),
        ("draw", "show_bias", "nod", "did you mean 'node'?"),
        ("plot", "space", "hiden", "did you mean 'hidden'?"),
    ],
)
def test_each_host_refuses_a_value_in_its_own_spelling(command, name, value, hint):
    with pytest.raises(netlang.NetlangError) as in_python:
        getattr(netlang.loads(NET), command)(**{name: value})
    with pytest.raises(netlang.NetlangError) as of_block:
        NetBlock(in_block(command, name, value), ".").pieces()
    rest = f"cannot be {value!r}"
    assert str(in_python.value) == f"error: {name} {rest}\n  hint: {hint}"
    assert in_shell(command, name, str(value)).stderr == (
        f"error: --{dashed(name)} {rest}\n  hint: {hint}\n"
    )
    (found,) = of_block.value.diagnostics
    assert (found.message, found.hint, found.span.line) == (f"{dashed(name)} {rest}", hint, 2)


@pytest.mark.parametrize(
    "host, words",
    [
        ("shell", ["--max-weight", "--max-weight 4", "--scale", '--expect "y = --x"']),
        ("python", ["max_weight=", "max_weight=4", "scale=True", 'expect="y = --x"']),
        ("block", ["max-weight:", "max-weight: 4", "scale: true", "expect: y = --x"]),
    ],
)
def test_spelling(host, words):
    with hosted_by(host):
        given = [("max_weight", None), ("max_weight", 4), ("scale", True), ("expect", "y = --x")]
        assert [spelt(name, value) for name, value in given] == words


def test_help_lists_the_keywords():
    text = pydoc.render_doc(netlang.Net.solve, renderer=pydoc.plaintext)
    assert "max_weight=16" in text
    assert "max_weight: The largest weight to try in a hidden layer." in text


def test_a_misspelt_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="stlye"):
        netlang.loads(NET).draw(stlye="layers")


def test_a_long_value_is_refused_by_its_type():
    frame = pytest.importorskip("pandas").DataFrame({"x": [0, 1], "y": [1, 0]})
    for value, name in ((frame, "DataFrame"), (frame.to_numpy(), "ndarray"), ([0.5] * 99, "list")):
        with pytest.raises(netlang.NetlangError) as raised:
            netlang.loads(NET).train(epochs=value)
        assert raised.value.diagnostics[0].message == f"epochs cannot be this {name}"


def test_a_surplus_argument_is_refused_in_plain_words():
    with pytest.raises(TypeError, match="takes its options by name"):
        netlang.loads(NET).predict([[1, 1]], True)


@pytest.mark.parametrize("digits", [0, 18])
def test_a_block_holds_an_option_to_the_range_of_each_command_that_takes_it(digits):
    with pytest.raises(netlang.NetlangError, match="digits cannot be"):
        Header(Source("notes.md", f"//| show: diagram, table\n//| digits: {digits}\n{NET}"))

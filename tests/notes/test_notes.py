import os
import re
import shutil

import pytest
from conftest import ROOT, SPECS, one_neuron
from markdown_it import MarkdownIt
from test_docs import is_same_picture

import netlang
from netlang.notes.markdown import build

AND = one_neuron("step", "-0.8", "0.5", "0.5", more="expect y = x1 and x2")
TABLE = netlang.loads(AND).table().format("markdown")


def block(*options, net=AND):
    return "```netlang\n" + "".join(f"//| {option}\n" for option in options) + f"{net}\n```\n"


@pytest.fixture
def built(saved, tmp_path):
    def make(text, **options):
        build(saved(text, "in.md"), tmp_path / "out.md", **options)
        data = (tmp_path / "out.md").read_bytes()
        return data if isinstance(text, bytes) else data.decode()

    return make


@pytest.mark.parametrize(
    "name, exercises", [("lesson", 5), ("backpropagation", 4), ("attention", 3)]
)
def test_the_lesson_is_up_to_date(tmp_path, request, name, exercises):
    folder = ROOT / "docs" if request.config.getoption("--accept") else tmp_path
    source, page = ROOT / f"docs/{name}.src.md", folder / f"{name}.md"
    notes = build(source, page, solutions=True, root=ROOT)
    assert not [note for note in notes if note.hint or note.severity != "note"]
    text = page.read_text("utf-8")
    assert text == (ROOT / "docs" / page.name).read_text("utf-8")
    assert text.count("**Solution**") == exercises
    for made in (folder / f"{name}-figures").glob("*.svg"):
        kept = ROOT / f"docs/{name}-figures" / made.name
        assert is_same_picture(kept.read_text("utf-8"), made.read_text("utf-8"))


def test_the_numbers_typed_in_the_lesson_are_those_after_its_steps():
    net = netlang.load(ROOT / "docs/backpropagation.net")
    typed = re.findall(r"//\| set: (.*)", (ROOT / "docs/backpropagation.src.md").read_text("utf-8"))
    for numbers, rate in zip(typed, (0.02, 0.1), strict=True):
        given = {name: float(value) for name, value in re.findall(r"([\w.]+)=([^,]+)", numbers)}
        updated = net.grad(input=[1, 2], target=1, rate=rate).updated
        assert given == {name: float(value) for name, value in updated.items()}


@pytest.mark.parametrize(
    "coding, end, odd",
    [("utf-8", "\n", b""), ("utf-8", "\r\n", b"\xe9"), ("utf-16-le", "\r\n", b"")],
)
def test_every_other_byte_stays(built, coding, end, odd):
    def document(middle):
        text = f"\ufeff# e\u0301  \n\t\x0c\n````\n{block()}````\n\n{middle}\nno line end"
        return text.replace("\n", end).encode(coding) + odd

    assert built(document(block("show: table"))) == document(TABLE)


@pytest.mark.parametrize("first, margin", [("> ", "> "), ("1. ", "   "), ("- > ", "  > ")])
def test_a_block_in_a_list_or_a_quote_stays_there(built, first, margin):
    lines = block("show: table, source").splitlines(keepends=True)
    made = built(first + lines[0] + "".join(margin + line for line in [*lines[1:], "after\n"]))
    tokens = MarkdownIt().enable("table").parse(made)
    kinds = {t.type: t.level for t in tokens if t.type in ("table_open", "fence", "paragraph_open")}
    assert len(kinds) == 3 and len(set(kinds.values())) == 1 and kinds["fence"] > 0


def test_solutions_appear_only_on_request(built, tmp_path):
    text = block("show: none", "solution: diagram, table", "answer: It is *AND*.")
    assert built(text) == "" and not (tmp_path / "out-figures").exists()
    assert TABLE in built(text, solutions=True) and r"It is \*AND\*." in built(text, solutions=True)


def test_figures_have_alt_text_and_are_not_rewritten(built, tmp_path):
    text = block() + block("input: 1,1")
    images = [
        c for t in MarkdownIt().parse(built(text)) for c in t.children or () if c.type == "image"
    ]
    paths = [tmp_path / image.attrs["src"] for image in images]
    assert len(set(paths)) == 2 and all("x1" in image.content for image in images)
    for path in paths:
        os.utime(path, (0, 0))
    built(text.replace("1,1", "0,1"))
    assert [path.stat().st_mtime == 0 for path in paths] == [True, False]


def test_what_follows_solve_or_train_shows_the_net_that_was_found(built):
    sketch = one_neuron("step", "?", "?", "?", more="expect y = x1 and x2")
    assert TABLE in built(block("show: solve, table", net=sketch))
    assert TABLE in built(block("show: train, table", "rate: 1", net=sketch))


def test_yaml_dot_and_files(built, tmp_path):
    shutil.copy(SPECS / "gates.net", tmp_path)
    yaml = "```netlang\n#| show: table\n" + netlang.loads(AND).convert("yaml") + "```\n"
    user = 'use "gates.net"\nnet n { input x1, x2; output y; y = and(x1, x2) }'
    drawing = "digraph { {x1 x2} -> y [label=2]; y [activation=step, bias=-3] }"
    assert built(yaml) == built(block("show: table", net=user)) == TABLE
    assert built(block("show: table", net=drawing)) == TABLE
    named = built(block("file: gates.net", "net: or", "show: run", "input: 0,1", net=""))
    assert named.endswith("|  0 |  1 |  1 |\n")


@pytest.mark.parametrize(
    "text, status, message",
    [
        (block("set: y.bias=0"), 1, "in.md:10:14: failed: y = x1 and x2 on 2 of 4 rows"),
        (block("expect: y = x1"), 1, "in.md:5:5: failed"),
        (block(net=AND.replace("step", "stp")), 2, "in.md:7:28: error: unknown activation"),
        (block("shw: table"), 2, "in.md:5:5: error: unknown option 'shw'"),
        (block("show: tabel"), 2, "did you mean 'table'"),
        (block("show: table", "style: perceptron"), 2, "in.md:6:5: error: nothing that"),
        (block("input: 0,x"), 2, "in.md:5:5: error: 'x' is not a number"),
        (block("show: trace"), 2, "needs a row"),
        (block("show: table", "all: maybe"), 2, "all cannot be .maybe."),
        (block("file: none.net", net=""), 2, "in.md:5:1: error: cannot read"),
        (block("file: a.net"), 2, "one net, and no more"),
        (block(f"file: {SPECS / 'and.net'}", net=""), 2, "in.md:5:5: error: .* outside the root"),
        (block("show: plot", "data: ../rows.csv"), 2, "outside the root"),
        (
            block(net=f'use "{SPECS / "gates.net"}"\n{AND}'),
            2,
            "in.md:5:5: error: .* outside the root",
        ),
        (block()[:-4], 2, "never closed"),
    ],
)
def test_a_bad_block_fails_the_build_at_its_line(netlang_cli, saved, text, status, message):
    path, output = saved(f"# Title\n\ntext\n{text}", "in.md"), saved("kept", "out.md")
    assert re.search(message, netlang_cli("notes", path, "-o", output, status=status).stderr)
    assert output.read_text() == "kept"


def test_a_failing_net_can_be_shown_on_purpose(built):
    assert "wrong at 2 points" in built(block("set: y.bias=0", "check: false", "show: plot"))


def test_the_input_is_never_overwritten(netlang_cli, saved, tmp_path):
    path = saved(block(), "in.md")
    (tmp_path / "link.md").symlink_to(path)
    assert (
        "the input itself"
        in netlang_cli("notes", path, "-o", tmp_path / "link.md", status=2).stderr
    )


def test_a_block_gets_the_hints_of_training(tmp_path):
    (tmp_path / "rows.csv").write_text("x,y\n100,0\n300,1\n")
    block = "//| show: train\n//| data: rows.csv\n//| rate: 0.1\n//| epochs: 2\n"
    net = "net n { input x; output y [activation=sigmoid]; x -> y }"
    (tmp_path / "a.src.md").write_text(f"```netlang\n{block}{net}\n```\n")
    notes = build(tmp_path / "a.src.md", tmp_path / "a.md", root=tmp_path)
    assert "add scale: true" in [note.hint for note in notes]

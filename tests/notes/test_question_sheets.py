"""Every fence is built or refused, and a sheet without solutions holds none."""

import re
import textwrap

import pytest
from conftest import one_neuron

import netlang
from netlang import NetlangError
from netlang.notes.markdown import build

NET = one_neuron("linear", "0", "300", "4000")
BODY = f"//| show: run\n//| input: 1,2\n//| answer: zebra\n{NET}\n"
FENCE = f"```netlang\n{BODY}```\n"
INDENTED = textwrap.indent(FENCE, "    ")


def block(*options, net=NET):
    return "```netlang\n" + "".join(f"//| {option}\n" for option in options) + f"{net}\n```\n"


@pytest.mark.parametrize(
    "text",
    [
        f"(a) Question\n{INDENTED}",
        f"iv.  Question\n\n{INDENTED}",
        f"(a) {INDENTED.lstrip()}",
        f"<details><summary>Q</summary>\n{FENCE}</details>\n",
        f"<br>\n{FENCE}",
        f"[^long]: {INDENTED.lstrip()}",
        f"[^1]: Note\n\n    More\n\n{INDENTED}",
        f'!!! note "Q"\n\n{INDENTED}',
        "??? tip\n" + textwrap.indent(FENCE, "\t"),
        f"Term\n: {textwrap.indent(FENCE, '  ').lstrip()}",
        f"````{{note}}\n{FENCE}````\n",
        f"````{{grid}}\n{FENCE}````\n",
        "Output:\n\n    ~~~~^^^\n\n" + FENCE,
        f"```{{.netlang #fig-a}}\n{BODY}```\n",
        f"``` {{#fig-a .netlang}}\n{BODY}```\n",
        f'~~~NetLang title="Q1"\n{BODY}~~~\n',
        f":::{{netlang}}\n{BODY}:::\n",
        FENCE.replace("//| answer", "\f\n\xa0//| answer"),
        FENCE.replace("net ", "// a\fb\u2028c\n\fnet "),
    ],
)
def test_a_fence_is_built_wherever_it_stands(built, text):
    made = built(text + "\n" + FENCE)
    assert made.count("8300") == 2 and "zebra" not in made and "netlang" not in made.lower()
    assert built(text, solutions=True).count("zebra") == 1


@pytest.mark.parametrize(
    "text, message",
    [
        (f"Text\n\n{INDENTED}", "3:5: error: this indented block"),
        (f"Question: {FENCE}", "1:1: error: a block cannot begin after"),
        (f"```python\nx = 1\n\n{FENCE}", "4:1: error: this block is inside the fence of line 1"),
        (f"````\n{FENCE}", "2:1: error: this block is inside"),
        (FENCE[:-4] + FENCE, "1:1: error: this block is never closed"),
        (f"```netlnag\n{NET}\n```\n", "1:1: error: this looks like a block"),
        (f"```\n{BODY}```\n", "1:1: error: this looks like a block"),
        (f"``netlang\n{BODY}``\n", "4:1: error: this solution stands outside"),
        (block("show: source", net=f"{NET} //| answer: zebra"), "read as a comment"),
        (block("formula: x1 or x2", "bias: 0", net=""), "3:5: error: 'bias' does not go"),
        (block("formula: x1 or x2", "set: y.bias=1", net=""), "3:5: error: 'set' does not go"),
        (block("table: 0111", "expect: y = x1", net=""), "3:5: error: 'expect' does not go"),
        (block("no-bias: true"), "2:5: error: 'no-bias' needs a formula"),
        (block("values: 0,1,2"), "2:5: error: 'values' needs a formula"),
        (
            block("show: plot", "function: relu", "set: w=1", net=""),
            "4:5: error: 'set' needs a net",
        ),
        (block("show: grad, train", "data: xor", "input: 1,1", "target: 1"), "cannot be both"),
        (block("show: diagram, live", "show-bias: none", "answer: 0"), "'show-bias' keeps back"),
        (FENCE.encode("utf-32"), "null character"),
    ],
)
def test_what_is_not_built_is_refused(built, tmp_path, text, message):
    with pytest.raises(NetlangError, match=message):
        built(text)
    assert not (tmp_path / "out.md").exists()


def test_a_notebook_is_not_passed_through(saved, tmp_path):
    with pytest.raises(NetlangError, match="not Markdown"):
        build(saved("{}", "in.ipynb"), tmp_path / "out.ipynb")


@pytest.mark.parametrize(
    "text",
    [
        f"<br>\n````markdown\n{FENCE}````\n",
        f"~~~\n{FENCE}~~~\n",
        "Write `//| answer: 1` after ```netlang and go on.\n",
    ],
)
def test_a_quoted_fence_stays(built, text):
    assert built(text) == text


def test_a_block_in_a_comment_is_left_out(built):
    assert built(f"<!--\n{FENCE}-->\n").split() == ["<!--", "-->"]


@pytest.mark.parametrize(
    "solution", ["solution: trace", "solution: run", "solution: diagram", "answer: 8300"]
)
def test_the_question_shows_its_inputs_alone(built, tmp_path, solution):
    def everything(text, **options):
        made = built(text, **options)
        figures = (path.read_text("utf-8") for path in tmp_path.glob("out-figures/*.svg"))
        return made + "".join(figures)

    assert "8300" in everything(block("input: 1,2"))
    assert "8300" in everything(block("input: 1,2", solution), solutions=True)
    question = everything(block("input: 1,2", solution))
    assert "8300" not in question and question != everything(block())


def test_only_its_own_old_figures_are_removed(built, tmp_path):
    text, folder = block("solution: plot, diagram"), tmp_path / "out-figures"
    built(text, solutions=True, images="png")
    built(text, solutions=True)
    (folder / "mine.svg").write_text("mine")
    with (folder / ".netlang-files").open("a") as ledger:
        ledger.write("../in.md\n")
    (name,) = re.findall(r"out-figures/(.*)\)", built(text))
    assert {path.name for path in folder.iterdir()} == {name, "mine.svg", ".netlang-files"}
    built("No blocks.\n")
    assert [path.name for path in folder.iterdir()] == ["mine.svg"]
    assert (tmp_path / "in.md").exists()


def test_a_long_table_is_solved_and_plotted(built):
    table = "table: " + "0" * 511 + "1"
    assert "2x_{8} + 2x_{9} - 17)" in built(block(table, net=""))
    assert "![" in built(block(table, "show: solve, plot", net=""))


def test_a_sketch_with_an_expectation_is_shown(built):
    assert "![" in built(block(net=one_neuron("step", "?", "?", "?", more="expect y = x1")))


NAND = one_neuron("step", "1.5", "-1", "-1", more="expect y = x1 nand x2  // zebra").replace(
    "example", "nand"
)


@pytest.fixture
def handed_out(built, tmp_path):
    """The sheet, with the names and the contents of its figures."""

    def everything(text, **options):
        made = built(text, **options)
        for path in tmp_path.glob("out-figures/*"):
            if path.suffix != ".js":
                made += path.name + path.read_bytes().replace(b"\0", b"").decode("latin-1")
        return made

    return everything


@pytest.mark.parametrize("shown", ["show: source", "echo: true", "show: live"])
@pytest.mark.parametrize("more", [[], ["set: y.bias=1.25"], ["vary: y.bias=[1.25]"]])
def test_a_question_has_its_own_net_and_no_more(handed_out, saved, shown, more):
    saved(f"// zebra\n{NAND}\n{NET}", "two.net")
    options = shown, "answer: It is so.", *more
    for text in (block("file: two.net", "net: nand", *options, net=""), block(*options, net=NAND)):
        sheet = handed_out(text, variant=1)
        assert "bias=1." in sheet and not re.search("zebra|nand|expect|4000", sheet)


def test_a_question_in_yaml_stays_in_yaml(built):
    net = netlang.loads(NAND).convert("yaml") + "# zebra"
    sheet = built(block("show: source", "solution: table", net=net))
    assert sheet.startswith("```yaml") and not re.search("zebra|nand|expect", sheet)


@pytest.mark.parametrize(
    "options",
    [
        ["set: y.bias=?", "solution: solve"],
        ["set: y.bias=?", "answer: 1.5"],
        ["set: y.bias=0.5", "solution: train"],
    ],
)
def test_a_question_keeps_the_expectation_that_is_its_task(built, options):
    assert "expect y = x1 nand x2" in built(block("show: source", *options, net=NAND))


def test_the_source_of_a_chosen_net_has_no_other(built, saved):
    saved(f"{NAND}\n{NET}", "two.net")
    assert "4000" not in built(block("file: two.net", "net: nand", "show: source", net=""))
    assert "4000" in built(block("file: two.net", "show: source", net=""))


@pytest.mark.parametrize("images", ["svg", "pdf", "png"])
@pytest.mark.parametrize(
    "options",
    [
        ["show: diagram, plot", "solution: describe"],
        ["show: live", "answer: It is so."],
        ["show: train, diagram", "solution: describe"],
        ["show: train, describe, table, trace", "trace: true", "input: 1,1", "answer: So."],
        ["show: solve, source", "set: y.bias=?", "solution: describe"],
    ],
)
def test_a_question_does_not_carry_the_name_of_its_net(handed_out, options, images):
    net = NAND.replace("net nand", "net giveaway")
    assert "giveaway" not in handed_out(block(*options, net=net), images=images)


def test_a_solution_has_the_net_as_it_was_written(handed_out):
    made = handed_out(block("solution: source, diagram", net=NAND), solutions=True)
    assert NAND in made and "nand.svg" in made and "question.svg" in made


BIAS_WANTED = block("show-bias: none", "solution: diagram", net=one_neuron("step", -737, 300, 400))


def test_a_bias_that_is_kept_back_cannot_be_cited(built):
    assert "It is 300." in built(BIAS_WANTED + "It is `{netlang} y.x1`.")
    with pytest.raises(NetlangError, match="would give the solution away"):
        built(BIAS_WANTED + "It is `{netlang} y.bias`.")


def test_a_bias_that_is_kept_back_is_drawn_in_the_solution(built, tmp_path):
    built(BIAS_WANTED, solutions=True)
    figures = (tmp_path / "out-figures").glob("*.svg")
    assert sorted("737" in figure.read_text("utf-8") for figure in figures) == [False, True]


def test_a_question_may_have_a_reveal_with_a_rate_as_its_solution(built):
    options = "grad: true", "reveal: true", "rate: 0.5", "input: 1,2", "target: 1"
    assert built(block(*options, "solution: diagram")).count("![") == 1

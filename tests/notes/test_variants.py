"""`vary`, values in the prose, and Quarto's cell options."""

import math
import re
import subprocess
import sys
import textwrap

import pytest

from netlang import NetlangError
from netlang.notes.markdown import build

NET = """net unit {
  param w = 2, b = 0.5
  input x
  output y [activation=step, bias=b]
  x -> y [weight=w]
}"""
SMOOTH = """net smooth {
  param w = 2
  input x
  h [activation=relu, bias=-1]
  output y [activation=sigmoid, threshold=1]
  x -> h [weight=w]
  h -> y [weight=0.5]
}"""
WORDS = "\nIt has <`{netlang} w`, `{netlang} b`>.\n\n"


def block(*options, net=NET):
    return "```netlang\n" + "".join(f"//| {option}\n" for option in options) + f"{net}\n```\n"


@pytest.fixture
def built(saved, tmp_path):
    def make(text, **options):
        make.notes = build(saved(text, "in.md"), tmp_path / "out.md", **options)
        return (tmp_path / "out.md").read_text("utf-8")

    return make


@pytest.fixture
def drawn(built):
    def draws(text, variant, **options):
        found = re.findall(r"It has <(.*), (.*)>", built(text, variant=variant, **options))
        return [(float(w), float(b)) for w, b in found]

    return draws


def test_the_draws_are_pinned(drawn):
    """Sheets that were handed out must still match their solutions."""
    text = block("vary: w=-3..3, b=[-1.5, 0.5]", "show: none") + WORDS
    assert [drawn(text, n)[0] for n in (1, 2, 3, 20270001)] == [
        (2, 0.5),
        (2, -1.5),
        (0, 0.5),
        (0, 0.5),
    ]


@pytest.mark.parametrize(
    "vary, weights",
    [
        ("w=-1..1", [-1, 0, 1]),
        ("w = −0.1 .. 0.2,", [-0.1, 0, 0.1, 0.2]),
        ("w=0.98..1", [0.98, 0.99, 1]),
        ("w=[1/4, 7, 7]", [0.25, 7]),
    ],
)
def test_variants_use_each_draw_once(drawn, vary, weights):
    text = block(f"vary: {vary}", "show: none") + WORDS
    assert sorted(drawn(text, n + 1)[0][0] for n in range(len(weights))) == weights


@pytest.mark.parametrize(
    "options, is_fit",
    [
        (["show: table"], lambda w, b: b != 0 and w + b != 0),
        (["input: 0.5", "show: run"], lambda w, b: 0 not in (b, w + b, w / 2 + b)),
        (["show: none", "expect: y = x"], lambda w, b: b < 0 < w + b),
    ],
)
def test_unfit_draws_are_passed_over(drawn, options, is_fit):
    text = block("vary: w=-1..2, b=-1..1", *options) + WORDS
    fit = [(w, b) for w in range(-1, 3) for b in range(-1, 2) if is_fit(w, b)]
    found = [drawn(text, n)[0] for n in range(1, 15)]
    assert sorted(found[: len(fit)]) == fit and set(found) == set(fit)
    assert drawn(text, 3, solutions=True) == [found[2]]


@pytest.mark.parametrize(
    "options",
    [
        ["show: none"],
        ["show: diagram"],
        ["show: source", "solution: describe"],
        ["show: source", "solution: trace", "input: 1"],
        ["show: source", "input: 0", "answer: `{netlang} y`"],
    ],
)
def test_views_have_no_say_in_a_draw(drawn, options):
    one, other = (block("vary: w=-2..2, b=-1..1", *each) for each in (options, ["show: table"]))
    for n in range(1, 9):
        assert drawn(one + WORDS, n) == drawn(other + WORDS, n)


@pytest.mark.parametrize("view", ["diagram", "trace", "diagram, table"])
def test_where_every_draw_ties_on_some_row_its_own_row_is_still_free(drawn, view):
    text = block("vary: w=-1..1, b=[0]", "input: 1", f"show: {view}") + WORDS
    assert {drawn(text, n)[0] for n in (1, 2, 3)} == {(-1, 0), (1, 0)}


@pytest.mark.parametrize("shown", [["show: grad"], ["grad: true"], ["show: run"]])
def test_a_kink_is_passed_over(built, shown):
    text = block("vary: w=[1, 3]", "input: 1", *shown, net=SMOOTH) + "w is `{netlang} w`"
    assert all(built(text, variant=n).endswith("w is 3") for n in (1, 2))


def test_a_tie_in_training_is_passed_over(drawn):
    options = "show: none", "solution: train", "trace: true", "expect: y = x", "rate: 1"
    text = block("vary: w=[3], b=[-1, 0, 1, 0.5]", *options) + WORDS
    assert {drawn(text, n)[0][1] for n in range(1, 5)} == {-1, 0.5}


def test_blocks_of_one_net_agree_and_others_have_no_say(drawn):
    plain = block("vary: w=-2..2, b=-1..1", "show: none") + WORDS
    with_row = block("vary: b=[1, 0, -1]", "vary: w=-2..2", "input: 0.5") + WORDS
    other = with_row.replace("unit", "other")
    for n in range(1, 9):
        first, second = drawn(plain + with_row, n)
        assert first == second
        assert drawn(other + plain, n)[1:] == drawn(plain, n)


def test_with_no_variant_written_numbers_stand(built, drawn):
    assert drawn(block("vary: w=5..6, b=[7]") + WORDS, None) == [(2, 0.5)]
    text = block("vary: w=[5], b=[7]", net=NET.replace("w = 2", "w")) + WORDS
    assert drawn(text, None) == [(5, 0.5)]
    assert "no value is written for w" in built.notes[0].message


def test_source_and_live_have_the_draw_and_figures_its_number(built):
    text = built(block("vary: w=[77]", "show: source, live"), variant=4)
    assert (
        "  param w = 77\n" in text
        and text.count("w = 77") > 1
        and "w = 2" not in text
        and "unit-v4.svg" in text
    )


@pytest.mark.parametrize(
    "options, message",
    [
        (["vary: v=1..2"], "no number called 'v'"),
        (["vary: w=2..1"], "backwards"),
        (["vary: w=1"], "not a name with a range"),
        (["vary: w=[]"], "missing"),
        (["vary: w=[a]"], "not a number"),
        (["vary: w=1/3..1"], "no step"),
        (["vary: w=[1], w=[2]"], "twice"),
        (["vary: w=[-0.5]", "input: 1"], "no draw is left"),
        (["vary: w=-9..-1", "expect: y = 1"], "no draw is left"),
        (["shwo: table"], "unknown option"),
        (["fig-capp: x"], "unknown option"),
        (["label: a} b"], "cannot be"),
    ],
)
def test_a_bad_option_is_an_error_at_its_line(built, options, message):
    with pytest.raises(NetlangError, match=f"in.md:2:.*{message}"):
        built(block(*options), variant=1)


def test_values(built):
    y = 1 / (1 + math.exp(-0.5))
    delta = (y - 1) * y * (1 - y)
    expected = {
        "w": 2, "y.h": 0.5, "y.bias": -1, "x": 2, "h": 3, "sum(y)": 0.5, "y": y,
        "loss": (1 - y) ** 2 / 2, "delta(y)": delta, "grad(h)": delta / 2, "grad(y.h)": 3 * delta,
        "grad(y.bias)": delta, "grad(y.threshold)": -delta, "w - 0.5 grad(w)": 2 - delta / 2,
        "max(2w, 1e1) + y.h^2": 10.25,
    }  # fmt: skip
    words = "".join(f"\n<`{{netlang}} {formula}`>" for formula in expected)
    text = built(block("show: grad", "input: 2", "target: 1", "digits: 8", net=SMOOTH) + words)
    found = list(map(float, re.findall(r"^<(.*)>$", text, re.MULTILINE)))
    assert found == pytest.approx(list(expected.values()), abs=1e-8)


@pytest.mark.parametrize(
    "words",
    [
        "`` `{netlang} v` ``\n",
        "``a\n`{netlang} v` b``\n",
        "\\`{netlang} v\\`\n",
        "~~~\n`{netlang} v`\n~~~\n",
        "    `{netlang} v`\n",
        "<!--\n`{netlang} v`\n-->\n",
        "Mark it `{netlang}` or `{netlang} `.\n",
    ],
)
def test_code_is_left_alone(built, words):
    assert built(block("show: none") + "\n" + words).endswith(words)


@pytest.mark.parametrize(
    "options, formula, message",
    [
        ([], "v", "nothing called 'v'"),
        ([], "y", "needs a row"),
        (["input: 1"], "sum(x)", "no neuron"),
        ([], "1 / (w - 2)", "zero"),
        (["input: 1", "solution: trace"], "y", "solution away"),
        (["input: 1", "solution: trace"], "0 * sum(y)", "solution away"),
        (["input: 1", "answer: so"], "y", "solution away"),
        (["show-weights: none", "solution: diagram"], "w", "solution away"),
        (["show: table", "solution: source"], "y.x", "solution away"),
        (["set: w=?", "expect: y = 1", "solution: solve"], "w", "no value here"),
    ],
)
@pytest.mark.parametrize("solutions", [False, True])
def test_a_bad_value_is_an_error_at_its_line(built, options, formula, message, solutions):
    text = block(*options) + f"\nFirst\nthen `{{netlang}} {formula}`"
    with pytest.raises(NetlangError, match=f"in.md:{text.count(chr(10)) + 1}:6.*{message}"):
        built(text, solutions=solutions)


def test_a_value_begins_no_list_and_tells_of_a_kink(built):
    text = block("show: run", "input: 0.5", net=SMOOTH) + "It is\n`{netlang} grad(w) + 1 > 0`. So"
    assert built(text).endswith("It is\n1\\. So")
    assert "relu bends" in built.notes[0].message


def test_a_value_needs_a_block_above_it(built):
    with pytest.raises(NetlangError, match="no net"):
        built("`{netlang} w`\n\n" + block())


def test_an_answer_may_cite_what_a_caption_may_not(built):
    text = block("input: 1", "caption: w is `{netlang} w`", "answer: z is `{netlang} sum(y)`")
    assert "*w is 2*" in built(text) and "2.5" not in built(text)
    assert "z is 2.5" in built(text, solutions=True)
    with pytest.raises(NetlangError, match="solution away"):
        built(text.replace("} w`", "} y`"))


def test_quartos_options(built):
    options = "echo: true", "label: fig-unit", 'fig-cap: "A unit"', "fig-alt: Alt", "warning: false"
    text = built(block(*options, "answer: So"), solutions=True)
    order = (
        r"```dot\nnet question.*::: \{#fig-unit\}\n\n!\[Alt\].*\*A unit\*\n\n:::\n\n\*\*Solution"
    )
    assert re.match(order, text, re.DOTALL)
    assert "'warning' does nothing" in built.notes[0].message
    assert built(block("include: false", "fig-cap: A") + "`{netlang} w`").strip() == "2"
    assert "![" not in built(block("echo: true", "eval: false"))


PAIR = [("vary: w=-2..2, b=-1..1", "show: source"), ("vary: w=-2..2, b=-1..1", "input: 0.5")]


@pytest.mark.parametrize("host", ["myst", "rst", "mkdocs"])
@pytest.mark.slow
def test_every_host_has_the_same_draw(drawn, tmp_path, host):
    text = "# T\n\n" + block(*PAIR[0]) + WORDS + block(*PAIR[1])
    alone = text.removesuffix(block(*PAIR[1]))
    n = next(n for n in range(1, 16) if drawn(text, n) != drawn(alone, n))
    ((w, b),) = drawn(text, n)
    (tmp_path / "docs").mkdir()
    if host == "rst":
        bodies = (textwrap.indent(block(*options)[11:-4], "   ") for options in PAIR)
        text = "T\n=\n\n" + "".join(f".. netlang::\n\n{body}\n" for body in bodies)
    (tmp_path / "docs" / ("index.rst" if host == "rst" else "index.md")).write_text(text)
    if host == "mkdocs":
        (tmp_path / "mkdocs.yml").write_text(
            f"site_name: n\nplugins:\n- netlang:\n    variant: {n}"
        )
        command = "mkdocs build -q"
    else:
        settings = 'extensions = ["myst_parser", "netlang.notes.sphinx"]\n'
        (tmp_path / "docs/conf.py").write_text(settings + 'myst_fence_as_directive = ["netlang"]')
        command = f"sphinx -W -q -D netlang_variant={n} docs site"
    subprocess.run([sys.executable, "-m", *command.split()], cwd=tmp_path, check=True)
    page = re.sub("<.*?>", "", (tmp_path / "site/index.html").read_text("utf-8"))
    assert re.search(rf"param w = {w:g}\s+param b = {b:g}\s", page)
    assert host == "rst" or f"It has &lt;{w:g}, {b:g}&gt;" in page


def test_a_notebook_has_the_same_draw(drawn):
    from IPython.core.interactiveshell import InteractiveShell

    shell, text = InteractiveShell(), block("vary: w=10..99, b=1..9", "show: none")
    shell.run_line_magic("load_ext", "netlang")
    shell.run_cell_magic("netlang", "net --variant 5", text[11:-4])
    net = shell.user_ns["net"]
    assert [(net.get("w"), net.get("b"))] == drawn(text + WORDS, 5)


def asking(*options):
    lines = "".join(f"//| {option}\n" for option in ("solution: trace", *options))
    return f"```netlang\n{lines}net n {{ input a, b; output y; y = linear(10a + b) }}\n```\n"


def test_an_input_can_vary(built):
    cited = "answer: `{netlang} a` and `{netlang} b` give `{netlang} y`."
    page = asking("vary: a=1..4", "input: 9,7", cited)
    sheets = (built(page, variant=variant, solutions=True) for variant in range(1, 5))
    found = {re.search(r"\d and \d give \d+", sheet)[0] for sheet in sheets}
    assert found == {f"{a} and 7 give {a}7" for a in range(1, 5)}


def test_an_input_varies_only_in_a_row(built):
    with pytest.raises(NetlangError, match="input: 0,1"):
        built(asking("vary: a=1..4"), variant=1)


@pytest.mark.parametrize("start", ["**2.**", "2.", "## Next\n\n", "Question 2:"])
def test_a_question_never_cites_the_numbers_of_the_one_before(built, start):
    first, second = asking("input: 1,2"), asking("input: 3,4")
    with pytest.raises(NetlangError, match="block above, or of the one below"):
        built(f"**1.**\n\n{first}\n{start} Take `{{netlang}} a`.\n\n{second}")


def test_a_question_may_follow_its_block(built):
    first, second = asking("input: 1,2"), asking("input: 3,4")
    assert "Take 1." in built(f"**1.**\n\n{first}\nTake `{{netlang}} a`.\n\n**2.**\n\n{second}")

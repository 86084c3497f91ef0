"""What the prose cites has no say in the draw, and reads as right arithmetic."""

import re

import pytest

from netlang import NetlangError

RELU = "net r { param w = 2; input x [values=real]; output y; y = relu(w*x - 1) }"
FORMULA = "net f { param w = 2; input x; output y; y = 2 * step(w*x - 1) * step(x + 0.5) }"


def block(net, *options):
    return "```netlang\n" + "".join(f"//| {option}\n" for option in options) + f"{net}\n```\n\n"


def weights(built, text):
    sheets = (built(text + " <`{netlang} w`>\n", variant=variant) for variant in (1, 2, 3))
    return {int(re.search(r" <(\d)>", sheet)[1]) for sheet in sheets}


@pytest.mark.parametrize("formula", ["w", "y", "grad(w)"])
def test_a_kink_is_passed_over_whatever_the_prose_cites(built, formula):
    text = block(RELU, "vary: w=1..3", "input: 1", "target: 5", "show: grad", "include: false")
    assert weights(built, text + f"It is `{{netlang}} {formula}`.") == {2, 3}


def test_a_cited_value_that_a_draw_lacks_is_an_error(built):
    with pytest.raises(NetlangError, match=r"in\.md:6:7.*zero"):
        weights(built, block(RELU, "vary: w=1..3") + "It is `{netlang} 1/(w - 2)`.")


def test_a_fault_in_the_prose_is_told_at_its_line(built):
    with pytest.raises(NetlangError, match=r"in\.md:6:7.*nothing called 'v'"):
        built(block(RELU, "vary: w=1..3") + "It is `{netlang} v`.", variant=1)


@pytest.mark.parametrize("view", ["table", "describe"])
def test_a_tie_inside_a_formula_is_passed_over(built, view):
    assert weights(built, block(FORMULA, "vary: w=1..3", f"solution: {view}")) == {2, 3}


@pytest.mark.parametrize(
    ("words", "filled"),
    [
        ("$W^2$", "$(-3)^2$"),
        ("$2 - W + W$", "$2 - (-3) + (-3)$"),
        (r"$2 \cdot W$", r"$2 \cdot (-3)$"),
        ("$w = W$, *W*", "$w = -3$, *-3*"),
        ("a list\n- W", "a list\n- -3"),
    ],
)
def test_a_negative_number_is_bracketed_where_it_must_be(built, words, filled):
    text = block(RELU, "set: w=-3", "show: none") + words.replace("W", "`{netlang} w`")
    assert built(text).strip() == filled


CITED = {"W": "3", "X": "-2", "B": "1/3", "S": "3/100000000"}


@pytest.mark.parametrize(
    ("words", "filled"),
    [
        ("$WX$", "$3(-2)$"),
        (r"$W X + W\,W$", r"$3 (-2) + 3\,(3)$"),
        (
            r"$2 W + \eta X + w_{1} W + (a)X + W 2$",
            r"$2 (3) + \eta (-2) + w_{1} (3) + (a)(-2) + (3) 2$",
        ),
        ("$X W + W x + -X$", "$-2 (3) + 3 x + -(-2)$"),
        (
            r"$6 / B + 6 \div X + B x + x B + B^2$",
            r"$6 / (1/3) + 6 \div (-2) + (1/3) x + x (1/3) + (1/3)^2$",
        ),
        (r"$B + B \cdot B = B \le 1$", r"$1/3 + 1/3 \cdot 1/3 = 1/3 \le 1$"),
        (
            r"$2^X + 2^B + a_X + 2^{X} + \sqrt B$",
            r"$2^{-2} + 2^{1/3} + a_{-2} + 2^{-2} + \sqrt {1/3}$",
        ),
        (r"$\frac{X}{B} + \frac X B$", r"$\frac{-2}{1/3} + \frac {-2} {1/3}$"),
        ("$S + 1/S + S^2$", r"$3\times 10^{-8} + 1/(3\times 10^{-8}) + (3\times 10^{-8})^2$"),
        (r"$a \approx X, |X| X, f(X), [X]$", r"$a \approx -2, |-2| (-2), f(-2), [-2]$"),
        (
            r"$\begin{pmatrix} X & X \\ X & W \end{pmatrix}$",
            r"$\begin{pmatrix} -2 & -2 \\ -2 & 3 \end{pmatrix}$",
        ),
        (r"$\text{if } X \text{ is S}$", r"$\text{if } -2 \text{ is 3e-8}$"),
        ("$$\n2^X =\nW.\n$$", "$$\n2^{-2} =\n{3}.\n$$"),
        (r"\(2^X\) and \[ W X \]", r"\(2^{-2}\) and \[ 3 (-2) \]"),
        # These are not mathematics.
        (
            "6 / B, 2^X, 2^B, -X, S^2, WX, WW",
            "6 / (1/3), 2^(-2), 2^(1/3), -(-2), (3e-8)^2, 3(-2), 3(3)",
        ),
        ("It costs $W or S, not $W X.", "It costs $3 or 3e-8, not $3 -2."),
        (r"\$a S b\$ `$a` S `b$` $a$ S $b$", r"\$a 3e-8 b\$ `$a` 3e-8 `b$` $a$ 3e-8 $b$"),
    ],
)
def test_a_value_means_the_same_whatever_stands_beside_it(built, words, filled):
    cited = re.sub("[WXBS]", lambda name: f"`{{netlang}} {CITED[name[0]]}`", words)
    assert built(block(RELU, "show: none") + cited).strip() == filled


def test_a_caption_stays_on_the_page_of_its_figure(built):
    text = built(block(RELU, "caption: A unit"), images="pdf")
    assert "`\\nopagebreak`{=latex}\n\n*A unit*" in text


@pytest.mark.parametrize("variant, shown", [(7, "7"), (None, "0")])
def test_a_sheet_prints_its_number_above_and_below_a_block(built, variant, shown):
    block = "```netlang\n//| show: none\nnet n { input x; output y; y = 2x }\n```\n"
    text = built(
        f"Sheet `{{netlang}} variant`\n\n{block}\nEnd `{{netlang}} variant`", variant=variant
    )
    assert text.split() == ["Sheet", shown, "End", shown]

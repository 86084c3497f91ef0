"""What the prose cites has a say in the draw, and reads as right arithmetic."""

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


@pytest.mark.parametrize(
    ("formula", "left"), [("y", {1, 2, 3}), ("grad(w)", {2, 3}), ("1/(w - 2)", {1, 3})]
)
def test_a_draw_suits_what_the_prose_cites(built, formula, left):
    text = block(RELU, "vary: w=1..3", "input: 1", "target: 5", "show: grad", "include: false")
    assert weights(built, text + f"It is `{{netlang}} {formula}`.") == left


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


def test_a_caption_stays_on_the_page_of_its_figure(built):
    text = built(block(RELU, "caption: A unit"), images="pdf")
    assert "`\\nopagebreak`{=latex}\n\n*A unit*" in text

"""Sub- and superscripts, and letters that the usual font lacks."""

import pytest
from figures.diagram.test_figures import words

import netlang
from netlang.document import markup
from netlang.figures import fonts, text


def labelled(label):
    return netlang.loads(
        f'net n {{ input a [label="{label}"]; input b; output y [activation=step, bias=-1]\n'
        "input -> y [weight=1] }"
    )


@pytest.mark.parametrize("label", ["u₀^(2)", "u₀⁽²⁾", "u_0^(2)", "u_{0}^{(2)}", "$u₀^{(2)}$"])
def test_scripts_are_stacked(label):
    made = text.label(label, 10)
    assert made.tex == "$u_{0}^{(2)}$"
    runs = {run.letters: run for run in made.runs}
    assert runs["("].y < runs["u"].y < runs["0"].y
    assert abs(runs["("].x - runs["0"].x) < 2


@pytest.mark.parametrize("label", ["x₁", "m²", "a^b", "x_a", "snake_case^2", "2^10", "$5^2"])
def test_other_labels_stay_as_typed(label):
    assert [run.letters for run in text.label(label, 10).runs] == [label]


def test_tex_gets_no_lowered_or_raised_letter():
    assert markup.tex("netᵢⱼ⁽ˡ⁻¹⁾") == r"net\ensuremath{{}_{ij}^{(l-1)}}"


@pytest.mark.parametrize(
    ("letters", "font"),
    [
        ("收入", None),  # which no font has
        ("⌒⌖", "STIXGeneral.ttf"),
        ("⏞⏟", "STIXSizOneSymReg.ttf"),  # which has no Latin letters, like many Chinese fonts
    ],
)
def test_words_beside_maths_keep_their_letters(letters, font, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", lambda: [fonts.folder() / font] if font else [])
    assert len(fonts.stand_ins(letters)) == bool(font)
    net = labelled(f"{letters} (net) $x_1$")
    for picture in (net.draw(), net.plot()):
        shown = "".join("".join(words(picture)).split())  # a plot may set each letter by itself
        assert f"{letters}(net)" in shown and "¤" not in shown


@pytest.mark.parametrize("method", ["draw", "plot"])
def test_a_letter_is_never_a_box(method, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", lambda: [fonts.folder() / "STIXGeneral.ttf"])
    assert fonts.lacking("⌒⌖") == ["⌒", "⌖"]
    one, other = (getattr(labelled(letter), method)().bytes("png") for letter in "⌒⌖")
    assert one != other
    with pytest.raises(netlang.NetlangError, match="no font on this machine has '收'"):
        getattr(labelled("收入"), method)().bytes("pdf")

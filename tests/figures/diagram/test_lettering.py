"""Sub- and superscripts, and letters that the usual font lacks."""

import subprocess

import pytest
from conftest import needs, words_of
from figures.diagram.test_figures import words
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from PIL import Image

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


def font_of_one_square(path, letter):
    """With PostScript's outlines, as most fonts for Chinese have."""
    pen = T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    for corner in ((1000, 0), (1000, 800), (0, 800)):
        pen.lineTo(corner)
    pen.closePath()
    shapes = {".notdef": T2CharStringPen(1000, None).getCharString(), "square": pen.getCharString()}
    font = FontBuilder(1000, isTTF=False)
    font.setupGlyphOrder(list(shapes))
    font.setupCharacterMap({ord(letter): "square"})
    font.setupCFF("Square", {}, shapes, {})
    font.setupHorizontalMetrics(dict.fromkeys(shapes, (1000, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "Square", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(path)
    return path


@needs("pdftotext", "pdftoppm")
def test_a_font_that_cannot_be_embedded_is_drawn_and_can_be_searched(tmp_path, monkeypatch):
    font = font_of_one_square(tmp_path / "Square.otf", "收")
    monkeypatch.setattr(fonts, "_installed", lambda: [font])
    ink = {}
    for name, label in (("square", "收"), ("dot", ".")):
        labelled(label).draw().save(tmp_path / f"{name}.pdf")
        subprocess.run(["pdftoppm", "-gray", "-singlefile", f"{name}.pdf", name], cwd=tmp_path)
        ink[name] = sum(Image.open(tmp_path / f"{name}.pgm").histogram()[:80])
    assert ink["square"] > ink["dot"] + 300
    assert "收" in words_of(tmp_path / "square.pdf")

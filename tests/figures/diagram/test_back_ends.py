"""Turned labels, backgrounds, several scenes in one file, and what an author adds in TikZ."""

import io
import re
import subprocess

import numpy as np
import pytest
from conftest import needs
from PIL import Image

import netlang
from netlang.document import markup
from netlang.document import markup as signs
from netlang.figures import pdf, png, text, tikz
from netlang.figures import png as gif
from netlang.figures.scene import Key, Label, Scene

needs_tex = needs("pdflatex", "pdftoppm", "pdftotext", "beamer.cls")
XOR = "net n { input x1, x2; output y; input -> {h1 h2} -> y }"


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    return done.stdout.decode(errors="replace")


def compiled(folder, source):
    (folder / "page.tex").write_bytes(source)
    run(folder, "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "page.tex")
    return (folder / "page.pdf").read_bytes()


def article(body, packages=r"\usepackage{tikz,amsmath}"):
    start = rf"\documentclass{{article}}{packages}\tracinglostchars=3 \begin{{document}}"
    return f"{start}\n{body}\n\\end{{document}}\n".encode()


def rendered(folder, document):
    (folder / "shown.pdf").write_bytes(document)
    run(folder, "pdftoppm", "-png", "-singlefile", "shown.pdf", "shown")
    return Image.open(folder / "shown.png")


def scene(*words, angle=0):
    labels = [
        Label(
            Key("title"),
            text.label(word, 10),
            (50, 50 + 14 * "abcm".index(word[0]) % 42),
            "#000000",
        )
        for word in words
    ]
    labels = [label._replace(angle=angle) for label in labels]
    return Scene(100, 100, "#ffffff", [], [], labels, "title", "description")


@needs_tex
@pytest.mark.parametrize("format", ["png", "pdf", "tex"])
def test_a_label_turns_clockwise_about_its_centre(format, tmp_path):
    turned = scene("mmmmmmmm", angle=30)
    if format == "png":
        image = Image.open(io.BytesIO(png.write(turned)))
    elif format == "pdf":
        image = rendered(tmp_path, pdf.write(turned))
    else:
        image = rendered(tmp_path, compiled(tmp_path, tikz.write(turned, standalone=True)))
    ys, xs = np.nonzero(np.asarray(image.convert("L")) < 128)
    assert np.degrees(np.arctan(np.polyfit(xs, ys, 1)[0])) == pytest.approx(30, abs=2)
    assert (xs.mean() / image.width, ys.mean() / image.height) == pytest.approx(
        (0.5, 0.5), abs=0.02
    )


FRAMES = [scene("aa", "cc"), scene("aa", "bb"), scene("aa", "bb", "cc"), scene("aa", "bb")]


@needs_tex
@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_each_scene_has_its_page(format, tmp_path):
    if format == "pdf":
        (tmp_path / "page.pdf").write_bytes(pdf.pages(FRAMES))
    else:
        compiled(tmp_path, tikz.overlays(FRAMES, standalone=True))
    pages = run(tmp_path, "pdftotext", "page.pdf", "-").split("\f")[:-1]
    assert ["".join(page.split()) for page in pages] == ["aacc", "aabb", "aabbcc", "aabb"]


def test_overlays_spell_each_item_once():
    source = tikz.overlays(FRAMES, standalone=False).decode()
    starts = re.findall(r"(?m)^ *(\S*)\\node.*\{(aa|bb|cc)\};", source)
    assert sorted(starts) == [("", "aa"), (r"\only<1,3>{", "cc"), (r"\only<2->{", "bb")]


@pytest.mark.parametrize("paper", ["#ffffff", None])
def test_a_gif_keeps_nothing_of_the_frame_before(paper):
    pngs = [png.write(frame._replace(paper=paper)) for frame in FRAMES]
    image = Image.open(io.BytesIO(gif.as_gif(pngs, paper, 1500, 4000)))
    frames = []
    for i in range(image.n_frames):
        image.seek(i)
        frames.append(np.asarray(image.convert("RGBA")))
    ink = [((frame[..., 3] > 0) & (frame[..., 0] < 128)).sum() for frame in frames]
    assert ink[1] == pytest.approx(ink[3], rel=0.05)
    assert ink[2] > 1.2 * ink[3]
    assert frames[0][0, 0, 3] == (255 if paper else 0)


@pytest.mark.parametrize(
    ("background", "corner"),
    [(None, (255, 255, 255, 255)), ("none", (0, 0, 0, 0)), ("ivory", (255, 255, 240, 255))],
)
def test_the_background(background, corner):
    figure = netlang.loads(XOR).draw(background=background)
    assert Image.open(io.BytesIO(figure.bytes("png"))).getpixel((1, 1)) == corner
    assert ("(0,0) rectangle (" in figure.format("tex").split("{scope}")[1]) == (
        background == "ivory"
    )


def test_awkward_names_become_safe_and_stay_apart():
    names = tikz.node_names(["a.h1", "a-h1", "h_1", "α", "alpha", "}\\x%", "收"])
    assert list(names.values()) == ["a-h1-2", "a-h1", "h_1", "alpha-2", "alpha", "x", "node"]


@needs_tex
def test_an_author_draws_from_a_neuron(tmp_path):
    net = netlang.loads('net n { input "a.b", "}%"; output y; input -> h1 -> y }')
    net.draw().save(tmp_path / "xor.tex")
    body = r"""\begingroup
\tikzset{netlang/.style={execute at end picture={
  \draw[red, <-] (h1) -- ++(1, 1) node[above] {fires first};
  \draw (a-b.north) to[bend left] (y);
}}}
\input{xor.tex}
\endgroup"""
    compiled(tmp_path, article(body))
    assert "fires first" in run(tmp_path, "pdftotext", "page.pdf", "-").replace("ﬁ", "fi")


@needs_tex
def test_pdflatex_sets_every_letter_that_draws_no_warning(tmp_path):
    known = [*signs.MATHS, *sorted(c for c in signs.IN_PDFLATEX if c.isprintable())]
    scripts = [f"x{c}" for c in signs.ALL_LOW + signs.ALL_HIGH]
    accented = [f"{c}{mark}" for c in ("x", "θ", "ax") for mark in signs.MATHS_ACCENTS]
    lines = [markup.tex(words) for words in known + scripts + accented]
    formulas = [*signs.MATHS, "x^2'", "x'_1^2", "x_1'^2", "x′²", "x̄ᵢ", "√2", "e^{x^2'}", "f''"]
    made = [text.label(f"${formula}$", 10) for formula in formulas]
    assert [words.source for words in made if not words.is_maths] == []
    assert not markup.unset("".join(map(markup.tex, known + accented)))
    lines = [line for line in lines if not markup.unset(line)] + [words.tex for words in made]
    assert compiled(tmp_path, article("\n\n".join(lines), packages="")).startswith(b"%PDF")


@needs_tex
def test_signs_compile_in_figures_tables_and_traces(tmp_path):
    labels = ["wᵢ", "xₙ", "ϕ", "x̄", "√2", "x′", "∈", "∇", "$x^2'$", r"two\n[lines]", "θ̂ᵦ"]
    results = []
    for label in labels:
        net = netlang.loads(
            f'net n {{ input a [label="{label}"]; output y [activation=step, bias=-1]\n'
            "a -> y [weight=2] }"
        )
        results += (net.draw().format("tex"), net.table().format("latex"))
        results.append(net.trace([1]).format("latex"))
    assert compiled(tmp_path, article("\n\n".join(results))).startswith(b"%PDF")


def test_what_pdflatex_cannot_set_is_said():
    net = netlang.loads('net n { input "收"; output y [activation=step]; input -> y [weight=1] }')
    for result, format in ((net.draw(), "tex"), (net.table(), "latex")):
        result.format(format)
        assert any("pdflatex cannot set 收" in note.message for note in result.notes())


def test_a_prime_is_not_a_nought():
    assert [run.letters for run in text.label("$x^2'$", 10).runs] == ["x", "2", "′"]

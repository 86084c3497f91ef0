"""Mathematics in a caption or an answer, on every host, and the text that stays text."""

import subprocess
import sys

import pytest

from netlang import files
from netlang.notes.block import NetBlock
from netlang.notes.html import Host, html

NET = "net n { input x; output y; x -> y [weight=-2] }"


def block(option):
    return f"```netlang\n//| show: none\n//| {option}\n{NET}\n```\n"


def pieces(option):
    return NetBlock(files.source("<block>", f"//| show: none\n//| {option}\n{NET}"), None).pieces()


@pytest.mark.parametrize("option", ["caption", "fig-cap", "answer"])
def test_dollars_hold_mathematics(built, option):
    assert "So $w_1 = 2$ in a\\*b" in built(block(f"{option}: So $w_1 = 2$ in a*b"), solutions=True)


@pytest.mark.parametrize(
    "typed, spelt",
    [
        ("$2 or $3", r"\$2 or \$3"),
        ("$2-$3", r"\$2-\$3"),
        ("$θ$ for $2", r"$\theta$ for \$2"),
        (r'"$\\alpha$"', r"$\alpha$"),
        ("$$x^2$$", "$x^2$"),
        ("$`{netlang} 0-2`^2$", "$(-2)^2$"),
        ("$a*b*c$", r"$a\ast b\ast c$"),
        ("$<b>[a](b)$", "$< b>[a] (b)$"),
        (r"$\input{x}$", r"\$\\input\{x\}\$"),
        ("$^^5cinput$", r"\$\^\^5cinput\$"),
        ("$x_{1$", r"\$x\_\{1\$"),
        ("$5%$", r"\$5%\$"),
    ],
)
def test_only_safe_mathematics_is_mathematics(built, typed, spelt):
    assert built(block(f"caption: {typed}")).strip() == f"*{spelt}*"


def test_the_author_is_told_of_mathematics_that_stays_text():
    source = files.source("<block>", f"//| caption: $\\input{{x}}$ for $2 or $3\n{NET}")
    made = NetBlock(source, None)
    made.pieces()
    (note,) = made.notes
    assert "$\\input{x}$ is shown as it was typed" in note.message


def test_html_has_the_mathematics_of_its_site_or_else_plain_scripts():
    caption = pieces(r"caption: $\delta_1 = x^2$")
    assert r"<em>[\delta_1 = x^2]</em>" in html(caption, Host(lambda tex, _: f"[{tex}]"))
    assert "<em>δ<sub>1</sub> = x<sup>2</sup></em>" in html(caption)


def test_mathematics_cannot_close_the_script_that_holds_it():
    assert "</script" not in html(pieces("caption: $</script>$"), Host(lambda tex, _: tex))


@pytest.mark.parametrize(
    "builder, name, wanted",
    [("html", "index.html", r"\(w_1 = 2\)"), ("latex", "n.tex", r"\emph{So $w_1 = 2$ for \$3}")],
)
@pytest.mark.slow
def test_sphinx_sets_it(tmp_path, builder, name, wanted):
    (tmp_path / "conf.py").write_text('project = "n"; extensions = ["netlang.notes.sphinx"]')
    page = f"T\n=\n\n.. netlang::\n\n   //| caption: So $w_1 = 2$ for $3\n   {NET}\n"
    (tmp_path / "index.rst").write_text(page)
    command = [sys.executable, "-m", "sphinx", "-W", "-q", "-b", builder, ".", "out"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert wanted in (tmp_path / "out" / name).read_text("utf-8")


def test_a_backslash_keeps_a_dollar_sign_as_text(built):
    assert r"*from \$a\$ to $b$*" in built(block(r"caption: from \$a\$ to $b$"))

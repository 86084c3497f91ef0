"""The way from source to SVG, table and trace needs no compiled library but NumPy."""

import subprocess
import sys

import pytest
from conftest import SPECS
from fontTools.ttLib import TTFont
from PIL import ImageColor

from netlang.colors import rgb
from netlang.figures import fonts

SCRIPT = """
import sys, netlang
source = open(sys.argv[1], encoding="utf-8").read().rstrip().removesuffix("}")
net = netlang.loads(source + 'y [color=teal, label="收入"] }')
net.draw(input=[0, 1]).format("svg"), str(net.table()), str(net.trace([0, 1]))
files = {name: getattr(module, "__file__", None) or "" for name, module in sys.modules.items()}
compiled = {name.split(".")[0] for name, file in files.items() if file.endswith((".so", ".pyd"))}
print(*compiled - sys.stdlib_module_names - {"numpy"})
"""


def test_no_compiled_library_is_imported():
    command = [sys.executable, "-c", SCRIPT, SPECS / "xor.net"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.split() == []


def test_the_widths_are_those_of_the_font():
    font = TTFont(fonts.folder() / "DejaVuSans.ttf")
    assert fonts.widths() == {
        chr(code): font["hmtx"][glyph][0] / font["head"].unitsPerEm
        for code, glyph in font.getBestCmap().items()
    }


def test_colours_are_those_of_pillow():
    forms = ["Teal", "#0aF", "#0af8", "#0072b2", "#0072b280", "rgb( 1, 2 ,3)", "rgba(1,2,3,4)"]
    forms += ["rgb(10%,50%,100%)", "hsl(200,60.5%,40%)", "hsv(20,60%,40%)", "HSB(400,6%,40%)"]
    for color in [*ImageColor.colormap, *forms]:
        assert rgb(color) == ImageColor.getrgb(color)[:3]
    assert rgb("rgb(300,0,0)") == (255, 0, 0)


@pytest.mark.parametrize("color", ["", "tael", "#12345", "rgb(1,2)", "rgb(1%,2,3)", "hsl(1,2,3)"])
def test_other_words_are_no_colour(color):
    assert rgb(color) is None

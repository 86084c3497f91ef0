"""A scene as PNG: its SVG, rendered by resvg."""

import math

import resvg_py

from netlang.diagram import fonts, svg
from netlang.diagram.scene import Scene

DPI = 192
MOST_PIXELS, LONGEST_SIDE = 2**25, 2**15 - 64  # many viewers open no longer picture


def write(scene: Scene) -> bytes:
    fonts.require(scene.letters, "png")
    area, side = scene.width * scene.height, max(scene.width, scene.height)
    scale = min(DPI / 72, math.sqrt(MOST_PIXELS / area), LONGEST_SIDE / side)
    # Where a font lacks a letter, resvg tries these in turn. Maths takes a few from STIX.
    files = sorted(fonts.folder().glob("DejaVuSans*.ttf"), key=lambda file: len(file.name))
    files += fonts.stand_ins(scene.letters)
    files += sorted(fonts.folder().glob("STIX*.ttf"))
    return resvg_py.svg_to_bytes(
        svg.write(scene).decode(),
        dpi=72,
        zoom=scale,
        background=scene.paper,
        skip_system_fonts=True,
        font_files=[str(file) for file in files],
    )

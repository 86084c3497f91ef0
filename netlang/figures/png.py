"""A scene as PNG, rendered from its SVG by resvg; and several as a GIF."""

import io
import math
from collections.abc import Iterable

import resvg_py

from netlang.figures import fonts, svg
from netlang.figures.scene import Scene

# A scene as PNG: its SVG, rendered by resvg.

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


# Pictures as a GIF that shows them in turn.

CLEARED = 2  # a frame that is not cleared away would show through a transparent one


def as_gif(pngs: Iterable[bytes], paper: str | None, each_ms: int, last_ms: int) -> bytes:
    from PIL import Image

    images = [Image.open(io.BytesIO(png)) for png in pngs]
    size = max(image.width for image in images), max(image.height for image in images)
    first, *rest = frames = [Image.new("RGBA", size, paper or 0) for _ in images]
    for frame, image in zip(frames, images, strict=True):
        frame.paste(image)
    file = io.BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[each_ms] * len(rest) + [last_ms] if rest else last_ms,
        disposal=0 if paper else CLEARED,
        loop=0,
    )
    return file.getvalue()

"""Scenes of one size as a GIF that shows them in turn."""

import io
from collections.abc import Sequence

from PIL import Image

from netlang.diagram import png
from netlang.diagram.scene import Scene

FRAME_MS, LAST_FRAME_MS = 1500, 4000  # time to read a line of working
CLEARED = 2  # a frame that is not cleared away would show through a transparent one


def write(scenes: Sequence[Scene]) -> bytes:
    first, *rest = (Image.open(io.BytesIO(png.write(scene))) for scene in scenes)
    file = io.BytesIO()
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=[FRAME_MS] * len(rest) + [LAST_FRAME_MS] if rest else LAST_FRAME_MS,
        disposal=0 if scenes[0].paper else CLEARED,
        loop=0,
    )
    return file.getvalue()

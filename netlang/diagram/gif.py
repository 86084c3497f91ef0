"""Pictures as a GIF that shows them in turn."""

import io
from collections.abc import Iterable

from PIL import Image

CLEARED = 2  # a frame that is not cleared away would show through a transparent one


def write(pngs: Iterable[bytes], paper: str | None, each_ms: int, last_ms: int) -> bytes:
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

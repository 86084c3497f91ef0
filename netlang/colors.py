"""Colours as CSS writes them: a name, a code such as #0072b2, or a function such as rgb(…)."""

import colorsys
import json
import re
from functools import cache
from pathlib import Path

LONGEST = 100  # letters
_WHOLE, _REAL = r"\s*(\d+)", r"\s*(\d+\.?\d*)"


def rgb(color: str) -> tuple[int, ...] | None:
    """Red, green and blue from 0 to 255, or None if this is no colour. Opacity is left out."""
    if len(color) > LONGEST:
        return None
    color = _names().get(color.lower(), color.lower()).removesuffix("\n")
    if re.fullmatch(r"#[0-9a-f]{3,4}", color):
        return tuple(17 * int(digit, 16) for digit in color[1:4])
    if re.fullmatch(r"#[0-9a-f]{6}([0-9a-f]{2})?", color):
        return tuple(bytes.fromhex(color[1:7]))
    if numbers := _call(color, "rgb", _WHOLE, _WHOLE, _WHOLE):
        return _bytes(*(number / 255 for number in numbers))
    if numbers := _call(color, "rgba", _WHOLE, _WHOLE, _WHOLE, _WHOLE):
        return _bytes(*(number / 255 for number in numbers[:3]))
    if numbers := _call(color, "rgb", f"{_WHOLE}%", f"{_WHOLE}%", f"{_WHOLE}%"):
        return _bytes(*(number / 100 for number in numbers))
    if numbers := _call(color, "hs[lvb]", _REAL, f"{_REAL}%", f"{_REAL}%"):
        hue, saturation, level = numbers[0] / 360, numbers[1] / 100, numbers[2] / 100
        if color.startswith("hsl"):
            return _bytes(*colorsys.hls_to_rgb(hue, level, saturation))
        return _bytes(*colorsys.hsv_to_rgb(hue, saturation, level))
    return None


@cache
def _names() -> dict[str, str]:
    return dict(json.loads(Path(__file__).with_suffix(".json").read_bytes()))


def _call(color: str, function: str, *arguments: str) -> list[float]:
    """The numbers between the brackets, if the colour has this form."""
    found = re.fullmatch(function + r"\(" + r"\s*,".join(arguments) + r"\s*\)", color)
    return [float(number) for number in found.groups()] if found else []


def _bytes(*shares: float) -> tuple[int, ...]:
    return tuple(int(255 * min(max(share, 0), 1) + 0.5) for share in shares)

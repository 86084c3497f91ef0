from nets import dense
from timing import SPECS, command, race, run_xor, script

NUMPY_XOR = """
import numpy as np
sigmoid = lambda z: 1 / (1 + np.exp(-z))
h = sigmoid(np.array([[20, 20], [20, 20]]) @ [0, 1] + [-30, -10])
print(f"y = {sigmoid(np.array([-60, 60]) @ h - 30):.4f}")
"""


def races(folder):
    yield race(
        "`run` XOR, whole process",
        "a NumPy script",
        run_xor,
        script(NUMPY_XOR),
        bytes.__eq__,
        1.1,
        3,
    )
    dense([3, 6, 5]).save(small := folder / "small.net")
    one = "draw", small, "--input", "1,0,1", "-o", folder / "steps.svg"
    reveal = command(*one, "--reveal")
    yield race("`draw --reveal`, 12 frames as SVG", "one `draw`", reveal, command(*one), None, 0.5)
    assert len(list(folder.glob("steps-*.svg"))) == 12
    dense([2, 1, 1]).save(small)
    one = "draw", small, "--input", "1,0", "-o", folder / "back.svg"
    reveal = command(*one, "--grad", "--reveal")
    work = "`draw --grad --reveal`, 12 frames as SVG"
    yield race(work, "one `draw`", reveal, command(*one), None, 0.5)
    assert len(list(folder.glob("back-*.svg"))) == 12
    dense([784, 128, 10]).save(big := folder / "big.net")
    for ending in ("svg", "png"):
        for name, path, goal in (("XOR", SPECS / "xor.net", 3), ("784-128-10", big, 20)):
            draw = command("draw", path, "-o", folder / f"figure.{ending}")
            yield race(
                f"`draw` {name} as {ending.upper()}", "`run` XOR", draw, run_xor, None, 1 / goal
            )
    pdf, svg = (command("draw", SPECS / "xor.net", "-o", folder / f"x.{x}") for x in ("pdf", "svg"))
    yield race("`draw` XOR as PDF", "the same as SVG", pdf, svg, None, 0.5)

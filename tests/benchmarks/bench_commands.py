"""Whole commands, each beside the script that one would write in its place."""

import numpy as np
from timing import SPECS, command, race, run_xor, script

TORCH_GRADIENT = """
import torch
w1 = torch.tensor([[0.15, 0.2], [0.25, 0.3]], dtype=float, requires_grad=True)
w2 = torch.tensor([[0.4, 0.45], [0.5, 0.55]], dtype=float, requires_grad=True)
x, t = torch.tensor([[0.05, 0.1], [0.01, 0.99]], dtype=float)
(0.5 * ((w2 @ (w1 @ x + 0.35).sigmoid() + 0.6).sigmoid() - t) ** 2).sum().backward()
print(f"{w2.grad[0, 0]:.5f}")
"""
LARGER = """net larger {
  input a, b [values=real]; output y [activation=linear, bias=0]
  h1, h2, h3 [activation=relu, bias=0]
  {a b} -> {h1 h2 h3} [weight=[[1, -1], [0, 1], [0, -1]]]; {h1 h2 h3} -> y [weight=[1, 1, -1]]
  expect y = max(a, b)
}"""
Z3_PROOF = """
import z3
a, b = z3.Reals("a b")
relu = lambda z: z3.If(z > 0, z, 0)
z3.prove(relu(a - b) + relu(b) - relu(-b) == z3.If(a > b, a, b))
"""
PLANE = "net plane { input x1, x2; output y [activation=linear]; input -> y }"
NUMPY_FIT = """
import numpy as np
rows = np.loadtxt({path!r}, delimiter=",", skiprows=1)
print(np.linalg.lstsq(np.c_[rows[:, :2], np.ones(len(rows))], rows[:, 2])[0])
"""
PYTHON_LATCH = """
import csv, sys
rows, out, q = csv.reader(open({path!r})), csv.writer(sys.stdout, lineterminator="\\n"), 0
out.writerow([*next(rows), "q"])
for on, off in rows:
    q = int(float(on) - 2 * float(off) + q - 0.5 > 0)
    out.writerow([on, off, q])
"""
MATPLOTLIB_REGIONS = """
import matplotlib.pyplot as plt, numpy as np
f = lambda z: 1 / (1 + np.exp(-z))
a, b = np.meshgrid(*[np.linspace(-0.5, 1.5, 200)] * 2)
plt.contourf(a, b, f(60 * f(20 * (a + b) - 10) - 60 * f(20 * (a + b) - 30) - 30))
plt.scatter([0, 0, 1, 1], [0, 1, 0, 1], c=[0, 1, 1, 0])
plt.savefig({path!r})
"""


def races(folder):
    def saved(name, text):
        (folder / name).write_text(text)
        return str(folder / name)

    def table(name, header, rows):
        return saved(name, "\n".join([header, *(",".join(map(str, r)) for r in rows.tolist()), ""]))

    def beside(work, peer, ours, source, agree=None):
        return race(work, f"a {peer} script", ours, script(source), agree, 2)

    dice, xor = np.random.default_rng(0), SPECS / "xor.net"
    grad = command("grad", SPECS / "mazur.net", "--input", "0.05,0.1", "--target", "0.01,0.99")
    yield beside(
        "`grad` of a 2-2-2 net", "PyTorch", grad, TORCH_GRADIENT, lambda a, b: b.strip() in a
    )

    proof = command("check", saved("larger.net", LARGER))
    work = "`check` a claim about real inputs"
    yield beside(work, "Z3", proof, Z3_PROOF, lambda a, b: b"proved" in a and b"proved" in b)

    path = table("plane.csv", "x1,x2,y", dice.normal(size=(10_000, 3)).round(3))
    fit = command("solve", saved("plane.net", PLANE), "--least-squares", "--data", path)
    yield beside("`solve --least-squares`, 10,000 rows", "NumPy", fit, NUMPY_FIT.format(path=path))

    path = table("steps.csv", "set,reset", dice.integers(0, 2, (200_000, 2)))
    latch, loop = (
        command("run", SPECS / "latch.net", "--data", path),
        PYTHON_LATCH.format(path=path),
    )
    yield beside("`run` a latch for 200,000 steps", "Python", latch, loop, bytes.__eq__)

    path = str(folder / "regions.png")
    plot = command("plot", xor, "-o", path)
    yield beside("`plot` XOR as PNG", "Matplotlib", plot, MATPLOTLIB_REGIONS.format(path=path))

    yield race("`describe` XOR", "`run` XOR", command("describe", xor), run_xor, None, 1 / 3)
    page = command("convert", xor, "-o", folder / "xor.html")
    yield race("`convert` XOR to HTML", "`run` XOR", page, run_xor, None, 1 / 3)

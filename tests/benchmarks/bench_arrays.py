"""Nets of arrays as whole commands, each beside the PyTorch script that one would write."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from timing import SPECS, command, program, race, script

STAGES = [(64, 2), (128, 2), (256, 3), (512, 3), (512, 3)]
TORCHINFO = f"""
import torchinfo
from torch import nn
layers, before = [], 3
for filters, count in {STAGES}:
    for _ in range(count):
        layers += [nn.Conv2d(before, filters, 3, padding=1), nn.ReLU()]
        before = filters
    layers.append(nn.MaxPool2d(2))
layers += [nn.Flatten(), nn.Linear(25088, 4096), nn.ReLU(), nn.Linear(4096, 4096), nn.ReLU()]
torchinfo.summary(nn.Sequential(*layers, nn.Linear(4096, 1000)), (1, 3, 224, 224))
"""
CONVOLUTION = """
import torch, torch.nn.functional as F
X = torch.tensor([[[1., 2, 1, 2, 1], [2, 1, 1, 1, 2], [2, 2, 3, 2, 3],
                   [3, 2, 3, 1, 2], [1, 2, 1, 2, 1]]])
K = torch.tensor([[[[1., 0, 1], [1, 0, 1], [-1, 0, -1]]]], requires_grad=True)
F.max_pool2d(F.conv2d(X, K).relu(), 2, 1).sum().backward()
print(K.grad)
"""
ATTENTION = """
import torch
X = torch.tensor([[1., 0], [0, 2], [1, 1]])
Wq, Wk, Wv = (torch.tensor(W, requires_grad=True) for W in (
    [[1., 0], [0, 1]], [[1., 1], [0, 1]], [[1., 0], [0, 1]]))
((X @ Wq @ (X @ Wk).T / 2**0.5).softmax(-1) @ X @ Wv).sum().backward()
print(Wq.grad, Wk.grad, Wv.grad)
"""
DIGITS = """net digits {{
  input X [shape=[1, 8, 8]]; output y
  C = relu(conv(X, filters={filters}, size=3, padding=1))
  y = softmax(dense(flatten(maxpool(C, 2)), 10))
}}"""
# It stops at the first epoch that reaches the score, which netlang cannot know.
TORCH_DIGITS = """
import numpy as np, torch
from torch import nn
torch.manual_seed(0)
rows = np.loadtxt({path!r}, delimiter=",", skiprows=1)[np.random.RandomState(0).permutation(1797)]
X, y = torch.tensor(rows[:, :64] / 16).float().view(-1, 1, 8, 8), torch.tensor(rows[:, 64]).long()
model = nn.Sequential(nn.Conv2d(1, {filters}, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
                      nn.Flatten(), nn.Linear(16 * {filters}, 10))
adam, score = torch.optim.Adam(model.parameters(), 0.01), 0
while score < 0.97:
    for batch in (359 + torch.randperm(1438)).split(64):
        adam.zero_grad()
        nn.functional.cross_entropy(model(X[batch]), y[batch]).backward()
        adam.step()
    score = (model(X[:359]).argmax(1) == y[:359]).float().mean()
"""


def vgg16():
    lines, last = ["input X [shape=[3, 224, 224]]; output y"], "X"
    for stage, (filters, count) in enumerate(STAGES, 1):
        for name in (f"C{stage}_{number}" for number in range(1, count + 1)):
            lines.append(f"{name} = relu(conv({last}, filters={filters}, size=3, padding=1))")
            last = name
        lines.append(f"P{stage} = maxpool({last}, 2)")
        last = f"P{stage}"
    lines += ["F1 = relu(dense(flatten(P5), 4096))", "F2 = relu(dense(F1, 4096))"]
    return "\n".join(["net vgg16 {", *lines, "y = softmax(dense(F2, 1000))", "}"])


def races(folder):
    (vgg := folder / "vgg16.net").write_text(vgg16())
    yield race(
        "`describe` VGG-16",
        "a torchinfo script",
        command("describe", vgg),
        script(TORCHINFO),
        lambda ours, theirs: b"138,357,544" in ours and b"138,357,544" in theirs,
        goal=10,
    )
    command("draw", vgg, "--standalone", "-o", folder / "tikz.tex")()
    pdflatex = program("pdflatex", "-output-directory", folder, folder / "tikz.tex")
    ours = command("draw", vgg, "-o", folder / "vgg16.pdf")
    yield race("`draw` VGG-16 as PDF", "pdflatex on the same TikZ", ours, pdflatex, None, goal=3)
    for name, upstream, peer in (("convolution", 4, CONVOLUTION), ("attention", 6, ATTENTION)):
        ours = command("grad", SPECS / f"{name}.net", "--upstream", ",".join("1" * upstream))
        yield race(f"`grad` of {name}.net", "a PyTorch script", ours, script(peer), None, goal=5)
    digits, path = load_digits(), folder / "digits.csv"
    header = ",".join([*digits.feature_names, "digit"])
    np.savetxt(path, np.c_[digits.data, digits.target], "%d", ",", header=header, comments="")
    for filters in (8, 16):
        (net := folder / "digits.net").write_text(DIGITS.format(filters=filters))
        arguments = "train", net, "--data", path, "--test", "0.2"
        said = subprocess.run(
            [Path(sys.executable).with_name("netlang"), *arguments], capture_output=True, text=True
        ).stderr
        score = re.search(r"accuracy (\S+) on \S+ held-out", said)[1]
        peer = script(TORCH_DIGITS.format(path=str(path), filters=filters))
        work = f"`train` {filters} filters on the 8×8 digits, to {score} held out"
        yield race(work, "a PyTorch script, to 97%", command(*arguments), peer, None, goal=2)

"""Each result in each format, byte for byte. After `--accept`, look at what has changed."""

import shlex
from fractions import Fraction
from pathlib import Path

import pytest

import netlang

SPECS = Path(__file__).parents[2] / "specs"

TEXT = {"text": "txt", "json": "json", "csv": "csv", "markdown": "md", "latex": "tex"}
PROSE = {name: ending for name, ending in TEXT.items() if name != "csv"}
WORKING = {name: ending for name, ending in TEXT.items() if name != "json"}
FIGURE = {"svg": "svg", "tex": "tex", "dot": "dot"}
NET = {"net": "net", "yaml": "yaml"}
PLAIN = {None: "txt"}

# A name for the files, the command, and its formats. NETS is the folder of nets beside this file.
CASES = [
    ("run", "run specs/mazur.net --input 0.05,0.10", TEXT),
    ("run_awkward", "run NETS/awkward.net --input 1/3,-2", TEXT),
    ("run_data", "run NETS/softmax.net --data NETS/rows.csv", {"csv": "csv"}),
    ("trace", "run specs/xor.net --input 0,1 --trace", TEXT),
    ("trace_tie", "run specs/perceptron.net --input 0,1 --trace", TEXT),
    ("trace_softmax", "run NETS/softmax.net --input 1,-0.5 --trace", TEXT),
    ("trace_awkward", "run NETS/awkward.net --input 1/3,-2 --trace", TEXT),
    ("table", "table specs/xor.net --all", TEXT),
    ("table_ties", "table specs/perceptron.net", TEXT),
    ("table_awkward", "table NETS/awkward.net --all", TEXT),
    ("check_failed", "check specs/and_not.net --set y.bias=0.2", PLAIN),
    ("solved", "solve --formula 'x1 and not x2'", PROSE),
    ("proof", "solve --table 0110", PROSE),
    ("proof_ge", "solve --table 1001 --activation step_ge", PROSE),
    ("proof_no_bias", "solve --table 0001 --no-bias", PROSE),
    ("grid", "solve --table 0001 --grid -1:1:0.5", PROSE),
    ("perceptron_rule", "train specs/and_not.net --set y.bias=0.2 --rate 0.2 --trace", WORKING),
    ("backpropagation", "train specs/mazur.net --rate 0.5 --steps 1 --trace", WORKING),
    ("backpropagation_softmax", "train NETS/softmax.net --rate 0.1 --steps 1 --trace", WORKING),
    ("grad", "grad specs/mazur.net --rate 0.5", TEXT),
    ("grad_softmax", "grad NETS/two_three_two.net --rate 0.1 --trace", PROSE),
    ("grad_graph", "grad NETS/graph.net --input 2,-1 --trace", PROSE),
    ("grad_symbolic", "grad NETS/two_three_two.net --symbolic", PROSE),
    (
        "grad_awkward",
        "grad NETS/graph.net --input 1/3,0 --target 1 --loss 'abs(t - o)' --trace",
        PLAIN,
    ),
    ("trace_graph", "run NETS/graph.net --input 2,-1 --trace", PLAIN),
    ("draw", "draw specs/xor.net", FIGURE),
    ("draw_values", "draw specs/perceptron.net --input 0,0 --style perceptron", FIGURE),
    ("draw_shaded", "draw NETS/softmax.net --input 1,-0.5 --theme dark", FIGURE),
    ("draw_down", "draw specs/and_not.net --direction down --show-bias node --theme print", FIGURE),
    ("draw_awkward", "draw NETS/awkward.net", FIGURE),
    ("draw_sketch", "draw specs/alvinn.net", FIGURE),
    ("convert", "convert NETS/softmax.net", NET),
    ("convert_awkward", "convert NETS/awkward.net", NET),
    ("convert_parts", "convert specs/half_adder.net", NET),
]
SAY_NO = ("check_failed", "proof", "proof_ge", "proof_no_bias")


@pytest.mark.parametrize(
    ("name", "command", "format", "ending"),
    [
        pytest.param(name, command, format, ending, id=f"{name}.{ending}")
        for name, command, formats in CASES
        for format, ending in formats.items()
    ],
)
def test_result(name, command, format, ending, netlang_cli, golden):
    arguments = shlex.split(command.replace("NETS", "tests/golden/nets"))
    if format:
        arguments += ["--format", format]
    printed = netlang_cli(*arguments, status=1 if name in SAY_NO else 0).stdout
    golden(f"results/{name}.{ending}", printed)


def load(name):
    return netlang.load(Path(__file__).parent / "nets" / name)


PAGES = {
    "trace_awkward": lambda: load("awkward.net").trace([Fraction(1, 3), -2]),
    "table_awkward": lambda: load("awkward.net").table(all=True),
    "table_ties": lambda: load(SPECS / "perceptron.net").table(),
    "trace_tie": lambda: load(SPECS / "perceptron.net").trace([0, 1]),
    "solved": lambda: netlang.solve(formula="x1 and not x2"),
    "proof": lambda: netlang.solve(table="0110"),
    "backpropagation": lambda: load(SPECS / "mazur.net").train(rate=0.5, steps=1, trace=True),
}


@pytest.mark.parametrize("name", PAGES)
def test_html(name, golden):
    golden(f"results/{name}.html", PAGES[name]().html())

"""The worked solution: a line for each neuron, as a student would write it."""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from netlang.document import markup
from netlang.document.numbers import in_full, significant, tex_number, typeset
from netlang.interpreter.forward import Evaluation
from netlang.ir.network import Neuron
from netlang.maths.numbers import Number, to_float
from netlang.report import ties

MOST_TERMS = 32


class Line(NamedTuple):
    name: str
    working: str  # all that follows the name
    remark: str


def working(evaluation: Evaluation, neurons: Iterable[Neuron], digits: int) -> list[Line]:
    network, near = evaluation.network, dict(evaluation.ties)
    # A value that meets a large weight needs more places, or the next line would not add up.
    gains: dict[str, float] = {}
    for neuron in network.neurons:
        for source, weight in zip(neuron.sources[:MOST_TERMS], neuron.weights, strict=False):
            gain = abs(to_float(network.resolve(weight) or 0)) * min(
                len(neuron.sources), MOST_TERMS
            )
            gains[source] = max(gains.get(source, 1), min(gain, 1e12))

    def shown(name: str) -> str:
        places = digits + math.ceil(math.log10(gains.get(name, 1)))
        return significant(evaluation.values[name], digits, places)

    lines = []
    for neuron in neurons:
        tie = near.get(neuron.name)
        remark = "" if tie is None else f"a {ties.word(tie)}: {ties.remark(neuron, tie)}"
        lines.append(Line(neuron.name, typeset(_line(evaluation, neuron, shown, digits)), remark))
    return lines


def _line(evaluation: Evaluation, neuron: Neuron, shown: Callable[[str], str], digits: int) -> str:
    def equals(value: Number | float) -> str:
        return "=" if in_full(value, digits) else "≈"

    def number(value: Number | float | None) -> str:
        return significant(value or 0, digits)

    network, z = evaluation.network, evaluation.sums[neuron.name]
    weights = map(network.resolve, neuron.weights)
    factors = (shown(source) for source in neuron.sources[:MOST_TERMS])
    terms = [
        f"{number(weight)}·{f'({factor})' if factor[0] == '-' or '/' in factor else factor}"
        for weight, factor in zip(weights, factors, strict=False)
    ]
    terms += ["…"] * (len(neuron.sources) > MOST_TERMS)
    if (bias := network.resolve(neuron.bias)) or not terms:
        terms.append(number(bias))
    name = neuron.activation.name if neuron.activation else ""
    middle = f"{name}({number(z)})"
    if neuron.softmax:
        powers = [f"exp({number(evaluation.sums[other])})" for other in neuron.softmax[:10]]
        middle = f"exp({number(z)}) / ({added(powers + ['…'] * (len(neuron.softmax) > 10))})"
    result = f"{equals(evaluation.values[neuron.name])} {shown(neuron.name)}"
    return f"= {name}({added(terms)}) {equals(z)} {middle} {result}"


def added(terms: list[str]) -> str:
    return " + ".join(terms).replace("+ -", "- ")


def as_text(lines: list[Line]) -> str:
    return "".join(
        f"{name} {text}{f'   ({remark})' if remark else ''}\n" for name, text, remark in lines
    )


def as_markdown(lines: list[Line]) -> str:
    return markup.markdown_list(as_text(lines).splitlines())


def as_latex(lines: list[Line]) -> str:
    rows = []
    for name, text, remark in lines:
        maths = re.sub(r"([a-z_]{3,})\(", lambda m: f"\\mathrm{{{markup.tex(m[1])}}}(", text)
        maths = "".join(
            f"{markup.maths_command(c)} " if c in "·≈…" else c for c in tex_number(maths)
        )
        tie = f" \\quad \\mbox{{({remark.partition(':')[0]})}}" if remark else ""
        rows.append(f"  {markup.tex_name(name)} &{maths}{tie}")
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n"

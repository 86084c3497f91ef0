"""What the three kinds of code share: the net's numbers as written out, and the file's layout."""

import re
from collections.abc import Iterable, Iterator
from fractions import Fraction

from netlang.ir.complete import CompleteNet, CompleteNeuron
from netlang.ir.network import Network
from netlang.ir.whole import Whole, made_whole
from netlang.maths.formula import Formula, Function, Operation, Variable, apply, substituted
from netlang.maths.numbers import Number, to_float
from netlang.maths.simplify import simplified
from netlang.write.code.identifiers import Identifiers, cleaned
from netlang.write.code.notation import Python

WIDTH = 88
IMPORTS = {
    "math": "import math",
    "np": "import numpy as np",
    "torch": "import torch",
    "nn": "from torch import nn",
}


def identifiers_for(network: Network) -> Identifiers:
    return Identifiers([*network.index, *named_numbers(network)])


def named_numbers(network: Network) -> dict[str, Number]:
    """Those of the formula nodes. A named weight is written as its value."""
    names = (name for neuron in network.neurons for name in neuron.named_in_formula())
    return {name: network.named[name] for name in names}


def tie_proof(net: CompleteNet, largest: float) -> Whole:
    """Whole numbers for the thresholds, unless floats hold theirs exactly, as they do 1.5."""
    whole = made_whole(net, largest)
    pairs = zip(net.neurons, whole.neurons, strict=True)
    changed = (_as_formula(old) for old, new in pairs if old != new)
    if all(_fits_floats(substituted(formula, net.network.named)) for formula in changed):
        return Whole(list(net.neurons), {}, whole.too_long)
    return whole._replace(neurons=list(map(_tidied, whole.neurons)))


def _as_formula(neuron: CompleteNeuron) -> Formula:
    return sum_of(neuron) if neuron.softmax else neuron.activation.function(sum_of(neuron))


def _tidied(neuron: CompleteNeuron) -> CompleteNeuron:
    """Scaling leaves factors of 1 behind."""
    return neuron if neuron.formula is None else neuron._replace(formula=simplified(neuron.formula))


def _fits_floats(formula: Formula) -> bool:
    """Whether floats hold each of its numbers, and each fraction that it makes."""
    if not isinstance(formula, Operation):
        return not isinstance(formula, Number) or to_float(formula) == formula
    operator, last = formula.operator, formula.operands[-1]
    if isinstance(operator, Function) and not _fits_floats(operator.body):
        return False
    if isinstance(last, Number) and last != 0:
        if operator == "/" and not _fits_floats(1 / Fraction(last)):
            return False
        if operator == "^" and last < 0:
            return False
    return all(map(_fits_floats, formula.operands))


def sum_of(neuron: CompleteNeuron) -> Formula:
    if neuron.formula is not None:
        return neuron.formula
    terms: list[Formula] = []
    for weight, source in zip(neuron.weights, map(Variable, neuron.sources), strict=True):
        if weight == 1:
            terms.append(source)
        elif weight == -1:
            terms.append(-source)
        else:
            terms.append(weight * source)
    if neuron.bias != 0 or not terms:
        terms.append(neuron.bias)
    return apply("+", *terms) if terms[1:] else terms[0]


def activated(notation: Python, neuron: CompleteNeuron, total: str) -> str:
    if neuron.activation.slope == 1:
        return total
    return notation.applied(neuron.activation.function, total)


def script(net: CompleteNet, whole: Whole, notation: Python, *blocks: Iterable[str]) -> str:
    """The file: what it is, its imports, the functions that the blocks call, and the blocks."""
    texts = ["\n".join(piece for line in block for piece in _wrapped(line)) for block in blocks]
    code = "\n\n\n".join(filter(None, [*notation.definitions.values(), *texts]))
    head = [f'"""The net {cleaned(net.network.name)}, written by netlang."""']
    if tuple(whole.neurons) != net.neurons:
        head.append("# Some sums are scaled to whole numbers, so that rounding spoils no tie.")
    imports = [line for name, line in IMPORTS.items() if re.search(rf"\b{name}\.", code)]
    if imports:
        head.append("\n".join(imports))
    return "\n\n".join(head) + f"\n\n\n{code}\n"


def _wrapped(line: str) -> Iterator[str]:
    """Broken inside brackets, where Python lets a line go on, or in a comment."""
    indent = line[: len(line) - len(line.lstrip())]
    is_comment = line.lstrip().startswith("#")
    first, *words = line.lstrip().split(" ")
    piece, depth = indent + first, _opened(first)
    for word in words:
        if len(piece) + len(word) >= WIDTH and (is_comment or depth > 0):
            yield piece
            piece = f"{indent}# {word}" if is_comment else f"{indent}    {word}"
        else:
            piece += f" {word}"
        depth += _opened(word)
    yield piece


def _opened(word: str) -> int:
    return word.count("(") + word.count("[") - word.count(")") - word.count("]")

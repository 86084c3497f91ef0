"""A net as plain Python code that needs no netlang, and what all exported code shares."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from netlang.engine.code import Identifiers, Python, cleaned
from netlang.engine.entries import ends_of, entry_by_entry
from netlang.engine.forward import Program
from netlang.formats.whole import tie_proof
from netlang.ir.batch import X
from netlang.ir.classes import class_of, classes_of, names_a_class
from netlang.ir.lowering import lowered
from netlang.ir.network import Network
from netlang.maths.equations import MARK, Equation, times_named
from netlang.maths.formula import Formula, Function, substituted
from netlang.maths.notation import Binding, Written

# What the three kinds of code share: the names, and the layout of the file.

AnyNotation = TypeVar("AnyNotation", bound=Python)

WIDTH = 88
CLASSES = "CLASSES"
IMPORTS = {
    "itertools": "import itertools",
    "math": "import math",
    "np": "import numpy as np",
    "torch": "import torch",
    "nn": "from torch import nn",
}


class Script(Generic[AnyNotation]):
    def __init__(
        self,
        program: Program,
        remark: str,
        notation: type[AnyNotation],
        arguments: Iterable[str] = (),
    ) -> None:
        self.program, self.remark = program, remark
        identifiers = Identifiers()
        if X in arguments:
            identifiers.of(X)
        self.classes = _named_classes(ends_of(program.network))
        if self.classes:
            identifiers.fresh(CLASSES)
        identifiers.keep([*program.network.index, *program.numbers])
        self.notation = notation(identifiers)

    def in_few_lines(self, equations: Sequence[Equation]) -> Iterator[Equation]:
        """A sum goes inside its activation, as in h = relu(x1 + x2)."""
        uses = times_named(equations)
        inside: dict[str, Formula] = {}
        for equation, following in zip(equations, [*equations[1:], None], strict=True):
            formula, inside = substituted(equation.formula, inside), {}
            is_sum = equation.name.startswith(MARK) and equation.name.lower()[1] == "z"
            if (
                is_sum
                and following
                and uses[equation.name] == 1
                and following.nodes == equation.nodes
            ):
                inside = {equation.name: formula}
            else:
                yield equation._replace(formula=formula)

    def text(self, *blocks: Iterable[str]) -> str:
        """The file: what it is, its imports, the functions that the blocks call, and the blocks."""
        texts = ["\n".join(piece for line in block for piece in _wrapped(line)) for block in blocks]
        code = "\n\n\n".join(filter(None, [*self.notation.definitions.values(), *texts]))
        head = [f'"""The net {cleaned(self.program.network.name)}, written by netlang."""']
        if self.remark:
            head.append(f"# {self.remark}")
        imports = [line for name, line in IMPORTS.items() if re.search(rf"\b{name}\.", code)]
        if imports:
            head.append("\n".join(imports))
        if self.classes:  # not among the blocks, whose lines are broken and searched as code
            head.append(self._listed_classes())
        return "\n\n".join(head) + f"\n\n\n{code}\n"

    def _listed_classes(self) -> str:
        """`repr` makes a literal of any text, so no name of a class can become code."""
        if len(self.classes) > len(ends_of(self.program.network).outputs):
            remark = "# The output is off for the first class, and on for the second."
        else:
            remark = "# The class for which each output is on."
        line = f"{CLASSES} = {self.classes!r}"
        if len(line) > WIDTH:
            line = "\n".join([f"{CLASSES} = [", *(f"    {name!r}," for name in self.classes), "]"])
        return f"{remark}\n{line}"


def _named_classes(network: Network) -> list[str]:
    """The outputs' names stand in the code already, so only other words are worth a list."""
    outputs = list(map(network.neuron, network.outputs))
    if not any(map(names_a_class, outputs)):
        return []
    if any(output.look.classes for output in outputs):
        return classes_of(network) or list(map(class_of, outputs))
    return classes_of(network)


def indented(texts: Iterable[str]) -> list[str]:
    return [f"    {line}" for text in texts for line in text.split("\n")]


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


# Plain Python: `forward(x1, x2)`, with a line for each neuron.

MOST_WRITTEN_TERMS = 12  # a longer sum is written as a dot product
LARGEST = 1e100  # Python's ints have no end, but they may meet an input that is a float


class _Plain(Python):
    """The sources of a wide layer are listed once, in a line that joins the `body`."""

    helpers = {  # noqa: RUF012
        **Python.helpers,
        "dot": "def dot(weights, values):\n    return sum(w * x for w, x in zip(weights, values))",
    }
    body: list[str]
    lists: dict[str, str]

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        count = len(operands) // 2 - 1
        if operator != "dot" or count <= MOST_WRITTEN_TERMS:
            return super().operation(operator, operands)
        weights, sources = (
            self.arguments(operands[:count]),
            self.arguments(operands[count + 1 : -1]),
        )
        if sources not in self.lists:
            self.lists[sources] = self.identifiers.fresh("values")
            self.body.append(f"{self.lists[sources]} = [{sources}]")
        product = f"{self.helper('dot')}([{weights}], {self.lists[sources]})"
        return Written(f"{self.write(operands[count])} + {product}", Binding.SUM)


def write_python(program: Program) -> str:
    if program.network.has_arrays:
        program = Program(entry_by_entry(program.network))
    network, whole = program.network, tie_proof(program.neurons, program.numbers, LARGEST)
    script = Script(program, whole.remark, _Plain)
    notation = script.notation
    notation.body, notation.lists = [], {}
    for equation in script.in_few_lines(lowered(whole.neurons)):
        notation.body += notation.lines([equation])
    for name in filter(whole.factors.__contains__, network.outputs):
        notation.body.append(f"{notation.name(name)} /= {whole.factors[name]}")
    inputs, outputs = (
        ", ".join(map(notation.name, names)) for names in (network.input_names, network.outputs)
    )
    constants = [f"{notation.name(x)} = {notation.write(n)}" for x, n in program.numbers.items()]
    forward = [f"def forward({inputs}):", *indented([*notation.body, f"return {outputs}"])]
    return script.text(constants, forward)

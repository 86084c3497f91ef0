"""What the three kinds of code share: the names, and the layout of the file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, TypeVar

from netlang.engine.code import Python
from netlang.engine.forward import Program
from netlang.engine.identifiers import Identifiers, cleaned
from netlang.ir.layer_equations import X
from netlang.maths.equations import MARK, Equation
from netlang.maths.formula import Formula, Variable, parts, substituted
from netlang.write.whole import Whole

AnyNotation = TypeVar("AnyNotation", bound=Python)

WIDTH = 88
IMPORTS = {
    "math": "import math",
    "np": "import numpy as np",
    "torch": "import torch",
    "nn": "from torch import nn",
}


class Script(Generic[AnyNotation]):
    def __init__(self, program: Program, whole: Whole, notation: type[AnyNotation]) -> None:
        self.program, self.whole = program, whole
        identifiers = Identifiers()
        identifiers.of(X)
        identifiers.keep([*program.network.index, *program.numbers])
        self.notation = notation(identifiers)

    def in_few_lines(self, equations: Sequence[Equation]) -> Iterator[Equation]:
        """A sum goes inside its activation, as in h = relu(x1 + x2)."""
        uses = Counter(
            part.name
            for each in equations
            for part in parts(each.formula)
            if isinstance(part, Variable)
        )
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
        if self.whole.neurons != self.program.neurons:
            head.append("# Some sums are scaled to whole numbers, so that rounding spoils no tie.")
        imports = [line for name, line in IMPORTS.items() if re.search(rf"\b{name}\.", code)]
        if imports:
            head.append("\n".join(imports))
        return "\n\n".join(head) + f"\n\n\n{code}\n"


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

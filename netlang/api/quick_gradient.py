"""The numbers of `grad` at speed, for a net that is asked for them in a loop."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

from netlang.api.gradient import gradient
from netlang.interpreter.forward import forward
from netlang.interpreter.question import Answer, Question, answer
from netlang.ir.complete import CompleteNet
from netlang.ir.network import Network
from netlang.maths.arithmetic import Real, real
from netlang.maths.numbers import exact
from netlang.options.gradient import GradOptions
from netlang.report.gradient import Grad
from netlang.write.code.quick.passes import Passes
from netlang.write.code.quick.shortcut import Shortcut


class QuickGrad(Grad):
    """It has its value and its numbers. The interpreter works out the rest, if that is wanted."""

    def __init__(self, question: Question, net: CompleteNet, row: list[Any], results: Any) -> None:
        self._question, self._net, self._row = question, net, row
        self._trace = self._matrix = False
        self._value: Real = results.pop(None)
        self.numbers = results

    @property
    def value(self) -> Real:
        return self._value

    @cached_property
    def _answer(self) -> Answer:  # type: ignore[override]
        row, width = list(map(exact, self._row)), len(self._net.network.inputs)
        targets = dict(zip(self._question.nodes, map(real, row[width:]), strict=False))
        return answer(self._question, forward(self._net, row[:width]), targets)


class Gradients:
    """A shortcut for each question, made once the plain way has found the question sound."""

    def __init__(self, network: Network, complete: Callable[[], CompleteNet]) -> None:
        self._network, self._complete = network, complete
        self._known: dict[Hashable, tuple[Question, Shortcut]] = {}

    def grad(self, options: GradOptions) -> Grad:
        row = self._plain_row(options)
        key = options.target is None, options.of, options.loss
        if row is not None and key in self._known:
            question, shortcut = self._known[key]
            if results := shortcut.results(row):
                return QuickGrad(question, self._complete(), row, results)
        found = gradient(self._network, self._complete, options)
        if row is not None and key not in self._known:
            self._known[key] = found._question, self._shortcut(found._question, len(row))
        return found

    def _shortcut(self, question: Question, width: int) -> Shortcut:
        return Shortcut(lambda: Passes(self._complete(), width).gradient(question), width)

    def _plain_row(self, options: GradOptions) -> list[Any] | None:
        """The inputs and then any targets, where both come in order and no working is wanted."""
        row, target = options.input, options.target
        if options.trace or options.matrix or options.symbolic or options.rate is not None:
            return None
        if type(row) not in (list, tuple) or len(row) != len(self._network.inputs):
            return None
        if target is None:
            return list(row)
        if type(target) in (list, tuple):
            return [*row, *target]
        return [*row, target] if isinstance(target, Real) else None

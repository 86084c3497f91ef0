"""What keeps training in floats true to the exact pass: at a tie, and where there is no value."""

from collections.abc import Sequence

import numpy as np

from netlang.engine.code import compiled
from netlang.engine.forward import Program, on_row
from netlang.engine.integers import Array
from netlang.engine.kinks import bends_at_zero
from netlang.engine.loss import Loss
from netlang.errors import NetlangError, counted, error
from netlang.ir.layer_equations import LayerEquations
from netlang.ir.network import Network
from netlang.maths import rounding
from netlang.maths.domains import gaps
from netlang.maths.equations import Equation, made_up
from netlang.maths.formula import Formula, Function, Operation, Variable, apply, parts
from netlang.maths.numbers import Number, exact
from netlang.maths.primitives import if_
from netlang.options.hosts import spelt
from netlang.training.step import Output


def meeting_zero(value: Formula, size: Formula) -> Formula:
    """The rule for rounding, where no bound on the error is kept: 0.1 + 0.2 − 0.3 is 0."""
    return if_(_is_noise(value, size), 0, value)


def _is_noise(value: Formula, size: Formula) -> Formula:
    return apply("abs", value) < exact(rounding.MOST) * apply("abs", size)


def meeting_thresholds(equations: list[Equation]) -> list[Equation]:
    """A net's equations neuron by neuron, with that rule at each threshold's weighted sum."""
    careful = []
    for equation, following in zip(equations, [*equations[1:], equations[-1]], strict=True):
        match equation.formula, following.formula:
            case Operation("dot", operands) as total, Operation(Function(is_threshold=True)):
                size = apply("dot", *(apply("abs", operand) for operand in operands))
                equation = equation._replace(formula=meeting_zero(total, size))
        careful.append(equation)
    return careful


def meeting_ties(step: list[Equation], layers: LayerEquations) -> tuple[list[Equation], list[str]]:
    """With that rule at each sum before a kink or a jump, and the names that say where it met."""
    kinds = {layer.names: layer.neurons[0].activation for layer in layers.layers.values()}
    careful, tied = [], []
    for equation in step:
        careful.append(equation)
        match equation.formula:
            case Operation("dense", operands) if bends_at_zero(kind := kinds[equation.nodes]):
                z, size = (
                    Variable(equation.name),
                    apply("dense", *(apply("abs", x) for x in operands)),
                )
                edge = apply("max along", z, -1) if kind.is_argmax else 0
                tied.append(made_up("is tied", z.name))
                careful.append(Equation(tied[-1], _is_noise(z - edge if edge else z, size)))
                careful.append(Equation(z.name, if_(Variable(tied[-1]), edge, z)))
    return careful, tied


class NoValue(Exception):
    def __init__(self, what: str, neuron: str, row: int) -> None:
        self.what, self.neuron, self.row = what, neuron, row

    def explained(self, network: Network, row: list[Number], steps: int) -> NetlangError:
        """The exact pass knows the place in the formula, if it is a value that is missing."""
        try:
            known = Program(network).run(row).known
        except NetlangError as undefined:
            return after_steps(undefined, steps)
        missing = error(f"'{self.neuron}' has no {self.what}")
        return after_steps(on_row(missing, network, Equation("", 0, (self.neuron,)), known), steps)


def after_steps(fault: NetlangError, steps: int) -> NetlangError:
    """Says so if it was training that led the net there."""
    if not steps:
        return fault
    found = fault.diagnostics[0]
    hint = f"try a smaller {spelt('rate')}, or a formula that has a value and a slope everywhere"
    return error(f"after {counted(steps, 'step')}, {found.message}", found.span, hint)


class Guards:
    """NumPy would go on with nan or ∞, which a later step may hide. Most nets need no guard."""

    def __init__(
        self, step: list[Equation], arguments: list[str], outputs: Sequence[Output], loss: Loss
    ) -> None:
        self._step, self._arguments = step, arguments
        at_outputs = [
            (what, Equation("", output.put_in(formula), output.block.nodes))
            for output in outputs
            for what, formula in (("loss", loss.formula), ("slope of the loss", loss.error))
            if not loss.is_at_sums
        ]
        self._risks = [
            (what, equation.nodes, gap)
            for what, equation in [*at_outputs, *(("slope", equation) for equation in step)]
            for gap in gaps(equation.formula)
        ]
        self.tests = [made_up("gap", i) for i in range(len(self._risks))]
        pairs = zip(self.tests, self._risks, strict=True)
        self.equations = step + [Equation(name, gap) for name, (_, _, gap) in pairs]
        pieces = (part for equation in step for part in parts(equation.formula))
        self.are_needed = bool(self.tests) or any(map(_may_overflow, pieces))

    def check(self, faults: list[Array], gradient: Array, given: list[Array], rows: Array) -> None:
        for (what, nodes, _), is_at_fault in zip(self._risks, faults, strict=True):
            if np.any(is_at_fault):
                raise _first(what, nodes, is_at_fault, rows)
        if np.isfinite(gradient).all():
            return
        # A slope such as eᶻ/(1 + eᶻ) can overflow on the way, while the value does not.
        steps = [equation for equation in self._step if equation.is_step]
        values = compiled(self._step, self._arguments, [each.name for each in steps])(*given)
        for equation, value in zip(steps, values, strict=True):
            if np.isnan(value).any():
                raise _first("slope that floats can hold", equation.nodes, np.isnan(value), rows)


def _first(what: str, nodes: tuple[str, ...], is_at_fault: Array, rows: Array) -> NoValue:
    example, place = np.argwhere(np.atleast_2d(is_at_fault))[0]
    return NoValue(what, nodes[min(place, len(nodes) - 1)], int(rows[example]))


def _may_overflow(part: Formula) -> bool:
    if isinstance(part, Operation) and isinstance(part.operator, Function):
        return part.operator.steepest is None and not part.operator.is_threshold
    return False

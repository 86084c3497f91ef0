"""Backpropagation: from equations to more equations, which give their gradient."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from netlang.maths.calculus import derivative, slope_at, slopes
from netlang.maths.equations import Equation, Steps, depending_on, made_up
from netlang.maths.evaluation import Kind, evaluate_all
from netlang.maths.formula import Formula, Function, Operation, Variable, apply, names_in
from netlang.maths.numbers import Number
from netlang.maths.primitives import ARRAY_PRIMITIVES, Shape, broadcast


def slope_name(name: str) -> str:
    """∂E/∂name."""
    return made_up("d", name)


def reverse(
    equations: Iterable[Equation],
    seeds: Mapping[str, Formula],
    by: Collection[str],
    shapes: Mapping[str, Shape] | None = None,
) -> list[Equation]:
    """The equations in single steps, and after them one for the slope of E by each name in `by`.

    `seeds` say how E depends directly on some names, so {"y": 1} differentiates y itself.
    `shapes` are those of the given names, if any is an array.
    """
    steps = Steps("step")
    for equation in equations:
        steps.add(equation)
    forward = list(steps.equations)
    varying = depending_on(by, forward)
    chain_rule = _ChainRule(steps, evaluate_all(forward, shapes, _Shapes()) if shapes else None)

    shares = defaultdict(list, {name: [seed] for name, seed in seeds.items()})
    for step in reversed(forward):
        if step.name in varying and step.name in shares:
            slope = Variable(slope_name(step.name))
            steps.equations.append(step._replace(name=slope.name, formula=_sum(shares[step.name])))
            for name, share in chain_rule.through(step, slope, varying):
                shares[name].append(share)

    done = {step.name for step in steps.equations}
    rest = (name for name in by if slope_name(name) not in done)
    return steps.equations + [Equation(slope_name(name), _sum(shares[name])) for name in rest]


class _ChainRule:
    def __init__(self, steps: Steps, shapes: Mapping[str, Shape] | None) -> None:
        self._steps, self._shapes = steps, shapes

    def through(
        self, step: Equation, slope: Variable, varying: Collection[str]
    ) -> Iterator[tuple[str, Formula]]:
        """What one step hands back to each name in it, given the slope of E by its result."""
        formula = step.formula
        if isinstance(formula, Operation) and formula.operator in ARRAY_PRIMITIVES:
            yield from self._through_arrays(formula, step, slope, varying)
            return
        is_quick = self._shapes is not None  # arrays are for training, where speed counts
        for name, local in local_slopes(formula, Variable(step.name), as_in_books=is_quick):
            if name in varying and local != 0:
                share = slope if local == 1 else apply("*", slope, self._steps.named(local, step))
                yield name, self._unbroadcast(share, step.name, name)

    def _through_arrays(
        self, formula: Operation, step: Equation, slope: Variable, varying: Collection[str]
    ) -> Iterator[tuple[str, Formula]]:
        primitive = ARRAY_PRIMITIVES[str(formula.operator)]
        names = [x.name for x in formula.operands[: primitive.arrays] if isinstance(x, Variable)]
        if primitive.backward and self._shapes:
            shapes = [self._shapes[name] for name in names]
            shares = primitive.backward(slope, Variable(step.name), formula.operands, shapes)
            yield from (pair for pair in zip(names, shares, strict=True) if pair[0] in varying)

    def _unbroadcast(self, share: Formula, result: str, operand: str) -> Formula:
        """A number that serves every example gets the sum of their shares."""
        extra = len(self._shapes[result]) - len(self._shapes[operand]) if self._shapes else 0
        return apply("sum", share, *range(extra)) if extra else share


def local_slopes(
    formula: Formula, result: Formula, as_in_books: bool = False
) -> list[tuple[str, Formula]]:
    """The derivative of a single step by each name in it, and for each time that it is named."""
    if not isinstance(formula, Operation) or formula.operator == "if":
        return [(name, derivative(formula, name)) for name in names_in(formula)]
    if isinstance(formula.operator, Function):
        found = [slope_at(formula.operator, formula.operands[0], result, as_in_books)]
    else:
        found = slopes(formula, result)
    pairs = zip(formula.operands, found, strict=True)
    return [(operand.name, local) for operand, local in pairs if isinstance(operand, Variable)]


def _sum(terms: Sequence[Formula]) -> Formula:
    return apply("+", *terms) if terms[1:] else next(iter(terms), 0)


class _Shapes(Kind[Shape]):
    def number(self, number: Number) -> Shape:
        return ()

    def apply(self, operator: str, operands: Sequence[Shape]) -> Shape:
        return broadcast(*operands)

    def on_arrays(self, operator: str, arrays: Sequence[Shape], settings: Sequence[Any]) -> Shape:
        return ARRAY_PRIMITIVES[operator].shape(*arrays, *settings)

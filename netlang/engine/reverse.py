"""Backpropagation: from equations to more equations, which give their gradient."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from netlang.maths.arrays import ARRAY_OPERATIONS, Operand, array, is_on_arrays
from netlang.maths.calculus import derivatives, simplified, slope_at, slopes
from netlang.maths.equations import Equation, Steps, depending_on, made_up
from netlang.maths.evaluation import evaluate, evaluate_all
from netlang.maths.formula import Formula, Function, Operation, Shape, Variable, apply, names_in
from netlang.maths.shaping import SHAPES


def slope_name(name: str) -> str:
    """∂E/∂name."""
    return made_up("d", name)


def local_name(result: str, name: str) -> str:
    """∂result/∂name, within one equation."""
    return made_up("local", result, name)


def reverse(
    equations: Iterable[Equation],
    seeds: Mapping[str, Formula],
    by: Collection[str],
    shapes: Mapping[str, Shape] | None = None,
    on_paper: bool = False,
    is_hurried: bool = False,
) -> list[Equation]:
    """The equations in single steps, and after them one for the slope of E by each name in `by`.

    `seeds` say how E depends directly on some names, so {"y": 1} differentiates y itself.
    `shapes` are those of the given names, if any is an array. `on_paper`, each local slope has an
    equation of its own, and single numbers need no single steps. If it `is_hurried`, a sigmoid's
    slope is always a·(1 − a), though that loses its digits far out.
    """
    steps = Steps("step")
    for equation in equations:
        if on_paper and not shapes:
            steps.equations.append(equation)
        else:
            steps.add(equation)
    forward = list(steps.equations)
    varying = depending_on(by, forward)
    known_shapes = evaluate_all(forward, shapes, SHAPES) if shapes else None
    chain_rule = _ChainRule(steps, known_shapes, on_paper, is_hurried)

    shares = defaultdict(list, {name: [seed] for name, seed in seeds.items()})
    for step in reversed(forward):
        if step.name in varying and step.name in shares:
            slope = Variable(slope_name(step.name))
            steps.equations.append(
                Equation(slope.name, _sum(shares[step.name]), step.nodes, is_step=step.is_step)
            )
            for name, share in chain_rule.through(step, slope, varying):
                shares[name].append(share)

    done = {step.name for step in steps.equations}
    rest = (name for name in by if slope_name(name) not in done)
    return steps.equations + [Equation(slope_name(name), _sum(shares[name])) for name in rest]


@dataclass
class _ChainRule:
    steps: Steps
    shapes: dict[str, Shape] | None
    on_paper: bool
    is_hurried: bool

    def through(
        self, step: Equation, slope: Variable, varying: Collection[str]
    ) -> Iterator[tuple[str, Formula]]:
        """What one step hands back to each name in it, given the slope of E by its result."""
        formula = step.formula
        if isinstance(formula, Operation) and is_on_arrays(formula):
            yield from self._through_arrays(formula, step, slope, varying)
            return
        for name, local in self._local_slopes(step, varying):
            share: Formula = slope if local == 1 else apply("*", slope, local)
            if self.shapes:
                share = _unbroadcast(share, self.shapes[step.name], self.shapes[name])
            yield name, share

    def _local_slopes(
        self, step: Equation, varying: Collection[str]
    ) -> Iterator[tuple[str, Formula]]:
        """A name or a number for each."""
        found: Iterable[tuple[str, Formula]]
        if step.slopes:
            found = step.slopes().items()
        elif self.on_paper:  # where a slope of 0 is worth a line too
            flat = dict.fromkeys([] if self.shapes else names_in(step.formula), 0)
            found = (flat | derivatives(step.formula)).items()
        else:
            found = _of_one_step(step.formula, Variable(step.name), self.is_hurried)
        for name, local in found:
            if name not in varying:
                continue
            if self.on_paper:
                self.steps.equations.append(Equation(local_name(step.name, name), local))
                yield name, Variable(local_name(step.name, name))
            elif local != 0:
                yield name, self.steps.named(local, step)

    def _through_arrays(
        self, formula: Operation, step: Equation, slope: Variable, varying: Collection[str]
    ) -> Iterator[tuple[str, Formula]]:
        backward, shapes = ARRAY_OPERATIONS[str(formula.operator)].backward, self.shapes
        if backward is None or shapes is None:
            return
        shapes[slope.name] = shapes[step.name]
        operands = [Operand(x, evaluate(x, shapes, SHAPES)) for x in formula.operands]
        shares = backward(slope, Variable(step.name), *operands, **dict(formula.settings))
        for (operand, shape, _), share in zip(operands, shares, strict=False):
            if isinstance(operand, Variable) and operand.name in varying:
                yield operand.name, _unbroadcast(share, evaluate(share, shapes, SHAPES), shape)


def _unbroadcast(share: Formula, shape: Shape, wanted: Shape) -> Formula:
    """An entry that served in many places gets the sum of their shares."""
    extra = len(shape) - len(wanted)
    if extra:
        share = array("sum", share, axis=tuple(range(extra)), keepdims=False)
    if stretched := tuple(i for i in range(-len(wanted), 0) if wanted[i] == 1 != shape[i]):
        share = array("sum", share, axis=stretched, keepdims=True)
    return share


def _of_one_step(formula: Formula, result: Formula, is_hurried: bool) -> list[tuple[str, Formula]]:
    """The derivative of a single step by each name in it, and for each time that it is named."""
    if not isinstance(formula, Operation) or formula.operator == "if":
        return list(derivatives(formula).items())
    if isinstance(formula.operator, Function):
        found = [slope_at(formula.operator, formula.operands[0], result, is_hurried)]
    elif formula.operator == "^":  # x⁰ is flat, even at 0, where x⁻¹ has no value
        found = list(map(simplified, slopes(formula, result)))
    else:
        found = slopes(formula, result)
    pairs = zip(formula.operands, found, strict=True)
    return [(operand.name, local) for operand, local in pairs if isinstance(operand, Variable)]


def _sum(terms: Sequence[Formula]) -> Formula:
    return apply("+", *terms) if terms[1:] else next(iter(terms), 0)

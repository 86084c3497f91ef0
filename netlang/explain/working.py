"""The working of any equation, of single numbers or of arrays, as a student would write it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from netlang.document.notation import DOTS, ONE_HALF, transposed
from netlang.document.tree import EquationLine
from netlang.engine.forward import Evaluation, plain
from netlang.explain import ties
from netlang.explain.lines import NamedArray, Quantity, in_symbols, worked
from netlang.explain.symbols import Symbols
from netlang.ir.complete import in_letters, variable_for
from netlang.ir.lowering import lowered, sum_name
from netlang.ir.network import Network, Parameter
from netlang.maths import equations
from netlang.maths.arrays import is_on_arrays, is_swap
from netlang.maths.evaluation import EXACT, evaluate, evaluate_all
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Shape,
    Tensor,
    Variable,
    apply,
    parts,
    substituted,
    total,
)
from netlang.maths.numbers import Number, halves, negative, real
from netlang.maths.primitives import HALF
from netlang.maths.shaping import SHAPES

MOST_TERMS = 32
MOST_POWERS = 10  # under a softmax

Stage = Literal["sum", "value", "choice", "loss", "local", "node", "delta", "number", "update"]


class StagedLine(NamedTuple):
    stage: Stage
    about: Parameter  # a node's name, or a number; empty for the loss
    equation: EquationLine


class Step(NamedTuple):
    """One operation, or several that go entry by entry."""

    result: Quantity
    form: Formula  # over quantities
    formula: Formula  # the same in the names of the equations


class Working:
    """A net's equations, with a symbol, a shape and a value for each name in them.

    With no evaluation it has symbols alone, and the net may be a sketch.
    """

    def __init__(self, network: Network, evaluation: Evaluation | None, digits: int) -> None:
        self.network, self.evaluation, self.digits = network, evaluation, digits
        self.symbols = Symbols(network)
        self.known: dict[str, Any] = dict(evaluation.known) if evaluation else {}
        self.as_typed: dict[str, Any] = {}  # so that a weight of 0.20 is not shown as 0.2
        self.meant: dict[str, Formula] = {}  # the symbol of each name that is not the net's own
        self._values: dict[Formula, Any] = {}  # of the steps that have been worked out
        self._ties = {tie.neuron: tie for tie in reversed(evaluation.ties)} if evaluation else {}
        self._sums = {sum_name(neuron.name): neuron.name for neuron in network.neurons}
        self.equations = self._lowered()

    def _lowered(self) -> list[equations.Equation]:
        """Each number goes by its symbol, so a bias that was given as a threshold is −θ."""
        network, thresholds = self.network, {}
        for key, number in network.parameters.items():
            name, is_threshold = variable_for(key, network), self.symbols.sign(key) < 0
            self.meant[name] = self.symbols.number(key)
            if is_threshold:
                thresholds[name] = -Variable(name)
            if self.evaluation and number is not None:
                self.as_typed[name] = negative(number) if is_threshold else number
                self.known[name] = real(self.as_typed[name])
        found = lowered(in_letters(network), as_in_books=True)
        if thresholds:
            return [x._replace(formula=substituted(x.formula, thresholds)) for x in found]
        return found

    # What a name stands for

    @cached_property
    def shapes(self) -> dict[str, Shape]:
        if not self.network.has_arrays:
            return {}
        given = dict.fromkeys(self.meant, ()) | self.network.named_shapes
        return evaluate_all(self.equations, given, SHAPES)

    def shape(self, formula: Formula) -> Shape:
        return evaluate(formula, self.shapes, SHAPES) if self.shapes else ()

    def value(self, formula: Formula) -> Any:
        if self.evaluation is None:
            return None
        if formula not in self._values:
            kind = self.evaluation.program.over_arrays(EXACT)
            step = equations.Equation("", formula, is_step=True)
            self._values[formula] = kind.work_out(step, self.known)
        return self._values[formula]

    def symbol(self, name: str) -> Formula:
        if name in self.meant:
            return self.meant[name]
        if name in self._sums:
            return self.symbols.sum(self._sums[name])
        return self.symbols.node(name) if name in self.network.index else self.symbols.number(name)

    def define(self, name: str, symbol: Formula, shape: Shape, value: Any) -> Variable:
        """A further name that formulas may use, such as that of a target or a slope."""
        self.meant[name], self.known[name] = symbol, value
        if self.shapes:
            self.shapes[name] = shape
        return Variable(name)

    def named(self, name: str) -> Quantity:
        value = self.as_typed.get(name, self.known.get(name))
        return self.quantity(self.symbol(name), value, self.shapes.get(name, ()))

    def quantity(self, symbol: Formula, value: Any, shape: Shape) -> Quantity:
        if not shape:
            is_plain = value is None or isinstance(value, Number)
            return Quantity(symbol, value if is_plain else plain(value))
        if value is None:
            return NamedArray(symbol, axes=shape)
        import numpy as np

        entries = np.broadcast_to(value, shape).ravel()
        return NamedArray(symbol, axes=shape, stored=entries, is_upright=self._is_upright)

    @cached_property
    def _is_upright(self) -> bool:
        """A matrix that multiplies a vector from the left asks for vectors that stand upright."""
        pieces = (part for each in self.equations for part in parts(each.formula))
        products = (x for x in pieces if isinstance(x, Operation) and x.operator == "@")
        return any([len(self.shape(x)) for x in each.operands] == [2, 1] for each in products)

    # The forward pass

    def node_of(self, equation: equations.Equation) -> str:
        """The one whose sum or value it gives."""
        return self._sums.get(equation.name, equation.name)

    def equations_of(self, nodes: Iterable[str]) -> list[equations.Equation]:
        """In the order in which they are worked out."""
        places = sorted(place for node in nodes for place in self._places[node])
        return [self.equations[place] for place in places]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for place, equation in enumerate(self.equations):
            found[self.node_of(equation)].append(place)
        return found

    def of_equation(self, equation: equations.Equation) -> list[EquationLine]:
        name, formula, group, *_ = equation
        if isinstance(formula, Operation) and equation.slopes:  # a share of a softmax
            power, powers = formula.operands
            assert isinstance(powers, Operation)
            formula = apply("/", power, total(self.with_dots(group, powers.operands, MOST_POWERS)))
        *lines, last = self.lines(self.named(name), formula)
        return [*lines, self.with_tie(last, name)]

    def with_tie(self, line: EquationLine, name: str) -> EquationLine:
        if tie := self._ties.get(name):
            reason = ties.remark(tie.at, tie.near)
            return line._replace(remark=f"a {ties.word(tie.near)}", reason=reason)
        return line

    def with_dots(
        self, nodes: Sequence[str], terms: Sequence[Formula], most: int = MOST_TERMS
    ) -> list[Formula]:
        """One for each node, with dots for those that are too many or that a range leaves open."""
        if self.shapes:
            return list(terms)
        found: list[Formula] = []
        for node, term in zip(nodes[:most], terms, strict=False):
            found += [DOTS, term] if node in self.network.generic_ends and nodes[1:] else [term]
        return [*found, DOTS] if len(nodes) > most else found

    # From a formula to its lines

    def lines(self, result: Quantity, *formulas: Formula) -> list[EquationLine]:
        """Each formula in symbols, then each step inside the last, and then the result."""
        *inner, last = self.steps(result, formulas[-1])
        forms = [*map(self.form, formulas[:-1]), last.form]
        if self.evaluation is None or not inner:
            return self._of_step(last, forms)
        stated = EquationLine(result.symbol, [("=", in_symbols(form)) for form in forms])
        lines = [line for step in inner for line in self._of_step(step, [], is_inner=True)]
        return [stated, *lines, *self._of_step(last, [])]

    def _of_step(
        self, step: Step, forms: list[Formula], is_inner: bool = False
    ) -> list[EquationLine]:
        return [worked(step.result, *forms, digits=self.digits, numbers=[step.form])]

    def steps(self, result: Quantity, formula: Formula) -> list[Step]:
        steps: list[Step] = []
        form = self._form(formula, steps)
        return [*steps, Step(result, form, formula)]

    def form(self, formula: Formula) -> Formula:
        """Over quantities."""
        return self._form(formula, [])

    def in_symbols(self, formula: Formula) -> Formula:
        alone = copy(self)
        alone.evaluation = None  # which spares it the value of each step
        return in_symbols(alone.form(formula))

    def _form(self, formula: Formula, steps: list[Step]) -> Formula:
        """Each operand that is a step of its own joins the `steps`."""
        if isinstance(formula, Variable):
            return self.named(formula.name)
        if isinstance(formula, Tensor):
            from netlang.engine.arrays import objects

            constant = self.quantity(0, objects(formula.entries, formula.shape), formula.shape)
            return replace(constant, symbol=constant.in_numbers(self.digits))
        if not isinstance(formula, Operation):
            return formula
        if formula.operator == "dot":
            return self._weighted_sum(formula)
        operands = []
        for operand in formula.operands:
            form = self._form(operand, steps)
            if isinstance(form, Operation) and self._is_a_step(operand, formula):
                step = self.quantity(in_symbols(form), self.value(operand), self.shape(operand))
                if not is_swap(operand) and all(step.symbol != x.result.symbol for x in steps):
                    steps.append(Step(step, form, operand))
                form = step
            operands.append(form)
        return self._as_shown(formula, operands)

    def _weighted_sum(self, dot: Operation) -> Formula:
        def weight(written: Formula) -> Formula:
            return Quantity(DOTS, written) if isinstance(written, Number) else self.form(written)

        *edges, (bias, _) = halves(dot.operands)
        sources = [source.name for _, source in edges if isinstance(source, Variable)]
        shown = edges if self.shapes else edges[:MOST_TERMS]
        terms = self.with_dots(sources, [apply("*", weight(w), self.form(x)) for w, x in shown])
        return total(terms if bias == 0 else [*terms, weight(bias)])

    def _is_a_step(self, operand: Formula, within: Operation) -> bool:
        if is_on_arrays(operand) or is_on_arrays(within):
            return True
        is_a_curve = isinstance(within.operator, Function) or within.operator.isalpha()
        return is_a_curve and within.operator != "if" and bool(self.shape(operand))

    def _as_shown(self, formula: Operation, operands: list[Formula]) -> Formula:
        if not is_on_arrays(formula) and self.shape(formula)[1:]:  # a vector goes with each row
            operands = [_standing(operand, False) for operand in operands]
        if formula.operator == "*" and isinstance(operands[0], Fraction) and operands[0] == HALF:
            operands[0] = Quantity(ONE_HALF, HALF)
        match formula.operator, operands:
            case "*", _ if sum(bool(self.shape(x)) for x in formula.operands) > 1:
                pairs = list(zip(operands, map(self.shape, formula.operands), strict=True))
                arrays = apply("⊙", *(operand for operand, shape in pairs if shape))
                numbers = [operand for operand, shape in pairs if not shape]
                return apply("*", *numbers, arrays) if numbers else arrays
            case "^", [base, 2] if _is_square(self.shape(formula)):  # but not the matrix squared
                return apply("⊙", base, base)
            case "transpose", [NamedArray(axes=(_, _)) as matrix] if is_swap(formula):
                return matrix.transpose
            case "outer", [NamedArray(axes=(m,)) as left, NamedArray(axes=(n,)) as right]:
                row = replace(right, symbol=transposed(right.symbol), axes=(1, n))
                return replace(left, axes=(m, 1)) @ row
            case "@", [left, right]:
                return apply("@", _standing(left, False), _standing(right, True))
            case "dense", [NamedArray(axes=(_,)) as x, W, *b]:
                return apply("+", apply("@", W, _standing(x, True)), *_all_standing(b, True))
            case "dense", [x, NamedArray() as W, *b]:
                return apply("+", apply("@", x, W.transpose), *_all_standing(b, False))
        return replace(formula, operands=tuple(operands))


def _is_square(shape: Shape) -> bool:
    return len(shape) == 2 and shape[0] == shape[1] > 1


def _standing(operand: Formula, is_upright: bool) -> Formula:
    return replace(operand, is_upright=is_upright) if isinstance(operand, NamedArray) else operand


def _all_standing(operands: Iterable[Formula], is_upright: bool) -> Iterator[Formula]:
    return (_standing(operand, is_upright) for operand in operands)

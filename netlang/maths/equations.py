"""A list of equations, each after those that it names. Nets, claims and gradients are all such."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from netlang.errors import Span
from netlang.maths.arrays import is_on_arrays
from netlang.maths.formula import Formula, Function, Operation, Variable, names_in, parts

MARK = "\t"  # no name in a net holds a tab, so one that is made up with it is free


class Equation(NamedTuple):
    name: str
    formula: Formula
    nodes: tuple[str, ...] = ()  # that it is about: one, or a layer's
    is_claim: bool = False  # it says what the nodes should be, and is no part of the net
    span: Span | None = None  # of that claim
    is_step: bool = False  # it is a part of another equation
    # Its derivative by each name, where books know a neater form than the rules give.
    slopes: Callable[[], dict[str, Formula]] | None = None


def made_up(*words: object) -> str:
    return "".join(f"{MARK}{word}" for word in words)


def needed_for(names: Iterable[str], equations: Sequence[Equation]) -> list[Equation]:
    needed, kept = set(names), []
    for equation in reversed(equations):
        if equation.name in needed:
            needed.update(names_in(equation.formula))
            kept.append(equation)
    return kept[::-1]


def depending_on(names: Iterable[str], equations: Iterable[Equation]) -> set[str]:
    """These names, and those whose values change with them."""
    found = set(names)
    for equation in equations:
        if not found.isdisjoint(names_in(equation.formula)):
            found.add(equation.name)
    return found


def times_named(equations: Iterable[Equation]) -> Counter[str]:
    pieces = (part for equation in equations for part in parts(equation.formula))
    return Counter(part.name for part in pieces if isinstance(part, Variable))


def last_uses(equations: Iterable[Equation], kept: Container[str]) -> dict[str, list[str]]:
    """For each equation, the names that no later one needs."""
    last = {name: equation.name for equation in equations for name in names_in(equation.formula)}
    found = defaultdict(list)
    for name, user in last.items():
        if name not in kept:
            found[user].append(name)
    return found


class Steps:
    """Equations of one operation each, in which nothing is worked out twice."""

    def __init__(self, prefix: str) -> None:
        self.equations: list[Equation] = []
        self._prefix = prefix
        self._names: dict[Formula, Variable] = {}
        self._met: dict[int, tuple[Formula, Formula]] = {}  # by identity, which needs no hashing

    def add(self, equation: Equation) -> None:
        self.equations.append(equation._replace(formula=self._step(equation.formula, equation)))

    def named(self, formula: Formula, within: Equation) -> Formula:
        """A name or a number that stands for it."""
        if not isinstance(formula, Operation):
            return formula
        if id(formula) not in self._met:
            step = self._step(formula, within)
            if isinstance(step, Operation) and step not in self._names:
                name = made_up(self._prefix, len(self.equations))
                self.equations.append(within._replace(name=name, formula=step, is_step=True))
                self._names[step] = Variable(name)
            self._met[id(formula)] = formula, self._names.get(step, step)
        return self._met[id(formula)][1]

    def _step(self, formula: Formula, within: Equation) -> Formula:
        if not isinstance(formula, Operation):
            return formula
        operator, operands = formula.operator, formula.operands
        if operator == "if":  # a branch may have no value, so it stays where it is
            branches = (self._entry_by_entry(branch, within) for branch in operands[1:])
            return replace(formula, operands=(self.named(operands[0], within), *branches))
        if operator == "*" and len(operands) > 2:
            middle = len(operands) // 2
            operands = tuple(
                Operation("*", half) for half in (operands[:middle], operands[middle:])
            )
        if operator == "*" and len(operands) == 1:
            return self._step(operands[0], within)
        operands = tuple(self.named(operand, within) for operand in operands)
        if isinstance(operator, Function) and len(operands) > 1:
            return self._step(operator.body_on(*operands), within)
        return replace(formula, operands=operands)

    def _entry_by_entry(self, formula: Formula, within: Equation) -> Formula:
        """With a name for each operation on whole arrays."""
        if is_on_arrays(formula) or not isinstance(formula, Operation):
            return self.named(formula, within)
        operands = (self._entry_by_entry(operand, within) for operand in formula.operands)
        return replace(formula, operands=tuple(operands))

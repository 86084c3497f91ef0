"""The equations of the reverse pass as lines of working. Those with none go inside the rest."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from netlang.document.notation import Partial
from netlang.engine.gradient import on_paper
from netlang.engine.reverse import local_name, slope_name
from netlang.errors import NetlangError
from netlang.explain.slopes import Slopes, Wanted, activation_in
from netlang.explain.tidying import in_arrays, in_single_numbers
from netlang.explain.working import Stage, StagedLine
from netlang.ir.complete import variable_for
from netlang.ir.lowering import is_weighted_sum, sum_name
from netlang.ir.network import Parameter
from netlang.maths import equations
from netlang.maths.activations import UNKNOWN
from netlang.maths.arrays import is_on_arrays
from netlang.maths.calculus import prime, simplified, slope_at
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Variable,
    is_truth,
    names_in,
    parts,
    substituted,
    total,
)

LONGEST_INSIDE = 16  # parts of a formula; a longer one explains nothing if it is put into another


class ShownSlope(NamedTuple):
    stage: Stage
    about: Parameter
    formulas: list[Formula]  # each spells out the one before it


class ChainRule:
    def __init__(self, slopes: Slopes) -> None:
        self._slopes, self.working = slopes, slopes.working
        self.shown: dict[str, ShownSlope] = {}  # by the name of each equation, in their order
        self._inside: dict[str, Formula] = {}  # the formulas of all the others
        self._spelt_out: dict[str, Formula] = {}  # of each f′(z) that stands for an array
        self._weights = {
            variable_for(key, slopes.working.network) for key in slopes.working.network.parameters
        }
        self._steps = {x.name: x for x in on_paper(slopes.question, slopes.back_to_front[::-1])}
        self._read()

    def _read(self) -> None:
        slopes, steps = self._slopes, self._steps.values()
        forward = {equation.name for equation in self.working.equations}
        wanted = {slope_name(x.by): x for x in (*slopes.on_the_way(), *slopes.at_the_ends())}
        on_the_way = [step for step in steps if slope_name(step.name) in self._steps]
        # By the name of each slope: the part of a formula that it is taken by, or what it is of.
        by_part = {slope_name(x.name): x for x in on_the_way if x.name not in forward}
        local = {local_name(x.name, by): (x, by) for x in on_the_way for by in names_in(x.formula)}
        uses = Counter(name for step in steps for name in names_in(step.formula))
        for equation in (step for step in steps if step.name not in forward):
            name, formula = equation.name, self._tidied(self._with_dots(equation.formula))
            if name in wanted:
                self._wanted(equation, formula, wanted[name])
            elif name in local:
                self._local(name, formula, *local[name])
            elif name in by_part and uses[name] > 1 and not _is_short(formula):
                self._shared(name, formula, by_part[name])
            else:
                self._inside[name] = formula

    def _tidied(self, formula: Formula) -> Formula:
        formula = substituted(formula, self._inside)
        if self.working.shapes:
            return in_arrays(formula, self.working.shape)
        return in_single_numbers(formula, self._weights)

    def _with_dots(self, slope: Formula) -> Formula:
        """It has a term for each equation that uses the name."""
        if not isinstance(slope, Operation) or slope.operator != "+":
            return slope
        users = [next(iter(names_in(term)), "") for term in slope.operands]
        if not users[-1].startswith(slope_name("")):  # it is the error that the way starts from
            return slope
        nodes = [x.removeprefix(slope_name("")).removeprefix(sum_name("")) for x in users]
        return total(self.working.with_dots(nodes, slope.operands))

    def _wanted(self, slope: equations.Equation, formula: Formula, wanted: Wanted) -> None:
        self._slopes.by(wanted.by)  # which gives it its symbol
        rule = self._rule(slope, str(wanted.about)) if wanted.stage == "delta" else []
        self.shown[slope.name] = ShownSlope(wanted.stage, wanted.about, [*rule, formula])

    def _shared(self, name: str, formula: Formula, step: equations.Equation) -> None:
        """The slope by a part of a formula, such as r ⊙ h, that several others need."""
        working, part = self.working, self._inside[step.name]
        symbol = Partial(self._slopes.of, working.in_symbols(part))
        working.define(name, symbol, working.shape(part), working.value(formula))
        self.shown[name] = ShownSlope("local", step.nodes[0], [formula])

    def _rule(self, delta: equations.Equation, node: str) -> list[Formula]:
        """The chain rule for a single δ, ∂E/∂a·∂a/∂z, before either factor is spelt out."""
        working, z = self.working, sum_name(node)
        value, local = slope_name(node), local_name(node, z)
        if delta.formula != Variable(value) * Variable(local) or value not in self._inside:
            return []
        if activation_in(self._steps[node]) is None or working.shapes:
            return []
        by_sum = Partial(working.symbol(node), working.symbol(z))
        if working.symbol(node) == self._slopes.of:
            return [by_sum]
        return [Partial(self._slopes.of, working.symbol(node)) * by_sum]

    def _local(self, name: str, formula: Formula, step: equations.Equation, by: str) -> None:
        """The derivative of one equation by one of its names."""
        working, result = self.working, self._inside.get(step.name, Variable(step.name))
        curve = activation_in(step)
        if isinstance(curve, Function):
            self._prime(name, curve, self._inside.get(by, Variable(by)), result, step.nodes[0])
            return
        formula = self._untied(formula)
        is_plain = curve or step.slopes or is_weighted_sum(step.formula)
        if is_plain or working.shapes or self._inside.get(slope_name(step.name)) == 1:
            self._inside[name] = formula
            return
        value = None
        with suppress(NetlangError):  # by a number, it may have no value
            value = working.value(formula)
        working.define(name, Partial(working.symbol(step.name), working.symbol(by)), (), value)
        self.shown[name] = ShownSlope("local", step.nodes[0], [formula])

    def _prime(self, name: str, curve: Function, z: Formula, a: Formula, node: str) -> None:
        """f′(z): its formula, unless that has cases, as relu's does. An array's gets a line."""
        working, call = self.working, prime(curve)(z)
        formula = simplified(slope_at(curve, z, a, as_in_books=True))
        pieces = list(parts(formula))
        has_formula = len(pieces) <= LONGEST_INSIDE and not any(map(is_truth, pieces))
        has_formula = has_formula and curve is not UNKNOWN.function
        if has_formula and not (working.shape(z) and names_in(formula)):
            self._inside[name] = formula
            return
        working.define(name, working.in_symbols(call), working.shape(z), working.value(call))
        if has_formula:
            self._spelt_out[name] = formula
        if working.shape(z) and working.evaluation:
            self.shown[name] = ShownSlope("local", node, [formula if has_formula else call])

    def _untied(self, slope: Formula) -> Formula:
        """The slope of max(a, b) is (a > b) + (a = b)/2. Where a ≠ b, the second term goes."""
        match slope:
            case Operation("/", (Operation("==") as tie, 2)) if not self.working.shape(tie):
                with suppress(NetlangError):  # in a branch of `if` that is not taken
                    return 0 if self.working.value(tie) == 0 else slope
            case Operation(_, operands):
                return simplified(replace(slope, operands=tuple(map(self._untied, operands))))
        return slope

    def lines(self, name: str) -> list[StagedLine]:
        """With no numbers to put in, the formulas of earlier lines go in."""
        stage, about, formulas = self.shown[name]
        if self.working.evaluation is None and self.working.shapes:
            formulas = [*formulas, self._as_in_books(self.shown[name])]
        elif self.working.evaluation is None and stage != "delta" and name in self._in_full:
            formulas = [*formulas, self._in_full[name]]
        found = self.working.lines(self.working.named(name), *formulas)
        return [StagedLine(stage, about, line) for line in found if line.steps]

    def _as_in_books(self, line: ShownSlope) -> Formula:
        """δ = (Wᵀδ) ⊙ a ⊙ (1 − a)."""
        node, earlier = str(line.about), dict(self._spelt_out)
        if (
            line.stage == "delta"
            and slope_name(node) in self.shown
            and activation_in(self._steps[node])
        ):
            earlier[slope_name(node)] = self.shown[slope_name(node)].formulas[-1]
        return simplified(substituted(line.formulas[-1], earlier))

    @cached_property
    def _in_full(self) -> dict[str, Formula]:
        """Of those that stay short."""
        found: dict[str, Formula] = {}
        for name, line in self.shown.items():
            if _is_short(whole := simplified(substituted(line.formulas[-1], found))):
                found[name] = whole
        return found


def _is_short(formula: Formula) -> bool:
    pieces = list(parts(formula))
    return len(pieces) <= LONGEST_INSIDE and not any(map(is_on_arrays, pieces))

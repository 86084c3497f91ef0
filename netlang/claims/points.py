"""Z3's search for a point, and then for one that is short to write."""

import math
from concurrent.futures import ThreadPoolExecutor

import z3

from netlang.claims.claim import Claim
from netlang.claims.samples import MOST_PLACES
from netlang.claims.terms import NotLinear, Term, Terms, number_in
from netlang.clock import Clock, OutOfTime
from netlang.engine.forward import Program
from netlang.ir.lowering import sum_name
from netlang.maths.domains import gaps
from netlang.maths.equations import Equation, made_up, needed_for
from netlang.maths.evaluation import evaluate_all
from netlang.maths.formula import Formula, substituted
from netlang.maths.numbers import Number

SHORTENING, ONE_WISH = 2, 0.3  # seconds for all wishes, and for each
MOST_MILLISECONDS = 2**31


def failing_point(program: Program, claim: Claim, clock: Clock) -> list[Number] | None:
    """Where the claim fails, or something has no value. None is a proof that there is none."""
    equations = [*program.equations, *claim.equations]
    risks = [(equation, gap) for equation in equations for gap in _gaps_of(equation, equations)]
    tests = [x._replace(name=made_up("gap", i), formula=gap) for i, (x, gap) in enumerate(risks)]
    needed = needed_for([claim.name, *(test.name for test in tests)], [*equations, *tests])
    terms = Terms(program.network, clock)
    given = {name: terms.number(number) for name, number in program.numbers.items()}
    given |= {node.name: terms.input(node) for node in program.network.inputs}
    values = evaluate_all(needed, given, terms)

    unsettled = [test for test in tests if isinstance(values[test.name], NotLinear)]
    for test in (test for test in tests if test not in unsettled):
        if point := point_where(terms.is_true(values[test.name]), terms):
            return point
    point = point_where(z3.Not(terms.is_true(values[claim.name])), terms)
    if point is None and unsettled:
        hint = "a proof needs divisors, roots and logarithms of what is linear piece by piece"
        raise NotLinear(f"'{unsettled[0].nodes[0]}' may have no value at some point", hint)
    return point


def _gaps_of(equation: Equation, equations: list[Equation]) -> list[Formula]:
    """With its sum put in, whose form may show that an activation such as sqrt is safe."""
    if not gaps(equation.formula):
        return []
    sums = {x.name: x.formula for x in equations if x.name == sum_name(equation.name)}
    return gaps(substituted(equation.formula, sums))


def point_where(condition: Term, terms: Terms) -> list[Number] | None:
    """Inputs at which the condition is true. None is a proof that there are none."""
    solver = z3.Solver(ctx=terms.context)
    solver.add(*terms.domain(), condition)
    answer = _answer(solver, terms.clock.left)
    if answer == z3.unknown:
        raise OutOfTime
    if answer == z3.unsat:
        return None
    model = _Shortener(solver, terms).shortest()
    return [number_in(model.eval(x, model_completion=True)) for x in terms.variables.values()]


def _answer(solver: z3.Solver, seconds: float) -> z3.CheckSatResult:
    """Z3 works in a thread of its own, since Python hears no Ctrl-C while it is in a C library."""
    solver.set(timeout=math.ceil(min(1000 * seconds + 1, MOST_MILLISECONDS)), ctrl_c=False)
    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(solver.check).result()
        except KeyboardInterrupt:
            solver.interrupt()
            raise


class _Shortener:
    """It keeps each wish, such as for whole numbers, that still leaves a point."""

    def __init__(self, solver: z3.Solver, terms: Terms) -> None:
        self.solver, self.model = solver, solver.model()
        self.reals = [terms.variables[name] for name in terms.network.real_inputs]
        self.clock = Clock(min(SHORTENING, terms.clock.left))

    def shortest(self) -> z3.ModelRef:
        # 0.5 is shorter than 1000000, so small numbers come first.
        for places, size in ((0, 10), (1, 10), (0, 1000), (2, 10)):
            if self._grant(self._to_places(places) + self._up_to(size)):
                break
        else:
            for places in range(MOST_PLACES):
                if self._grant(self._to_places(places)):
                    break
        for size in (1, 2, 3, 4, 5, 10, 100, 1000):
            if self._grant(self._up_to(size)):
                break
        for x in self.reals:
            self._grant([z3.IsInt(x)])
        self._grant([x >= 0 for x in self.reals])
        return self.model

    def _to_places(self, places: int) -> list[Term]:
        return [z3.IsInt(x * 10**places) for x in self.reals]

    def _up_to(self, size: int) -> list[Term]:
        return [z3.And(-size <= x, x <= size) for x in self.reals]

    def _grant(self, wish: list[Term]) -> bool:
        if not self.clock.left:
            return False
        self.solver.push()
        self.solver.add(wish)
        if _answer(self.solver, min(ONE_WISH, self.clock.left)) != z3.sat:
            self.solver.pop()
            return False
        self.model = self.solver.model()
        return True

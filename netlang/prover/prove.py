"""Deciding a claim about real inputs. The exact interpreter confirms each point that is shown."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from netlang import files
from netlang.interpreter.check import Doubt, FailingRow, Verdict, blamed_on, misses, tolerance_for
from netlang.interpreter.forward import forward
from netlang.ir.complete import CompleteNet
from netlang.ir.expectations import Expectation
from netlang.ir.network import Network
from netlang.maths.numbers import Number, places, simplest, spell
from netlang.options.hosts import spelt
from netlang.prover.gaps import gaps
from netlang.prover.limits import MOST_PLACES, Deadline, NotLinear, OutOfTime
from netlang.prover.samples import allows, samples

if TYPE_CHECKING:
    from netlang.prover.terms import Term, Terms

TIME_LIMIT = 60  # seconds
SAMPLES, GLANCE = 2000, 400  # points
LAST_LOOK = 1  # the seconds of sampling that are left even when time is up

Row = list[Number]


class Finding(NamedTuple):
    """With neither a point nor a doubt, it is proved that there is no such point."""

    point: Row | None = None
    doubt: Doubt | None = None


def prove(net: CompleteNet, rule: Expectation, time_limit: float = TIME_LIMIT) -> Verdict:
    """Whether a rule holds at every point that the inputs allow."""
    unsettled: list[str] = []  # the neurons of which Z3 cannot tell whether they have a value

    def fails(terms: "Terms") -> "Term":
        from netlang.prover.search import point_where

        for name, gap in gaps(net):
            try:
                if point := point_where(terms.is_true(net, gap), terms):
                    forward(net, point)  # which raises the error, with its place and the row
            except NotLinear:
                unsettled.append(name)
        return terms.fails(net, rule)

    def fails_at(row: Row) -> bool:
        return bool(misses(forward(net, row), rule))

    deadline = Deadline(time_limit)
    with blamed_on(rule):
        found = _find(net.network, fails, fails_at, time_limit)
        if unsettled and found == Finding():
            hint = "a proof needs divisors, roots and logarithms of what is linear piece by piece"
            doubt = Doubt(f"'{unsettled[0]}' may have no value at some point", hint)
            found = _sampled(net.network, fails_at, doubt, deadline)
    if found.point is None:
        return Verdict(rule, doubt=found.doubt)
    evaluation = forward(net, found.point)
    return Verdict(rule, failed=1, failures=[FailingRow(evaluation, misses(evaluation, rule))])


def how_closely(verdicts: Iterable[Verdict]) -> str:
    """The words that follow "proved". The widest tolerance is one that is true of every rule."""
    rules = [verdict.expectation for verdict in verdicts if verdict.expectation.inputs is None]
    tolerances = (tolerance_for(goal, rule.within) for rule in rules for goal in rule.formulas)
    widest = max((Fraction(each) for each in tolerances if each), default=Fraction(0))
    return f", to within {spell(simplest(widest))}" if widest else ""


def fails_at_a_glance(net: CompleteNet, rule: Expectation) -> bool:
    """Quicker than a proof, for whoever asks often and shows no point."""
    with blamed_on(rule):
        return any(misses(forward(net, row), rule) for row in samples(net.network, GLANCE))


def _find(
    network: Network,
    condition: "Callable[[Terms], Term]",
    is_true_at: Callable[[Row], bool],
    time_limit: float,
) -> Finding:
    """`condition` and `is_true_at` say the same, to Z3 and of one row."""
    deadline = Deadline(time_limit)
    if find_spec("z3") is None:
        doubt = Doubt("a proof needs Z3", files.how_to_install("z3"))
        return _sampled(network, is_true_at, doubt, deadline)
    from netlang.prover.search import point_where
    from netlang.prover.terms import Terms

    terms = Terms(network, deadline)
    try:
        point = point_where(condition(terms), terms)
    except NotLinear as reason:
        hint = "a proof needs steps, ramps, and formulas that are linear piece by piece"
        doubt = Doubt(str(reason), hint)
    except OutOfTime:
        hint = f"allow more with {spelt('time_limit')}, or narrow the inputs' range"
        doubt = Doubt(f"the proof ran out of time after {time_limit:g} s", hint)
    else:
        if point is None:
            return Finding()
        if is_true_at(point):
            return Finding(_shorter(network, point, is_true_at))
        doubt = Doubt("the exact values have too many digits to work with", "use shorter numbers")
    return _sampled(network, is_true_at, doubt, deadline)


def _shorter(network: Network, point: Row, is_true_at: Callable[[Row], bool]) -> Row:
    """In a large net Z3 is slow to find short numbers, which rounding or a sample may hit."""
    if all(isinstance(x, int) for x in point):
        return point
    rounded = ([simplest(round(Fraction(x), kept)) for x in point] for kept in range(MOST_PLACES))
    deadline = Deadline(LAST_LOOK)
    for row in sorted([*rounded, *samples(network, GLANCE)], key=_length):
        if _length(row) >= _length(point) or not deadline.left:
            break
        if all(map(allows, network.inputs, row)) and is_true_at(row):
            return row
    return point


def _length(row: Row) -> int:
    """Its decimal places. A fraction such as 1/3 is longer than any decimal."""
    return sum(MOST_PLACES if isinstance(x, Fraction) else places(x) for x in row)


def _sampled(
    network: Network, is_true_at: Callable[[Row], bool], doubt: Doubt, deadline: Deadline
) -> Finding:
    deadline, tried = Deadline(max(deadline.left, LAST_LOOK)), 0
    for row in samples(network, SAMPLES):
        if is_true_at(row):
            return Finding(row)
        tried += 1
        if not deadline.left:
            break
    return Finding(doubt=doubt._replace(sampled=tried))

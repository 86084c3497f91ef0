"""The end of a step of training, as lines of working: the mean gradients, and the update rule."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from netlang.document.notation import Partial, Scripted, total
from netlang.document.numbers import rounded
from netlang.document.tree import Block, Inline
from netlang.ir.network import Parameter
from netlang.maths.arithmetic import Real, add, divide, real
from netlang.maths.evaluation import evaluate
from netlang.maths.formula import Formula, Variable, apply, substituted
from netlang.report.chain_rule import ChainRule, Line
from netlang.report.gradient_working import assignment, section
from netlang.report.lines import Quantity, worked
from netlang.report.symbols import Symbols
from netlang.training.trace import Assignment, Update

# The rule's constants and its count of updates, each with a letter for a net that uses the first.
_LETTERS = {"μ": "μγ", "λ": "λκ", "β1": "βρ", "β2": "βρ", "ε": "εξ", "k": "kn"}


def update_working(update: Update, rules: Sequence[ChainRule], digits: int) -> list[Block]:
    """`rules` has the working of each example in the batch."""
    symbols = rules[0].working.symbols
    blocks = []
    if len(rules) > 1:
        means = (_mean(key, rules, digits) for key in update.changes)
        blocks += section("Mean over the examples", means)
    lines: list[Line] = []
    shared = _shared(update, symbols)
    for key, assignments in update.assignments.items():
        lines += _assigned(key, assignments, shared, symbols, digits)
    heading: list[Inline] = ["Update, with "]
    for quantity in shared.values():
        heading += [apply("==", quantity.symbol, rounded(quantity.value, digits)), ", "]
    return blocks + section(heading[:-1], lines)


def _shared(update: Update, symbols: Symbols) -> dict[str, Quantity]:
    """What the rule uses that is the same for every weight."""
    assignments = next(iter(update.assignments.values()), [])
    known = {name: value for line in assignments for name, value in line.known.items()}
    found = {"η": Quantity(symbols.rate, update.passes[0].question.rate)}
    for name, choices in _LETTERS.items():
        if name in known:
            letter = symbols.letter(*choices)
            found[name] = Quantity(Scripted(letter, name[1:]) if name[1:] else letter, known[name])
    return found


def _mean(key: Parameter, rules: Sequence[ChainRule], digits: int) -> Line:
    symbols = rules[0].working.symbols
    shares: list[Formula] = [
        Quantity(
            Partial(Scripted(symbols.loss, str(i)), symbols.number(key)), rule.slope(key).value
        )
        for i, rule in enumerate(rules, 1)
    ]
    value = divide(add(*(real(rule.slope(key).value or 0) for rule in rules)), len(rules))
    mean = Quantity(rules[0].slope(key).symbol, value)
    return Line("number", key, worked(mean, apply("/", total(shares), len(shares)), digits=digits))


def _assigned(
    key: Parameter,
    assignments: list[Assignment],
    shared: dict[str, Quantity],
    symbols: Symbols,
    digits: int,
) -> Iterator[Line]:
    weight, sign = symbols.number(key), symbols.sign(key)
    turned = turning(assignments) if sign < 0 else set()
    own = {"w": weight, "g": Partial(symbols.loss, weight)}

    def quantity(name: str, value: Real) -> Quantity:
        if name in shared:
            return shared[name]
        symbol = own.get(name) or Scripted(Variable(name), weight)
        return Quantity(symbol, -value if name in turned else value)

    step: dict[str, Formula] = {}  # η·g needs no line of its own
    for name, formula, known, value in assignments:
        quantities: dict[str, Formula] = {each: quantity(each, x) for each, x in known.items()}
        shown = substituted(formula, quantities | step)
        if name == "Δ" and "m̂" not in known:
            step[name] = shown
        elif name not in known:  # it follows from the others, and is not kept
            yield Line("update", key, worked(quantity(name, value), shown, digits=digits))
        elif name not in shared:
            yield Line("update", key, assignment(quantity(name, value), shown, digits))


def turning(assignments: list[Assignment]) -> set[str]:
    """The variables whose sign turns with w's and g's, as it must where θ stands for a bias."""
    known = {name: value for line in assignments for name, value in line.known.items()}
    constants = {name: known[name] for name in ("η", *_LETTERS) if name in known}
    state = defaultdict[str, Real](int, constants, w=-1, g=-1)
    mirror = defaultdict[str, Real](int, constants, w=1, g=1)
    for name, formula, _, _ in assignments:
        state[name], mirror[name] = evaluate(formula, state), evaluate(formula, mirror)
    return {"w", *(name for name in state if state[name] != mirror[name])}

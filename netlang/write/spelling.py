"""Names, values and expectations as the `.net` grammar spells them."""

from netlang.builder import statements as st
from netlang.builder.sets import check_text
from netlang.ir import quoting
from netlang.ir.expectations import COMPARISONS, Expectation, Formula, Operation
from netlang.maths.numbers import Symbol, Value
from netlang.write.readable import numeral
from netlang.write.statements import ranges

# How tightly each operator binds. Names, numbers and count(…) bind tighter than all.
BINDING = {
    **{"or": 1, "nor": 1, "xor": 2, "xnor": 2, "and": 3, "nand": 3, "not": 4},
    **dict.fromkeys(COMPARISONS, 5),
    **{"+": 6, "mod": 6, "*": 7, "-": 8, "count": 9},
}


def text(words: str) -> str:
    check_text(words, None)
    return quoting.quoted(words)


def name(word: str) -> str:
    return quoting.in_source(word)


def value(number: Value) -> str:
    if isinstance(number, Symbol):
        word = number.name
        spelt = text(word) if word.lower() in quoting.RESERVED else name(word)
        return f"-{spelt}" if number.negated else spelt
    return "?" if number is None else numeral(number)


def member(item: st.Name | st.Range) -> str:
    if isinstance(item, st.Range):
        return f"{name(item.first)}..{name(item.last)}"
    return name(item.text)


def expectation(expected: Expectation) -> str:
    if expected.inputs is None:
        left = _list(expected.neurons) + " ="
    else:
        left = _list(expected.inputs) + " ->"
    within = "" if expected.within is None else f" within {numeral(expected.within)}"
    return f"{left} {_list(expected.formulas)}{within}"


def _list(formulas: tuple[Formula, ...]) -> str:
    names = [item for item in formulas if isinstance(item, str)]
    if len(names) == len(formulas):
        return ", ".join(map(member, ranges(names)))
    return ", ".join(map(formula, formulas))


def formula(item: Formula, around: int = 0) -> str:
    """`around` is the binding of the operator that this is an operand of."""
    if not isinstance(item, Operation):
        return name(item) if isinstance(item, str) else numeral(item)
    operator, operands = item
    binding = BINDING[operator]
    if operator == "count":
        spelt = f"count({_list(operands)})"
    elif operator in ("not", "-"):
        spelt = ("not " if operator == "not" else "-") + formula(operands[0], binding - 1)
    elif operator == "+":
        first, *rest = (formula(operand, binding) for operand in operands)
        spelt = first + "".join(map(_summand, operands[1:], rest))
    else:
        inner = BINDING["*"] if operator == "mod" else binding
        spelt = f" {operator} ".join(formula(operand, inner) for operand in operands)
    return f"({spelt})" if binding <= around else spelt


def _summand(item: Formula, spelt: str) -> str:
    if isinstance(item, Operation) and item.operator == "-":
        return f" - {formula(item.operands[0], BINDING['+'])}"
    return (
        f" - {spelt[1:]}" if spelt[0] == "-" and not isinstance(item, Operation) else f" + {spelt}"
    )

"""Names, values and expectations as the `.net` grammar spells them."""

from netlang.builder import statements as st
from netlang.builder.sets import check_text
from netlang.ir import quoting
from netlang.ir.expectations import Expectation
from netlang.ir.network import Symbol, Value
from netlang.maths.formula import Formula, Variable
from netlang.maths.notation import Notation, Written
from netlang.write.readable import numeral
from netlang.write.statements import ranges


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
        left = _list(tuple(map(Variable, expected.neurons))) + " ="
    else:
        left = _list(expected.inputs) + " ->"
    within = "" if expected.within is None else f" within {numeral(expected.within)}"
    return f"{left} {_list(expected.formulas)}{within}"


def _list(formulas: tuple[Formula, ...]) -> str:
    names = [item.name for item in formulas if isinstance(item, Variable)]
    if len(names) == len(formulas):
        return ", ".join(map(member, ranges(names)))
    return ", ".join(map(SourceNotation().write, formulas))


class SourceNotation(Notation):
    def name(self, name: str) -> str:
        return quoting.in_source(name)

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        if function == "count":
            return Written(f"count({_list(operands)})")
        return super().call(function, operands)

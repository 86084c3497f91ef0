"""Names, values and expectations as the `.net` grammar spells them, within its limits."""

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.sets import check_text
from netlang.errors import error
from netlang.ir import quoting
from netlang.ir.expectations import Expectation
from netlang.ir.network import Symbol, Value
from netlang.maths.formula import Formula, Variable
from netlang.maths.notation import Notation, Written
from netlang.maths.numbers import Number, spell
from netlang.write.statements import ranges


def text(words: str) -> str:
    check_text(words, None)
    return quoting.quoted(words)


def name(word: str) -> str:
    return quoting.in_source(word)


def guarded_name(word: str) -> str:
    """A number's name, or one that is called. Only a node may be a bare `input` or `output`."""
    return text(word) if word.lower() in quoting.RESERVED else name(word)


def value(number: Value) -> str:
    if isinstance(number, Symbol):
        spelt = guarded_name(number.name)
        return f"-{spelt}" if number.negated else spelt
    return "?" if number is None else numeral(number)


def member(item: st.Name | st.Range) -> str:
    if isinstance(item, st.Range):
        return f"{name(item.first)}..{name(item.last)}"
    return name(item.text)


def equation(statement: st.Equation) -> str:
    left = ", ".join(map(member, statement.members))
    return f"{left} = {SourceNotation().write(statement.right.formula)}"


def definition(statement: st.Define) -> str:
    left = f"{guarded_name(statement.name.text)}({', '.join(map(member, statement.parameters))})"
    return f"{left} = {SourceNotation().write(statement.body.formula)}"


def expectation(expected: Expectation) -> str:
    within = "" if expected.within is None else f" within {numeral(expected.within)}"
    if expected.steps > 1:
        steps = expected.each_step()
        inputs = " ".join(f"[{_list(step.inputs or ())}]" for step in steps)
        outputs = " ".join(f"[{_list(step.formulas)}]" for step in steps)
        return f"{inputs} -> {outputs}{within}"
    if expected.inputs is None:
        left = _list(tuple(map(Variable, expected.neurons))) + " ="
    else:
        left = _list(expected.inputs) + " ->"
    return f"{left} {_list(expected.formulas)}{within}"


def _list(formulas: tuple[Formula, ...]) -> str:
    names = [item.name for item in formulas if isinstance(item, Variable)]
    if len(names) == len(formulas):
        return ", ".join(map(member, ranges(names)))
    return ", ".join(map(SourceNotation().write, formulas))


class SourceNotation(Notation):
    def name(self, name: str) -> str:
        return quoting.in_source(name)

    def function(self, name: str) -> str:
        return guarded_name(name)

    def number(self, number: Number) -> Written:
        return super().number(number)._replace(text=numeral(number))

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        if function == "count":
            return Written(f"count({_list(operands)})")
        return super().call(function, operands)


def readable(text: str) -> str:
    """The text of a net, unless it is too long to read."""
    _require(limits.TEXT, len(text.encode()))
    return text


def numeral(number: Number) -> str:
    spelt = spell(number)
    if len(spelt) > limits.DIGITS.most:
        sides = spelt.lstrip("-").replace(".", "").split("/")
        _require(limits.DIGITS, max(map(len, sides)))
    if "e" in spelt:
        _require(limits.EXPONENT, abs(int(spelt.partition("e")[2])))
    return spelt


def _require(limit: limits.Limit, count: int) -> None:
    if count > limit.most:
        message = (
            "this net is not written, since it could not be read back:"
            f" it is past the limit on {limit.name}, {limit.most:,} {limit.unit}"
        )
        raise error(message, hint=limit.hint)

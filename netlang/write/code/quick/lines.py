"""The arithmetic of maths/arithmetic.py, written down as lines of Python to be run later.

Fractions are slow, so an exact value is a whole number over a denominator that is known but
for `d`, the common denominator of the row.
"""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

from netlang.maths.activations import softmax
from netlang.maths.arithmetic import LONGEST
from netlang.maths.formula import COMPARISONS, Formula, Function, Operation, Variable
from netlang.maths.numbers import Number, to_float

ROW_BITS = 128  # of `d`, and of each whole number in a row
CURVES = ("exp", "log", "sqrt", "sin", "cos", "tanh", "erf")


class Unsuitable(Exception):
    """This net is left to the interpreter, as where only the row tells if a value is exact."""


class Exact(NamedTuple):
    """top / (scale · d^degree), where `top` has at most `bits` bits."""

    top: str | int
    scale: int = 1
    degree: int = 0
    bits: int = 1


class Rounded(NamedTuple):
    code: str


Value = Exact | Rounded


def constant(number: Number) -> Exact:
    top, bottom = number.as_integer_ratio()
    return _short(Exact(top, bottom, 0, top.bit_length()))


def _short(value: Exact) -> Exact:
    """The interpreter rounds a value that has too many digits."""
    if max(value.bits, value.scale.bit_length() + value.degree * ROW_BITS) > LONGEST:
        raise Unsuitable
    return value


def _ratio(top: int, bottom: int) -> int | Fraction:
    return Fraction(top, bottom) if top % bottom else top // bottom


class Lines:
    def __init__(self, width: int, has_floats: bool = False) -> None:
        """In a row that `has_floats`, a choice such as max(0.25, 0) is a float either way."""
        self._has_floats = has_floats
        self.row = [Exact(f"x{i}", 1, 1, ROW_BITS) for i in range(width)]
        self._lines: list[str] = []
        self._names: dict[str, str] = {}

    def compiled(self, results: Mapping[Any, Value]) -> Callable[..., Any]:
        """A function of `d` and the row times `d`. It gives a dict of results, or None."""
        entries = [f"k{i}: {self.real(value)}" for i, value in enumerate(results.values())]
        returned = f"return {{{', '.join(entries)}}}"
        parameters = ", ".join(["d", *(str(value.top) for value in self.row)])
        source = "\n    ".join([f"def quick({parameters}):", *self._lines, returned])
        scope = {name: getattr(math, name) for name in (*CURVES, "pow", "isfinite", "inf")}
        scope.update(ratio=_ratio, softmax=softmax)
        scope.update((f"k{i}", key) for i, key in enumerate(results))
        exec(source, scope)
        function: Callable[..., Any] = scope["quick"]
        return function

    def let(self, code: str) -> str:
        """A variable for it, so that nothing is worked out twice."""
        if code.isidentifier():
            return code
        if code not in self._names:
            self._names[code] = f"v{len(self._names)}"
            self._lines.append(f"{self._names[code]} = {code}")
        return self._names[code]

    def give_up_if(self, test: str) -> None:
        self._lines.append(f"if {test}: return None")

    def real(self, value: Value) -> str:
        """Code for the int, Fraction or float that the interpreter would have."""
        if isinstance(value, Rounded):
            return value.code
        if value.scale == 1 and value.degree == 0:
            return f"+{value.top}"  # the sign makes an int of a comparison's bool
        return f"ratio({value.top}, {self._bottom(value.scale, value.degree)})"

    def rounded(self, value: Value) -> str:
        if isinstance(value, Rounded):
            return value.code
        if isinstance(value.top, int):
            return f"({to_float(Fraction(value.top, value.scale))!r})"
        return self.let(f"{value.top} / {self._bottom(value.scale, value.degree)}")

    def add(self, *terms: Value) -> Value:
        exact = [term for term in terms if isinstance(term, Exact) and term.top != 0]
        rounded = [term for term in terms if isinstance(term, Rounded)]
        if rounded:
            nonzero = (term for term in terms if isinstance(term, Rounded) or term.top != 0)
            return Rounded(self.let(_sum(list(map(self.rounded, nonzero)), most=2)))
        if len(exact) <= 1:
            return self._named(exact[0]) if exact else constant(0)
        tops, common = self._aligned(exact)
        bits = common.bits + len(tops).bit_length()
        return _short(common._replace(top=self.let(_sum(tops, most=20)), bits=bits))

    def multiply(self, *factors: Value) -> Value:
        factors = tuple(factor for factor in factors if factor != constant(1)) or factors[:1]
        if len(factors) == 1:
            return factors[0]
        exact = [factor for factor in factors if isinstance(factor, Exact)]
        if len(exact) < len(factors):
            return Rounded(f"({' * '.join(map(self.rounded, factors))})")
        top = f"({' * '.join(str(factor.top) for factor in exact)})"
        scale, degree = math.prod(f.scale for f in exact), sum(f.degree for f in exact)
        return _short(Exact(top, scale, degree, sum(factor.bits for factor in exact)))

    def evaluate(self, formula: Formula, values: Mapping[str, Value]) -> Value:
        if isinstance(formula, Variable):
            return values[formula.name]
        if isinstance(formula, Number):
            return constant(formula)
        if not isinstance(formula, Operation):
            raise Unsuitable
        operands = [self._named(self.evaluate(operand, values)) for operand in formula.operands]
        if isinstance(formula.operator, Function):
            function = formula.operator
            arguments = dict(zip(function.parameters, operands, strict=True))
            return self.evaluate(function.body, arguments)
        return self._named(self._operation(formula.operator, operands))

    def _operation(self, operator: str, operands: list[Value]) -> Value:
        match operator, operands:
            case "+", _:
                return self.add(*operands)
            case "*", _:
                return self.multiply(*operands)
            case "-", [Rounded(code)]:
                return Rounded(f"-{code}")
            case "-", [operand]:
                return self.multiply(constant(-1), operand)
            case "/", [top, Rounded(bottom)]:
                return Rounded(f"{self.rounded(top)} / {bottom}")
            case "/", [top, Exact(int(number), scale)] if number != 0:
                return self.multiply(top, constant(Fraction(scale, number)))
            case "^", [Exact() as base, Exact(int(times), 1)] if 1 <= times <= 16:
                return self.multiply(*(base for _ in range(times)))
            case "^", [Rounded(code), exponent]:
                return Rounded(f"pow({code}, {self.rounded(exponent)})")
            case "if", [test, then, otherwise]:
                sign = test.code if isinstance(test, Rounded) else test.top
                return self._one_of(f"{{}} if {sign} > 0 else {{}}", [then, otherwise])
            case (("abs" | "min" | "max"), _) if operator == "abs" or len(operands) > 1:
                return self._one_of(f"{operator}({', '.join('{}' for _ in operands)})", operands)
            case _, [operand] if operator in CURVES:
                return Rounded(f"{operator}({self.rounded(operand)})")
            case _, [Exact() as left, Exact() as right] if operator in COMPARISONS:
                return Exact(f" {operator} ".join(self._aligned([left, right])[0]))
            case _, [left, right] if operator in COMPARISONS:
                return Exact(f"{self.real(left)} {operator} {self.real(right)}")
        raise Unsuitable

    def _one_of(self, template: str, choices: list[Value]) -> Value:
        exact = [choice for choice in choices if isinstance(choice, Exact)]
        if not exact or (self._has_floats and len(exact) < len(choices)):
            return Rounded(template.format(*map(self.rounded, choices)))
        if len(exact) < len(choices):
            raise Unsuitable
        tops, common = self._aligned(exact)
        return _short(common._replace(top=template.format(*tops)))

    def _aligned(self, values: list[Exact]) -> tuple[list[str], Exact]:
        """The tops over one denominator, and a zero over it that has room for each of them."""
        scale = math.lcm(*(value.scale for value in values))
        degree = max(value.degree for value in values)
        _short(Exact(0, scale, degree))
        tops, bits = [], 0
        for value in values:
            times, more = scale // value.scale, degree - value.degree
            bits = max(bits, value.bits + times.bit_length() + more * ROW_BITS)
            factors = [value.top, *([] if times == 1 else [times])]
            if more and value.top != 0:
                factors.append(self._bottom(1, more))
            tops.append(" * ".join(map(str, factors)))
        return tops, Exact(0, scale, degree, bits)

    def _bottom(self, scale: int, degree: int) -> str:
        if degree == 0:
            return str(scale)
        power = "d" if degree == 1 else self.let(f"d ** {degree}")
        return power if scale == 1 else self.let(f"{scale} * {power}")

    def _named(self, value: Value) -> Value:
        if isinstance(value, Rounded):
            return Rounded(self.let(value.code))
        return value if isinstance(value.top, int) else value._replace(top=self.let(value.top))


def _sum(terms: list[str], most: int) -> str:
    """`sum` rounds three floats in its own way, and the compiler minds a long row of signs."""
    return " + ".join(terms) if len(terms) <= most else f"sum(({', '.join(terms)}))"

"""Formulas for a reader, in Unicode or in TeX, and the leaves that only a document holds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from netlang.document import markup
from netlang.document.numbers import tex_number, typeset
from netlang.ir.words import LOWERED, RAISED
from netlang.maths.formula import (
    Expression,
    Formula,
    Function,
    Operation,
    Variable,
    parts,
    total,
    weighted,
)
from netlang.maths.notation import Binding, Notation, Written
from netlang.maths.numbers import Number, simplest, spell

# These three stay as they are in a name, so only an index is lowered to them.
_LOWERED = LOWERED | str.maketrans("ruv", "ᵣᵤᵥ")


@dataclass(frozen=True)
class Name(Expression):
    """A name that stays as it was typed, except in TeX. A `Variable` x1 is always set as x₁."""

    text: str


@dataclass(frozen=True)
class Typed(Expression):
    """An author's own mathematics. It reaches TeX as it is, so it must be known to be safe."""

    tex: str


@dataclass(frozen=True)
class Matrix(Expression):
    rows: tuple[tuple[Formula, ...], ...]


@dataclass(frozen=True)
class Scripted(Expression):
    """Such as w₂₁⁽¹⁾. A script is an index such as "21" or "(1)", or a symbol, as in δ_h₁."""

    base: Formula
    low: str | Expression = ""
    high: str = ""


@dataclass(frozen=True)
class Partial(Expression):
    """∂of/∂by."""

    of: Formula
    by: Formula


@dataclass(frozen=True)
class Summation(Expression):
    """Σ over all that there is."""

    term: Formula


@dataclass(frozen=True)
class Entry(Expression):
    """Such as P[1, 2], or A[the, cat]."""

    array: Formula
    place: tuple[str, ...]


DOTS = Name("…")
ONE_HALF = Name("½")
_IN_TEX: dict[Expression, str] = {DOTS: r"\ldots", ONE_HALF: r"\tfrac{1}{2}"}


def transposed(matrix: Formula) -> Expression:
    return Scripted(matrix, high="T")


def linear_sum(
    terms: Iterable[tuple[Number, Expression | None]],
    shown: Callable[[Fraction], Number] = simplest,
) -> Formula:
    """Such as 2x₁ − x₂ + 0.5. Each term is a factor and what it multiplies, if anything."""
    kept: list[Formula] = []
    for factor, unknown in terms:
        if factor == 0:
            continue
        number = shown(Fraction(factor))
        kept.append(number if unknown is None else weighted(number, unknown))
    return total(kept)


def holds_matrix(formula: Formula) -> bool:
    return any(isinstance(part, Matrix) for part in parts(formula))


class Unicode(Notation):
    signs = {"-": "−", "*": "·", "<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}  # noqa: RUF012

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        if operator == ",":  # a point, such as (0, 1)
            return Written(self.listed(operands))
        if operator == "⌊":
            return Written(self.floor(self.write(operands[0])))
        if operator == "[":  # a shape
            return Written(f"[{', '.join(map(self.write, operands))}]")
        if operator == "⊙":
            factors = (self.operand(factor, Binding.POWER) for factor in operands)
            sign = f"{self.may_break(Binding.PRODUCT)} {self.sign('⊙')} "
            return Written(sign.join(factors), Binding.PRODUCT)
        return super().operation(operator, operands)

    def times(self, left: Formula, right: Formula) -> str:
        """2x and w₁x need no sign, but a·u, 1/2·x, 1e3·x and 2·speed do."""
        if left is ONE_HALF:
            return "" if isinstance(right, Expression) else self.sign("*")
        if isinstance(left, Expression):
            is_simple = self.is_letter(left) and self.runs_on(left)
        else:
            is_simple = not any(mark in spell(left) for mark in "/e")
        return "" if is_simple and self.is_letter(right) else self.sign("*")

    def product(self, factors: tuple[Formula, ...]) -> Written:
        """(1 / q)·z, since 1 / q·z could mean two things."""
        text, binding = super().product(factors)
        is_quotient = isinstance(factors[0], Operation) and factors[0].operator == "/"
        if is_quotient and (first := self.written(factors[0])).binding == Binding.PRODUCT:
            text = self.brackets(first.text) + text.removeprefix(first.text)
        return Written(text, binding)

    def floor(self, text: str) -> str:
        return f"⌊{text}⌋"

    def runs_on(self, letter: Formula) -> bool:
        """Whether another may follow it directly, and the two not read as one name."""
        return self.write(letter)[-1] in markup.LOW[:10] + "⁾ᵀ"

    def power(self, base: Formula, exponent: Formula) -> Written:
        if not isinstance(exponent, int) or exponent < 0:
            return super().power(base, exponent)
        return Written(self.base(base) + str(exponent).translate(RAISED), Binding.POWER)

    def base(self, formula: Formula) -> str:
        """What is raised to a power, which must not run into a superscript or an exponent."""
        text = self.operand(formula, Binding.ATOM)
        is_raised = isinstance(formula, Scripted) and formula.high
        is_scientific = re.fullmatch(r"[0-9.]+e−?[0-9]+", text)
        return self.brackets(text) if is_raised or is_scientific else text

    def is_letter(self, formula: Formula) -> bool:
        if isinstance(formula, Scripted):
            is_index = isinstance(formula.low, str) and "_" not in _lowered(formula.low)
            return is_index and self.is_letter(formula.base)
        return isinstance(formula, Variable) and markup.subscripted(formula.name) is not None

    def number(self, number: Number) -> Written:
        text, binding = super().number(number)
        return Written(typeset(text), binding)

    def name(self, name: str) -> str:
        letter, index = markup.subscripted(name) or (name, "")
        return letter + index.translate(_LOWERED)

    def function(self, name: str) -> str:
        return name

    def symbol(self, symbol: Expression) -> Written:
        match symbol:
            case Name(text):
                return Written(text)
            case Typed(tex):
                return Written(f"${tex}$")
            case Matrix(rows):
                return Written(f"[{'; '.join(', '.join(map(self.write, row)) for row in rows)}]")
            case Scripted(base, low, high):
                return Written(self.scripted(base, low, high))
            case Partial(of, by):
                above, below = self.operand(of, Binding.ATOM), self.operand(by, Binding.ATOM)
                return Written(f"∂{above}/∂{below}", Binding.POWER)
            case Entry(array, place):
                words = (
                    x if x.replace("..", "").isdecimal() else self.write(Name(x)) for x in place
                )
                return Written(f"{self.operand(array, Binding.ATOM)}[{', '.join(words)}]")
            case Summation(term):
                return Written(f"Σ {self.operand(term, Binding.PRODUCT)}", Binding.PRODUCT)
        return super().symbol(symbol)

    def scripted(self, base: Formula, low: str | Expression, high: str) -> str:
        below = _lowered(low) if isinstance(low, str) else f"_{self.write(low)}"
        above = high.translate(RAISED)
        if any(letter not in markup.HIGH + "," for letter in above):
            above = f"^{high}"
        return self.operand(base, Binding.ATOM) + below + above


def _lowered(index: str) -> str:
    """Unicode has only some letters as subscripts."""
    lowered = index.translate(_LOWERED)
    return lowered if all(letter in markup.LOW + "," for letter in lowered) else f"_{index}"


class Tex(Unicode):
    """For TeX's maths mode."""

    def sign(self, operator: str) -> str:
        sign = super().sign(operator)
        if sign.isalpha():
            return f"\\mathbin{{{self.function(sign)}}}"
        command = markup.MATHS.get(sign, sign)
        return f"{command} " if operator == "*" else command  # a letter may follow

    def times(self, left: Formula, right: Formula) -> str:
        sign = super().times(left, right)
        is_command = isinstance(left, Expression) and self.write(left)[-1].isalpha()
        return " " if not sign and is_command and "\\" in self.write(left) else sign  # \eta x

    def runs_on(self, letter: Formula) -> bool:
        return True

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        if function == "sqrt" and not holds_matrix(operands[0]):
            return Written(self.root(self.write(operands[0])))
        return super().call(function, operands)

    def root(self, text: str) -> str:
        return f"\\sqrt{{{text}}}"

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        if holds_matrix(top):
            return super().quotient(top, bottom)
        return Written(f"\\frac{{{self.write(top)}}}{{{self.write(bottom)}}}", Binding.POWER)

    def power(self, base: Formula, exponent: Formula) -> Written:
        return Written(f"{self.base(base)}^{{{self.write(exponent)}}}", Binding.POWER)

    def number(self, number: Number) -> Written:
        text, binding = super().number(number)
        return Written(tex_number(text), Binding.PRODUCT if "e" in text else binding)

    def floor(self, text: str) -> str:
        return f"\\left\\lfloor {text}\\right\\rfloor"

    def words(self, text: str) -> str:
        return markup.mbox(text)

    def name(self, name: str) -> str:
        return markup.tex_name(name, self.words)

    def index(self, index: str) -> str:
        return markup.tex_index(index, self.words)

    def function(self, name: str) -> str:
        if name.endswith("′"):
            return self.function(name[:-1]) + "'"
        if markup.subscripted(name):
            return self.name(name)
        return f"\\mathrm{{{markup.tex(name)}}}"

    def scripted(self, base: Formula, low: str | Expression, high: str) -> str:
        text = self.operand(base, Binding.ATOM)
        if "^" in text or (low and "_" in text):  # TeX refuses two scripts of one kind
            text = f"{{{text}}}"
        if low:
            text += f"_{{{self.index(low) if isinstance(low, str) else self.write(low)}}}"
        if high == "T":
            return text + r"^{\top}"
        return f"{text}^{{{self.index(high)}}}" if high else text

    def symbol(self, symbol: Expression) -> Written:
        match symbol:
            case Name(text):
                return Written(_IN_TEX.get(symbol) or self.name(text))
            case Typed(tex):
                return Written(tex)
            case Matrix(rows):
                inside = r" \\ ".join(" & ".join(map(self.write, row)) for row in rows)
                return Written(f"\\begin{{bmatrix}} {inside} \\end{{bmatrix}}")
            case Partial(of, by):
                above, below = self.operand(of, Binding.ATOM), self.operand(by, Binding.ATOM)
                return Written(f"\\frac{{\\partial {above}}}{{\\partial {below}}}", Binding.POWER)
            case Summation(term):
                return Written(f"\\sum {self.operand(term, Binding.PRODUCT)}", Binding.PRODUCT)
        return super().symbol(symbol)

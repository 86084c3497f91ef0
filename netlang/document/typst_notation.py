"""Formulas for Typst's maths mode."""

import re
import unicodedata

from netlang.document import markup
from netlang.document.notation import (
    DOTS,
    ONE_HALF,
    Matrix,
    Name,
    Partial,
    Summation,
    Unicode,
)
from netlang.document.stacking import gaps
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Binding, Written
from netlang.maths.numbers import Number

_SYMBOLS: dict[Expression, str] = {DOTS: "dots", ONE_HALF: "frac(1, 2)"}
_ACCENTS = markup.ACCENTS | {"\u0304": "macron"}


def string(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def typst_number(text: str) -> str:
    """A bare / would stack the fraction, and take only the nearest digits with it."""
    return re.sub(r"e([-−]?[0-9]+)", r" times 10^(\1)", text).replace("/", r"\/")


class TypstMaths(Unicode):
    def sign(self, operator: str) -> str:
        if operator == "*":
            return " dot "
        if operator == "not":
            return 'op("not")'
        sign = super().sign(operator)
        return string(sign) if sign.isalpha() else sign

    def times(self, left: Formula, right: Formula) -> str:
        """Letters with no space between them would be one name."""
        return super().times(left, right) or " "

    def runs_on(self, letter: Formula) -> bool:
        return True

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        return Written(f"frac({self.write(top)}, {self.write(bottom)})", Binding.POWER)

    def power(self, base: Formula, exponent: Formula) -> Written:
        return Written(self.base(base) + _script("^", self.write(exponent)), Binding.POWER)

    def number(self, number: Number) -> Written:
        text, binding = super().number(number)
        return Written(typst_number(text), Binding.PRODUCT if "e" in text else binding)

    def name(self, name: str) -> str:
        apart = unicodedata.normalize("NFD", name)
        letter, mark = apart[:1], apart[1:]
        if markup.subscripted(letter) and mark in _ACCENTS:
            return f"{_ACCENTS[mark]}({letter})"
        parts = markup.subscripted(name)
        if parts is None:
            return string(name)
        letter, index = parts
        return self.name(letter) + _script("_", index) if index else letter

    def function(self, name: str) -> str:
        """The space keeps the bracket that follows out of a subscript."""
        stem = name.removesuffix("′")
        text, prime = self.name(stem), "'" if name != stem else ""
        if markup.subscripted(stem) and "_" in text:
            return text.replace("_", f"{prime}_") + " "
        return text + prime

    def scripted(self, base: Formula, low: str | Expression, high: str) -> str:
        text = self.operand(base, Binding.ATOM)
        if "^" in text or (low and "_" in text):  # a second script would go on the first
            text = f"scripts({text})"
        below = self.index(low) if isinstance(low, str) else self.write(low)
        above = "top" if high == "T" else self.index(high)
        return text + _script("_", below) + _script("^", above)

    def index(self, index: str) -> str:
        """A script such as `21`, `ij`, `(1)` or `out`."""
        if re.fullmatch(r"[A-Za-z0-9,+-]*|\([A-Za-z0-9,+-]*\)", index):
            spaced = re.sub(r"(?<=[A-Za-z])(?=\w)", " ", index)
            return string(index) if re.search("[A-Za-z]{3}", index) else spaced
        return self.name(index)

    def symbol(self, symbol: Expression) -> Written:
        match symbol:
            case Name(text):
                return Written(_SYMBOLS.get(symbol) or self.name(text))
            case Matrix(rows):
                columns = map(self.column, zip(*rows, strict=True))
                inside = "; ".join(", ".join(row) for row in zip(*columns, strict=True))
                return Written(f"mat({inside})")
            case Partial(of, by):
                above, below = self.operand(of, Binding.ATOM), self.operand(by, Binding.ATOM)
                return Written(f"frac(∂ {above}, ∂ {below})", Binding.POWER)
            case Summation(term, index):
                sign = "sum" + _script("_", self.index(index))
                return Written(f"{sign} {self.operand(term, Binding.PRODUCT)}", Binding.PRODUCT)
        return super().symbol(symbol)

    def column(self, entries: tuple[Formula, ...]) -> list[str]:
        """Padded, so that the decimal points line up."""
        cells = list(map(self.write, entries))
        pairs = zip(cells, gaps(cells), strict=True)
        return [f"{cell} std.hide({gap})" if gap else cell for cell, gap in pairs]


def _script(mark: str, script: str) -> str:
    if not script:
        return ""
    return mark + (script if re.fullmatch(r"[0-9]+|\w", script) else f"({script})")

"""A document as Typst, which compiles alone or goes into someone's own by `#include`.

Typst can measure what it sets, so functions at the top of the file fit it to any page.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from netlang.document import markup, tree
from netlang.document.notation import (
    DOTS,
    ONE_HALF,
    Matrix,
    Name,
    Partial,
    Summation,
    Unicode,
    holds_matrix,
)
from netlang.document.printer import Typesetter
from netlang.document.stacking import gaps
from netlang.document.tree import TableLayout
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Binding, Written
from netlang.maths.numbers import Number

# Formulas for Typst's maths mode.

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
        if holds_matrix(top):
            above, below = self.operand(top, Binding.PRODUCT), self.operand(bottom, Binding.POWER)
            return Written(f"{above} \\/ {below}", Binding.PRODUCT)
        return Written(f"frac({self.write(top)}, {self.write(bottom)})", Binding.POWER)

    def power(self, base: Formula, exponent: Formula) -> Written:
        return Written(self.base(base) + _script("^", self.write(exponent)), Binding.POWER)

    def number(self, number: Number) -> Written:
        text, binding = super().number(number)
        return Written(typst_number(text), Binding.PRODUCT if "e" in text else binding)

    def floor(self, text: str) -> str:
        return f"floor({text})"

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
        if name == "sqrt":
            return name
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
            case Summation(term):
                return Written(f"sum {self.operand(term, Binding.PRODUCT)}", Binding.PRODUCT)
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


# The printer.

TABLE = """\
// A wide table gets smaller type. A far wider one is cut into parts, and each part
// repeats the columns before the rule.
#let fitted-table(align: (), rule: 0, ..cells) = layout(page => {
  let rows = cells.pos().chunks(align.len())
  let widths = range(align.len()).map(i => {
    let column = rows.map(row => row.at(i)).dedup()
    calc.max(..column.map(cell => measure(cell).width)) / 1em.to-absolute() + 1.11
  })
  let room = page.width / 1em.to-absolute()
  let width(columns) = columns.map(i => widths.at(i)).sum(default: 0)
  let may-cut = rule > 0 and width(range(rule)) < room
  let parts = (range(rule),)
  for i in range(rule, align.len()) {
    let is-full = parts.last().len() > rule and width(parts.last() + (i,)) > 1.4 * room
    if may-cut and is-full { parts.push(range(rule)) }
    parts.last().push(i)
  }
  for columns in parts {
    let pick(row) = columns.map(i => row.at(i))
    set text(size: calc.min(1, room / width(columns)) * 1em)
    // A short table stays on one page.
    block(breakable: rows.len() > 17, table(
      columns: pick(widths).map(ems => ems * 1em), align: pick(align),
      stroke: none, inset: (x: 0.55em, y: 0.35em),
      ..if rule > 0 { (table.vline(x: rule, stroke: 0.5pt),) },
      table.header(..pick(rows.first()), table.hline(stroke: 0.5pt)),
      ..rows.slice(1).map(pick).flatten(),
    ))
  }
})
"""
EQUATIONS = """\
// Each chain is a left side and its steps. A line breaks inside a step only if it must.
#let equations(..chains) = layout(page => {
  let shown(side) = if side.func() == math.equation { $display(side)$ } else { side }
  let width(side) = measure(shown(side)).width
  let lefts = chains.pos().map(chain => width(chain.first()))
  let indent = calc.max(0pt, ..lefts.filter(left => left < page.width / 4))
  let room = page.width - indent - 5em.to-absolute()  // less a sign and a function's name
  let is-short(step) = indent + width(step) < 0.98 * page.width
  let fitted(part) = context {
    let size = width(part)
    if size > room { text(size: room / size * 1em, shown(part)) } else { shown(part) }
  }
  set math.mat(delim: "[", align: right, column-gap: 0.9em)
  show math.mat: matrix => fitted($matrix$)
  show math.frac: fraction => fitted($fraction$)
  show math.equation: set text(top-edge: "bounds", bottom-edge: "bounds")
  set par(hanging-indent: indent + 0.3em, leading: 0.6em, spacing: 0.8em, justify: false)
  for (left, ..steps) in chains.pos() {
    let pieces = steps.map(step => if is-short(step) { box(shown(step)) } else { shown(step) })
    par(h(calc.max(0pt, indent - width(left))) + shown(left) + h(0.3em) + pieces.join([ ]))
  }
})
"""

# Signs of markup; what Typst would turn into a dash, dots or a curly quote; and a list's start.
_SPECIAL = re.compile(
    r"""[\\#$@*_`<>\[\]~/"]|(?<![^\W_])['-]|['-](?![^\W_])|\.(?=\.)|^\s*[+=]|^\s*\d+\.(?!\d)"""
)


class Typst(Typesetter):
    notation = TypstMaths()
    is_padded = False
    remark_heading = "note"
    row_end = "],\n"

    def pieces(self, document: tree.Document) -> Iterator[bytes]:
        functions = ""
        if any(isinstance(block, tree.Table | tree.LongTable) for block in document):
            functions += TABLE
        if any(isinstance(block, tree.EquationBlock) for block in document):
            functions += EQUATIONS
        if functions:
            yield f"{functions}\n".encode()
        yield from super().pieces(document)

    def words(self, text: str) -> str:
        lines = re.split("[\n\u2028\u2029]", text)
        return " \\\n".join(_SPECIAL.sub(lambda x: f"{x[0][:-1]}\\{x[0][-1]}", s) for s in lines)

    def number(self, value: Number | float) -> str:
        return f"${typst_number(super().number(value))}$"

    def paragraph(self, text: str, style: str) -> str:
        if style == "strong":  # a heading, which stays with what follows
            return f"#block(sticky: true, above: 1.8em, strong[{text}])\n"
        return f"#emph[{text}]\n" if style == "emphasis" else f"{text}\n"

    def equations(self, lines: Sequence[tree.EquationLine]) -> str:
        return "#equations(\n" + "".join(f"  ({self.equation(x)}),\n" for x in lines) + ")\n"

    def equation(self, line: tree.EquationLine) -> str:
        sign, write = self.notation.sign, self.notation.write
        sides = [f"${write(line.left)}$"]
        sides += [f"${sign(relation)} {write(side)}$" for relation, side in line.steps]
        if line.remark:
            sides.append(f"[#h(1em) ({self.words(line.remark)})]")
        return ", ".join(sides)

    def code(self, text: str, language: str) -> str:
        return f"#raw(block: true, {string(text)})\n"

    def image(self, image: tree.Image) -> str:
        return f"#image({string(image.path)}, alt: {string(image.description)})\n"

    def head(self, shape: TableLayout, headings: Sequence[str]) -> str:
        sides = ("left," if i in shape.words else "right," for i in range(len(headings)))
        settings = f"  align: ({' '.join(sides)}), rule: {shape.rule},\n"
        return f"#fitted-table(\n{settings}{self.row(shape, headings)}"

    def before(self, shape: TableLayout, column: int) -> str:
        return "], [" if column > 0 else "  ["

    def foot(self, shape: TableLayout) -> str:
        return ")\n"

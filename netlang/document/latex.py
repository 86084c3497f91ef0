"""A document as LaTeX, to go inside someone's own."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from netlang.document import markup, tree
from netlang.document.breaking import Breakable, broken, unbroken, unmarked, wrapped_words
from netlang.document.notation import Matrix, Tex, Unicode, holds_matrix
from netlang.document.numbers import tex_number
from netlang.document.printer import Typesetter
from netlang.document.stacking import gaps
from netlang.document.tree import EquationLine, TableLayout
from netlang.errors import screen_width
from netlang.maths.formula import Expression, Formula
from netlang.maths.notation import Binding, Written
from netlang.maths.numbers import Number

# How wide a piece of TeX's maths will be, in ems. It errs on the wide side.

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+|\\.| [-+] |.", re.DOTALL)
_WIDTHS = {  # of Computer Modern, with the space that TeX puts around a sign
    **dict.fromkeys("0123456789", 0.5),
    **dict.fromkeys("fijlrt()[]'", 0.42),
    **dict.fromkeys("mwMW", 1.1),
    **dict.fromkeys((r"\leftarrow", r"\gets", r"\to"), 1.6),
    **dict.fromkeys((" + ", " - ", "+", r"\times", r"\odot", r"\ldots", r"\cdots"), 1.25),
    **dict.fromkeys(("=", "<", ">", r"\approx", r"\le", r"\ge", r"\ne", r"\ddots"), 1.35),
    **dict.fromkeys((r"\mathrm", r"\mathbf", r"\mbox", r"\ensuremath", r"\hat", r"\phantom"), 0),
    **{
        ".": 0.28,
        ",": 0.45,
        "-": 0.78,
        r"\cdot": 0.73,
        r"\sum": 1.7,
        r"\quad": 1,
        r"\qquad": 2,
        " ": 0.0,
    },
}
SCRIPT = 0.8  # the size of an index, against the line's
WORD_SPACE = 0.34
COLUMN_GAP = 1.0
POINTS = 10  # to the em


def tokens(tex: str) -> list[str]:
    return _TOKEN.findall(tex)


def width(tex: str) -> float:
    return _run(iter(tokens(tex)))


def _run(rest: Iterator[str], space: float = 0) -> float:
    """Up to the end of the group or the array that has begun, or else of the text."""
    rows = [[0.0]]
    for token in rest:
        if token == "}" or token.startswith(r"\end"):
            break
        if token == r"\\":
            rows.append([0.0])
        elif token == "&":
            rows[-1].append(COLUMN_GAP)
        else:
            rows[-1][-1] += space if token == " " else _piece(token, rest)
    return float(sum(map(max, zip(*rows, strict=True))))


def _piece(token: str, rest: Iterator[str]) -> float:
    match token:
        case "{":
            return _run(rest)
        case "_" | "^":
            return SCRIPT * _piece(next(rest), rest)
        case r"\frac":
            return max(_piece(next(rest), rest), _piece(next(rest), rest)) + 0.25
        case r"\left" | r"\right" | r"\Bigl" | r"\Bigr":
            return 1.0 if next(rest) in "()" else 0.8
        case r"\mbox" | r"\text":
            next(rest)
            return _run(rest, WORD_SPACE)
        case r"\hspace":
            return int("".join(takewhile(lambda each: each != "}", rest)).strip("{pt")) / POINTS
        case r"\begin{array}":
            next(rest)
            margins = 0 if next(rest) == "@" else COLUMN_GAP
            _run(rest)  # how its columns are aligned
            return margins + _run(rest)
    if token in _WIDTHS:
        return _WIDTHS[token]
    if token.startswith("\\") or token.isupper():
        return 0.85
    return 0.57 * screen_width(token)


# Equations as the lines of an `align*`, broken so that they fit the page.

PAGE = 32.5  # ems across an article at 11 pt, which has the fewest
WIDEST_LEFT = 9.0  # a longer left side would crowd every other line, so it gets a line of its own
MOST_UNBROKEN_ROWS = 5  # of equations, so that they fit a slide even with fractions in them
BREAKABLE = "\\begingroup\\allowdisplaybreaks\n"
# Where Beamer breaks a frame, it otherwise overlooks the lower half of the last matrix or table.
FOR_FRAMES = "\\ifdefined\\frametitle\\global\\splitmaxdepth=0pt\\fi\n"
INDENT = r"\qquad "
WIDEST_PIECE = PAGE - WIDEST_LEFT - 3  # of what cannot be broken; a sign and an indent come first


class PageTex(Breakable, Tex):
    """Makes nothing unbreakable that is wider than a line."""

    margin = "@{}"  # at each side of a matrix

    def quotient(self, top: Formula, bottom: Formula) -> Written:
        fraction = unbroken(super().quotient(top, bottom))
        if width(fraction.text) <= WIDEST_PIECE and not holds_matrix(top):
            return fraction
        return Unicode.quotient(self, top, bottom)

    def root(self, text: str) -> str:
        if width(unmarked(text)) > WIDEST_PIECE - 2:
            return self.function("sqrt") + self.brackets(text)
        return super().root(unmarked(text))

    def times(self, left: Formula, right: Formula) -> str:
        if isinstance(left, Matrix) and isinstance(right, Matrix):
            return " "
        return super().times(left, right)

    def brackets(self, text: str) -> str:
        if r"\begin{array}" not in text and r"\frac" not in text:
            return super().brackets(text)
        if width(unmarked(text)) <= WIDEST_PIECE - 2:
            return rf"\left({unmarked(text)}\right)"
        return rf"\Bigl{super().brackets(text)[:-1]}\Bigr)"

    def symbol(self, symbol: Expression) -> Written:
        if not isinstance(symbol, Matrix):
            return super().symbol(symbol)
        # One that is too wide goes on in the next line, with its brackets left open between.
        parts: list[list[list[str]]] = [[]]
        for column in zip(*symbol.rows, strict=True):
            cells = [unmarked(self.write(cell)) for cell in column]
            for i, gap in enumerate(gaps(cells)):
                if gap:
                    cells[i] += self.blank(gap)
            if parts[-1] and width(self._array([*parts[-1], cells])) > WIDEST_PIECE:
                parts.append([])
            parts[-1].append(cells)
        between = rf"\right.{self.may_break(Binding.ATOM)}\left."
        return Written(r"\left[" + between.join(map(self._array, parts)) + r"\right]")

    def blank(self, digits: str) -> str:
        """The room that they would take."""
        return rf"\phantom{{{digits}}}"

    def _array(self, columns: list[list[str]]) -> str:
        """Not `bmatrix`, which centres its numbers and stops at ten columns."""
        body = r" \\ ".join(" & ".join(row) for row in zip(*columns, strict=True))
        aligned = self.margin + "r" * len(columns) + self.margin
        return rf"\begin{{array}}{{{aligned}}} {body} \end{{array}}"

    def remark(self, equation: EquationLine) -> str:
        return equation.remark


def height(row: str) -> int:
    """The rows of its tallest matrix, or else 1."""
    arrays = re.findall(r"\\begin\{array\}.*?\\end\{array\}", row)
    return 1 + max((array.count("\\\\") for array in arrays), default=0)


def gap_between(chains: list[list[str]]) -> str:
    """What follows each row's end, so that fractions and matrices do not touch."""
    is_tall = any(r"\frac" in row or r"\begin{array}" in row for chain in chains for row in chain)
    return "[1ex]" if is_tall else ""


def fitted(equations: Sequence[EquationLine], tex: PageTex) -> Iterator[list[str]]:
    """The lines of each, with one `&` apiece."""
    lefts = [tex.write(equation.left) for equation in equations]
    sizes = [width(unmarked(left)) for left in lefts]
    room = PAGE - max((size for size in sizes if size <= WIDEST_LEFT), default=0)
    for left, size, equation in zip(lefts, sizes, equations, strict=True):
        lines = _lines([f"{tex.sign(sign)} {tex.write(x)}" for sign, x in equation.steps], room)
        if remark := tex.remark(equation):
            _add_remark(lines, f"({remark})", room, tex)
        if size > WIDEST_LEFT:
            yield [f"&{line}" for line in _lines([left], room) + lines]
        else:
            yield [f"{unmarked(left)} &{lines[0]}", *(f"&{line}" for line in lines[1:])]


def _lines(steps: list[str], room: float) -> list[str]:
    """The {} keeps a leading + or − spaced as one between two terms."""
    lines = broken([[step] for step in steps], width, room, indent=2.5)
    return [f"{INDENT}{{}}{tex}" if goes_on else tex.lstrip() for (tex,), goes_on in lines]


def _add_remark(lines: list[str], remark: str, room: float, tex: PageTex) -> None:
    beside = rf" \quad {tex.words(remark)}"
    if width(lines[-1] + beside) <= room:
        lines[-1] += beside
        return
    for line in wrapped_words(remark, lambda words: width(tex.words(words)), room - 2):
        lines.append(INDENT + tex.words(line))


# The printer.

MOST_UNBROKEN_LINES = 36  # more may not fit a page, and what runs past its foot is lost


class Latex(Typesetter):
    notation = Tex()
    remark_heading = "note"
    row_end = " \\\\\n"

    def words(self, text: str) -> str:
        return markup.tex(text)

    def number(self, value: Number | float) -> str:
        return f"${tex_number(super().number(value))}$"

    def paragraph(self, text: str, style: str) -> str:
        if style == "strong":  # a heading, which stays with what follows
            return f"\\medskip\\noindent\\textbf{{{text}}}\\nopagebreak\n"
        return f"\\emph{{{text}}}\n" if style == "emphasis" else f"{text}\n"

    def pieces(self, document: tree.Document) -> Iterator[bytes]:
        is_prepared = False
        for piece in super().pieces(document):
            if piece.startswith(BREAKABLE.encode()) and not is_prepared:
                yield FOR_FRAMES.encode()
                is_prepared = True
            yield piece

    def bullets(self, items: list[str]) -> str:
        return _environment("itemize", "\n".join(f"  \\item {item}" for item in items))

    def equations(self, lines: Sequence[tree.EquationLine]) -> str:
        rows = list(fitted(lines, PageTex(marks=True)))
        gap = gap_between(rows)
        chains = []
        for chain in rows:
            keep = "*" if sum(map(height, chain)) <= MOST_UNBROKEN_ROWS else ""
            chains.append("  " + f" \\\\{keep}{gap}\n  ".join(chain))
        text = _environment("align*", f" \\\\{gap}\n".join(chains))
        if sum(map(height, text.splitlines()[1:-1])) > MOST_UNBROKEN_ROWS:
            return f"{BREAKABLE}{text}\\endgroup\n"
        return text

    def between(self, above: tree.Block, below: tree.Block) -> str:
        """Equations belong to the paragraph that leads to them, and stay on its page."""
        if isinstance(above, tree.Paragraph) and isinstance(below, tree.Paragraph):
            return "\n\\noindent\n" if above.style == "strong" and below.style != "strong" else "\n"
        return (
            ""
            if isinstance(above, tree.Paragraph) and isinstance(below, tree.EquationBlock)
            else "\n"
        )

    def code(self, text: str, language: str) -> str:
        """Not `verbatim`, which the text itself could end."""
        lines = (self.words(line).replace(" ", "~") for line in text.split("\n"))
        return _environment("flushleft", self.row_end.join(f"\\texttt{{~{x}}}" for x in lines))

    def image(self, image: tree.Image) -> str:
        return f"\\includegraphics{{{image.path}}}\n"

    def head(self, shape: TableLayout, headings: Sequence[str]) -> str:
        columns = ["l" if i in shape.words else "r" for i in range(len(shape.widths))]
        if shape.rule:
            columns.insert(shape.rule, "|")
        head = f"{{{''.join(columns)}}}\n{self.row(shape, headings)}  \\hline\n"
        if shape.length > MOST_UNBROKEN_LINES:
            return f"% needs \\usepackage{{longtable}}\n\\begin{{longtable}}[l]{head}  \\endhead\n"
        return f"\\begin{{tabular}}{head}"

    def before(self, shape: TableLayout, column: int) -> str:
        return " & " if column > 0 else "  "

    def foot(self, shape: TableLayout) -> str:
        return "\\end{longtable}\n" if shape.length > MOST_UNBROKEN_LINES else "\\end{tabular}\n"


def _environment(name: str, body: str) -> str:
    return f"\\begin{{{name}}}\n{body}\n\\end{{{name}}}\n"

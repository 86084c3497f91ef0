"""What a file says, before anything is checked. Every reader makes these."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from netlang.errors import Diagnostic, NetlangError, Span
from netlang.ir.network import Reals, Value
from netlang.ir.words import SUBSCRIPTS
from netlang.maths.formula import Expression, Formula, Tensor, parts
from netlang.maths.numbers import Number

_RAISED = str.maketrans({low: plain for plain, low in SUBSCRIPTS.items()})


def plain_name(text: str) -> str:
    """`x₁` and `x1` are one name."""
    return text if text.isascii() else text.translate(_RAISED)


class Name(NamedTuple):
    """A node or a layer."""

    text: str
    span: Span | None = None


class Range(NamedTuple):
    first: str
    last: str
    span: Span | None = None


Set = tuple[Name | Range, ...]


def names(texts: Iterable[str], span: Span | None = None) -> Set:
    return tuple(Name(text, span) for text in texts)


class Matrix(NamedTuple):
    rows: tuple[tuple[Value, ...], ...]
    transposed: bool = False
    spans: tuple[Span, ...] = ()  # one per row, where the rows were read from a text


# The attributes whose value is a str. The others hold a value, a list of values or a matrix.
TEXT_ATTRIBUTES = ("activation", "label", "color", "heading", "part")
LISTS_OF_NAMES = "classes", "rows", "headings"
Setting = Value | str | list[Value] | Matrix | Reals
Settings = dict[str, Setting]


class Attribute(NamedTuple):
    name: str
    value: Setting
    span: Span | None = None
    value_span: Span | None = None


Attributes = tuple[Attribute, ...]


def attributes(settings: Settings, span: Span | None = None) -> Attributes:
    return tuple(Attribute(name, value, span) for name, value in settings.items())


class Declare(NamedTuple):
    """`input …`, `output …` or `layer NAME = …`."""

    layer: Name
    members: Set
    attributes: Attributes = ()
    given: Tensor | None = None  # as in `input X = [[1, 2], [3, 4]]`


class Nodes(NamedTuple):
    members: Set
    attributes: Attributes = ()
    inherits: bool = True  # the defaults, which do not reach into a part


class Edges(NamedTuple):
    chain: tuple[Set, ...]
    attributes: Attributes = ()
    span: Span | None = None
    inherits: bool = True


class Defaults(NamedTuple):
    kind: str  # "node" or "edge"
    attributes: Attributes


class Param(NamedTuple):
    name: Name
    value: Value | Tensor


class Params(NamedTuple):
    """`param w1..w6`, with no values."""

    members: Range


class Title(NamedTuple):
    text: str
    span: Span | None = None


@dataclass(frozen=True)
class Mention(Expression):
    """In a formula, a name or a range of which the builder has yet to find the nodes."""

    member: Name | Range


class Term(NamedTuple):
    """A formula with its place, which a bare number could not hold."""

    formula: Formula
    span: Span | None = None
    depth: int = 0
    bracketed: bool = False
    adjacent: bool = False  # a product with no sign, such as 2x
    open_power: bool = False  # such as x^2, whose exponent a next factor might belong to


@dataclass(frozen=True)
class Applied(Expression):
    """In a formula, `name(…)`, of which the builder has yet to find the function or the net."""

    name: Name
    arguments: tuple[Term, ...]
    span: Span | None = None


def pieces(formula: Formula) -> Iterator[Formula]:
    """The formula itself and all that is inside it, the arguments of its calls included."""
    for part in parts(formula):
        yield part
        if isinstance(part, Applied):
            for argument in part.arguments:
                yield from pieces(argument.formula)


class Equation(NamedTuple):
    members: Set
    right: Term
    attributes: Attributes = ()
    span: Span | None = None
    inherits: bool = True


class Define(NamedTuple):
    """`function cube(n) = n^3`."""

    name: Name
    parameters: tuple[Name, ...]
    body: Term


class Expect(NamedTuple):
    """`left = right`, or for one example `left -> right`."""

    left: tuple[Term, ...]
    right: tuple[Term, ...]
    is_example: bool = False
    within: Number | None = None
    span: Span | None = None
    steps: "tuple[Expect, ...]" = ()  # of a sequence, each an example; it has no sides of its own


class Call(NamedTuple):
    """An equation that calls a net: `s, c = half_adder(a, b)`. An argument has no `results`."""

    results: Set
    part: Name
    arguments: "tuple[Argument, ...]"
    span: Span | None = None

    def with_nested(self) -> "list[Call]":
        calls = [self]
        for call in calls:
            calls += (inner for inner in call.arguments if isinstance(inner, Call))
        return calls


Argument = Name | Range | Term | Call
Statement = (
    Declare | Nodes | Edges | Defaults | Param | Params | Title | Expect | Equation | Define | Call
)
Kind = TypeVar("Kind", bound=Statement)


class Definition(NamedTuple):
    """One `net NAME { … }`. A reader that had to interpret says how in `notes`."""

    name: Name
    statements: tuple[Statement, ...]
    notes: tuple[Diagnostic, ...] = ()

    def every(self, kind: type[Kind]) -> list[Kind]:
        return [statement for statement in self.statements if isinstance(statement, kind)]


class Use(NamedTuple):
    path: str
    span: Span


class File(NamedTuple):
    name: str
    definitions: tuple[Definition, ...]
    uses: tuple[Use, ...] = ()


# The errors and warnings of one build, gathered so that all are reported in one run.

MOST_ERRORS = 50


class Findings:
    def __init__(self) -> None:
        self.errors: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []

    def add(self, diagnostic: Diagnostic) -> None:
        if diagnostic not in self.errors:
            self.errors.append(diagnostic)
        if len(self.errors) >= MOST_ERRORS:
            enough = Diagnostic(f"stopped after {MOST_ERRORS} errors", severity="note")
            raise TooManyErrors(*_in_order(self.errors), enough)

    def error(self, message: str, span: Span | None, hint: str | None = None) -> None:
        self.add(Diagnostic(message, span, hint))

    def twice(self, what: str, span: Span | None, first: Span | None) -> None:
        also = (("it is first given here", first),) if first != span else ()
        self.add(Diagnostic(f"{what} is given twice", span, "keep one of the two", also))

    def each_once(self, what: str, names: Iterable[tuple[str, Span | None]]) -> None:
        """Report the names that come again. Each takes the place of the {} in `what`."""
        first: dict[str, Span | None] = {}
        for name, span in names:
            if name in first:
                self.twice(what.format(name), span, first[name])
            first.setdefault(name, span)

    def warn(self, message: str, span: Span | None, hint: str | None = None) -> None:
        self.warnings.append(Diagnostic(message, span, hint, severity="warning"))

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """Note the error that a block raises, and go on with what follows the block."""
        try:
            yield
        except TooManyErrors:
            raise
        except NetlangError as fault:
            for diagnostic in fault.diagnostics:
                self.add(diagnostic)

    def raise_errors(self) -> None:
        if self.errors:
            raise NetlangError(*_in_order(self.errors))


class TooManyErrors(NetlangError):
    """Ends a build whose further errors would help nobody."""


def _in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(diagnostics, key=lambda found: found.span.start if found.span else 0)

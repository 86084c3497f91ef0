"""Equations as Python or NumPy code. `convert` prints it, and the quick paths compile it."""

import keyword
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from textwrap import indent
from typing import Any, ClassVar, NamedTuple

from netlang.errors import error
from netlang.maths import arrays
from netlang.maths.arrays import ARRAY_OPERATIONS, ArrayOperation, Operand, is_on_arrays
from netlang.maths.equations import Equation, needed_for
from netlang.maths.formula import (
    COMPARISONS,
    Expression,
    Formula,
    Function,
    Operation,
    Tensor,
    Variable,
    apply,
    names_in,
    nested,
)
from netlang.maths.notation import Binding, Notation, Written
from netlang.maths.numbers import Number, to_float
from netlang.maths.primitives import PRIMITIVES, if_

# Names that Python accepts. They are the only words of the user's that reach the code.

# What the written code uses for itself.
RESERVED = (
    *("math", "np", "torch", "nn", "forward", "model", "Model", "self", "super", "float"),
    *("tensor", "dense", "dot", "softmax", "exp", "erf", "sum", "min", "max", "abs", "len", "zip"),
    *("argmax", "winner", "int", "range", "conv", "maxpool", "avgpool", "windows", "offsets"),
    *("padded", "itertools", "list", "map", "slice"),
)


class Identifiers:
    """One for each name, and never the same for two."""

    def __init__(self) -> None:
        self._taken = {*keyword.kwlist, *RESERVED}
        self._known: dict[str, str] = {}
        self._clashes: Counter[str] = Counter()

    def keep(self, names: Iterable[str]) -> None:
        """Those that Python accepts as they are go first, and so stay as they are."""
        for name in sorted(names, key=lambda name: cleaned(name) != name):
            self.of(name)

    def of(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = self.fresh(name)
        return self._known[name]

    def fresh(self, wanted: str) -> str:
        identifier = stem = cleaned(wanted)
        while identifier in self._taken:
            self._clashes[stem] += 1
            identifier = f"{stem}_" if self._clashes[stem] == 1 else f"{stem}_{self._clashes[stem]}"
        self._taken.add(identifier)
        return identifier


class Numbered(Identifiers):
    """For code that is run and never read."""

    def fresh(self, wanted: str) -> str:
        self._clashes["v"] += 1
        return f"v{self._clashes['v']}"


def cleaned(name: str) -> str:
    """Python reads x₁ as x1, and gives a meaning of its own to leading underscores."""
    letters = unicodedata.normalize("NFKC", name)
    word = "".join(c if f"_{c}".isidentifier() else "_" for c in letters).lstrip("_")
    return unicodedata.normalize("NFKC", word if word.isidentifier() else f"n{word}")


# The printers, and compiling what they print.

SHORT_MATRIX = 44  # letters
LONGEST_SUM = 100  # Python's compiler goes one level deeper for each plus sign


class Python(Notation):
    signs: ClassVar[Mapping[str, str]] = {"^": "**", "mod": "%"}
    library: ClassVar[str] = "math"
    spellings: ClassVar[Mapping[str, str]] = {"min": "min", "max": "max", "abs": "abs"}
    helpers: ClassVar[Mapping[str, str]] = {
        "exp": "def exp(z):\n"
        "    return math.exp(z) if z < 709.78 else math.inf  # math.exp would overflow",
        "winner": "def winner(*sums):\n    return sums.index(max(sums))",
    }

    def __init__(self, identifiers: Identifiers) -> None:
        self.identifiers = identifiers
        self.definitions: dict[str, str] = {}  # by name, each after those that it calls
        self._defined: dict[Function, str] = {}

    def lines(self, equations: Iterable[Equation]) -> list[str]:
        return [f"{self.name(each.name)} = {self.write(each.formula)}" for each in equations]

    def helper(self, name: str) -> str:
        self.definitions[name] = self.helpers[name]
        return name

    def defined(self, function: Function) -> str:
        """`tanh` and its like need no definition."""
        if function.name in PRIMITIVES and function.body == apply(function.name, Variable("z")):
            return self.function(function.name)
        # As an activation, the net's own f(n) is f(z), and it needs no second definition.
        places = tuple(map(str, range(len(function.parameters))))
        key = Function(function.name, places, function.body_on(*map(Variable, places)))
        if key not in self._defined:
            name = self._defined[key] = self.identifiers.fresh(function.name)
            self.definitions[name] = self.definition(name, function)
        return self._defined[key]

    def definition(self, name: str, function: Function) -> str:
        parameters = ", ".join(map(self.name, function.parameters))
        return f"def {name}({parameters}):\n    return {self.argument(function.body)}"

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        if isinstance(operator, Function):
            return Written(f"{self.defined(operator)}({self.arguments(operands)})")
        if operator == "if":
            return self.choice(*operands)
        if operator in COMPARISONS:
            return self.written(if_(apply(operator, *operands), 1, 0))
        if operator in ("min", "max") and len(operands) != 2:
            return self.extreme(operator, operands)
        if operator == "+" and len(operands) > LONGEST_SUM:
            return Written(f"sum([{', '.join(map(self.write, operands))}])")
        if operator not in ("abs", "winner") and (meaning := PRIMITIVES[operator].meaning):
            return self.written(meaning(*operands))
        return super().operation(operator, operands)

    def choice(self, test: Formula, then: Formula, otherwise: Formula) -> Written:
        first = self.operand(then, Binding.SUM)
        return Written(f"{first} if {self.test(test)} else {self.write(otherwise)}", Binding.OR)

    def test(self, test: Formula) -> str:
        if not isinstance(test, Operation) or test.operator not in COMPARISONS:
            test = apply(">", test, 0)
        left, right = test.operands
        first = self.operand(left, Binding.SUM)
        if not names_in(test):  # PyTorch needs a tensor on one side
            first = self.brackets(self.argument(left))
        return f"{first} {test.operator} {self.operand(right, Binding.SUM)}"

    def extreme(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        return self.call(operator, operands) if operands[1:] else self.written(operands[0])

    def call(self, function: str, operands: tuple[Formula, ...]) -> Written:
        return Written(f"{self.function(function)}({self.arguments(operands)})")

    def arguments(self, operands: Iterable[Formula]) -> str:
        return ", ".join(map(self.argument, operands))

    def argument(self, formula: Formula) -> str:
        return self.write(formula)

    def number(self, number: Number) -> Written:
        if math.isinf(to_float(number)):
            hint = "floats end near 1e308; use smaller numbers"
            raise error("this net has a number that is too large for a float", hint=hint)
        return super().number(number)

    def name(self, name: str) -> str:
        return self.identifiers.of(name)

    def function(self, name: str) -> str:
        if name in self.helpers:
            return self.helper(name)
        return self.spellings.get(name, f"{self.library}.{name}")


class PrintedOperand(NamedTuple):
    """An operand, for the spelling of an operation on arrays."""

    text: str
    atom: str  # with any brackets that it needs before a dot or a sign

    def __str__(self) -> str:
        return self.text


@cache
def _array_function(name: str) -> tuple[str, list[str]]:
    """Its source without the annotations, and the others that it calls."""
    import ast

    functions = _array_functions()
    function = functions[name]
    function.returns = None
    for argument in (*function.args.args, *function.args.kwonlyargs):
        argument.annotation = None
    named = (node.id for node in ast.walk(function) if isinstance(node, ast.Name))
    return ast.unparse(function), [other for other in named if other in functions]


@cache
def _array_functions() -> dict[str, Any]:
    import ast

    source = Path(arrays.__file__).with_name("array_functions.py").read_text(encoding="utf-8")
    return {x.name: x for x in ast.parse(source).body if isinstance(x, ast.FunctionDef)}


class NumPy(Python):
    library = "np"
    spellings: ClassVar[Mapping[str, str]] = {"min": "np.minimum", "max": "np.maximum"}
    helpers: ClassVar[Mapping[str, str]] = {
        "erf": "erf = np.vectorize(math.erf, otypes=[float])",
        "winner": "def winner(*sums):\n    return np.argmax(np.broadcast_arrays(*sums), axis=0)",
    }

    def written(self, formula: Formula) -> Written:
        if isinstance(formula, Operation) and is_on_arrays(formula):
            return self.on_arrays(str(formula.operator), formula.operands, dict(formula.settings))
        return super().written(formula)

    def on_arrays(
        self, operator: str, operands: tuple[Formula, ...], settings: dict[str, Any]
    ) -> Written:
        operation = ARRAY_OPERATIONS[operator]
        spelling = self.spelling(operation)
        if spelling is None:
            assert operation.meaning is not None
            return self.written(operation.meaning(*map(Operand, operands), **settings))
        text = spelling(*map(self._code, operands), **settings)
        if text.startswith(f"{operator}("):
            self.array_function(operator)
        return Written(text, operation.binding)

    def spelling(self, operation: ArrayOperation) -> Callable[..., str] | None:
        return operation.numpy

    def array_function(self, name: str) -> None:
        """It joins the definitions, after those that it calls."""
        source, calls = _array_function(name)
        for other in calls:
            self.array_function(other)
        self.definitions.setdefault(name, source)

    def _code(self, operand: Formula) -> "PrintedOperand":
        text, binding = self.written(operand)
        if isinstance(operand, Number):
            text = self.argument(operand)
        return PrintedOperand(text, text if binding == Binding.ATOM else f"({text})")

    def symbol(self, symbol: Expression) -> Written:
        assert isinstance(symbol, Tensor)
        return Written(f"np.array({self.in_lists(symbol)}, dtype=float)")

    def in_lists(self, tensor: Tensor) -> str:
        return _listed(nested(list(map(self.write, tensor.entries)), tensor.shape))

    def choice(self, test: Formula, then: Formula, otherwise: Formula) -> Written:
        branches = self.arguments((then, otherwise))
        return Written(f"{self.library}.where({self.test(test)}, {branches})")

    def extreme(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        return Written(f"np.{operator}(np.broadcast_arrays({self.arguments(operands)}), axis=0)")

    def argument(self, formula: Formula) -> str:
        """An array of ints would overflow in silence."""
        text = self.write(formula)
        return f"{text}.0" if text.lstrip("-").isdigit() else text


def _listed(entries: list[Any] | str) -> str:
    """A matrix is on one line if it is short, and else has a line for each row."""
    if isinstance(entries, str):
        return entries
    items = list(map(_listed, entries))
    if isinstance(entries[0], str) or sum(map(len, items)) < SHORT_MATRIX:
        return f"[{', '.join(items)}]"
    rows = "".join(f"{item},\n" for item in items)
    return f"[\n{indent(rows, '    ')}]"


class QuickNumPy(NumPy):
    """The same operations, where a plainer spelling would be slow."""

    def array_function(self, name: str) -> None:
        self.definitions[name] = f"from netlang.maths.array_functions import {name}"

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        if operator in COMPARISONS:
            return Written(f"np.float64({self.test(Operation(operator, operands))})")
        match operator, operands:
            case "^", (base, 2):
                return self.call("square", (base,))
            case "^", (Variable() as base, int(power)) if 2 < power <= 8:
                return self.written(apply("*", *[base] * power))
        return super().operation(operator, operands)


class QuickLayers(QuickNumPy):
    """For a net by layers, in which every array is a matrix with a row for each example."""

    def on_arrays(
        self, operator: str, operands: tuple[Formula, ...], settings: dict[str, Any]
    ) -> Written:
        if operator == "@":
            return Written(self._product(*operands))
        if operator == "sum" and not settings["keepdims"]:
            return Written(f"np.add.reduce({self.write(operands[0])}, {settings['axis']})")
        return super().on_arrays(operator, operands, settings)

    def _product(self, left: Formula, right: Formula) -> str:
        """A batch's values are kept by columns, or each later loop would run along a short row."""
        first, second = (self.operand(operand, Binding.ATOM) for operand in (left, right))
        if first.endswith(".T"):  # which sums over the batch
            return f"{first}.dot({second})"
        return f"{second}.T.dot({first}.T).T".replace(".T.T.", ".")


def compiled(
    equations: Sequence[Equation],
    arguments: Sequence[str],
    results: Sequence[str | Sequence[str]],
    notation: type[Python] = QuickLayers,
) -> Callable[..., Any]:
    """A function that gives a list, with a list inside for each one in `results`.

    Its names are numbered, so no text of the user's is run.
    """
    printer = notation(Numbered())

    def listed(names: str | Sequence[str | Sequence[str]]) -> str:
        return (
            printer.name(names) if isinstance(names, str) else f"[{', '.join(map(listed, names))}]"
        )

    wanted = [name for each in results for name in ([each] if isinstance(each, str) else each)]
    body = [*printer.lines(needed_for(wanted, equations)), f"return {listed(results)}"]
    head = f"def function({', '.join(map(printer.name, arguments))}):"
    imports = "import math" if printer.library == "math" else "import math, numpy as np"
    names: dict[str, Any] = {}
    exec("\n".join([imports, *printer.definitions.values(), "\n    ".join([head, *body])]), names)
    function: Callable[..., Any] = names["function"]
    return function


@lru_cache(maxsize=256)
def on_floats(
    operator: str | Function,
    count: int,
    settings: tuple[tuple[str, Any], ...] = (),
    notation: type[Python] = QuickLayers,
) -> Callable[..., Any]:
    """One operation, as the exported code does it."""
    names = list(map(str, range(count)))
    operation = Operation(operator, tuple(map(Variable, names)), settings=settings)
    function = compiled([Equation("result", operation)], names, ["result"], notation)
    return lambda *operands: function(*operands)[0]

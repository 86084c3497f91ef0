"""Equations as Python or NumPy code. `convert` prints it, and the quick paths compile it."""

import keyword
import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from netlang.errors import error
from netlang.maths.equations import Equation, needed_for
from netlang.maths.formula import (
    COMPARISONS,
    Formula,
    Function,
    Operation,
    Variable,
    apply,
    names_in,
)
from netlang.maths.notation import Binding, Notation, Written
from netlang.maths.numbers import Number, to_float
from netlang.maths.primitives import ARRAY_PRIMITIVES, PRIMITIVES, if_

# Names that Python accepts. They are the only words of the user's that reach the code.

# What the written code uses for itself.
RESERVED = (
    *("math", "np", "torch", "nn", "forward", "model", "Model", "self", "super", "float"),
    *("tensor", "dense", "dot", "softmax", "exp", "erf", "sum", "min", "max", "abs", "len", "zip"),
    *("argmax", "winner", "int", "range"),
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
        if operator != "abs" and (meaning := PRIMITIVES[operator].meaning):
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


class NumPy(Python):
    library = "np"
    spellings: ClassVar[Mapping[str, str]] = {"min": "np.minimum", "max": "np.maximum"}
    helpers: ClassVar[Mapping[str, str]] = {
        "erf": "erf = np.vectorize(math.erf, otypes=[float])",
        "winner": "def winner(*sums):\n    return np.argmax(np.broadcast_arrays(*sums), axis=0)",
        "softmax": "def softmax(z):\n"
        "    powers = np.exp(z - z.max(axis=1, keepdims=True))\n"
        "    return powers / powers.sum(axis=1, keepdims=True)",
        "argmax": "def argmax(z):\n    return np.eye(z.shape[1])[z.argmax(axis=1)]",
        "put": "def put(values, width, *columns):\n"
        "    wide = np.zeros((len(values), width))\n"
        "    wide[:, columns] = values\n"
        "    return wide",
    }

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        if isinstance(operator, str) and operator in ARRAY_PRIMITIVES:
            return self.on_arrays(operator, operands)
        return super().operation(operator, operands)

    def on_arrays(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        if operator == "concat":
            return Written(f"{self.library}.hstack([{self.arguments(operands)}])")
        if operator == "dense":
            inputs, weights, biases = operands
            return self.written(apply("@", inputs, apply("transpose", weights)) + biases)
        if operator == "@":
            left, right = (self.operand(operand, Binding.ATOM) for operand in operands)
            return Written(f"{left} @ {right}", Binding.PRODUCT)
        rest = list(map(str, operands[1:]))  # of the others, only the first operand is an array
        if operator in self.helpers:
            return Written(
                f"{self.helper(operator)}({', '.join([self.write(operands[0]), *rest])})"
            )
        first = self.operand(operands[0], Binding.ATOM)
        match operator:
            case "transpose":
                return Written(f"{first}.T")
            case "sum":
                return Written(f"np.add.reduce({first}, ({', '.join(rest)},))")
            case "sum along" | "max along":
                return Written(f"{first}.{operator[:3]}(axis={rest[0]}, keepdims=True)")
        columns = list(map(int, rest))
        if columns == list(range(columns[0], columns[-1] + 1)):
            return Written(f"{first}[:, {columns[0]}:{columns[-1] + 1}]")
        return Written(f"{first}[:, {columns}]")

    def choice(self, test: Formula, then: Formula, otherwise: Formula) -> Written:
        branches = self.arguments((then, otherwise))
        return Written(f"{self.library}.where({self.test(test)}, {branches})")

    def extreme(self, operator: str, operands: tuple[Formula, ...]) -> Written:
        return Written(f"np.{operator}(np.broadcast_arrays({self.arguments(operands)}), axis=0)")

    def argument(self, formula: Formula) -> str:
        """An array of ints would overflow in silence."""
        text = self.write(formula)
        return f"{text}.0" if text.lstrip("-").isdigit() else text


class QuickNumPy(NumPy):
    """The same operations, where a plainer spelling would be slow."""

    def operation(self, operator: str | Function, operands: tuple[Formula, ...]) -> Written:
        if operator in COMPARISONS:
            return Written(f"np.float64({self.test(Operation(operator, operands))})")
        match operator, operands:
            case "@", (left, right):
                return Written(self._product(left, right))
            case "^", (base, 2):
                return self.call("square", (base,))
            case "^", (Variable() as base, int(power)) if 2 < power <= 8:
                return self.written(apply("*", *[base] * power))
        return super().operation(operator, operands)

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
    notation: type[Python] = QuickNumPy,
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

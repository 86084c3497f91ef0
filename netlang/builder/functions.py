"""The functions that a net's formulas can call: its own, and those that are built in."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from netlang import limits
from netlang.builder.statements import Name
from netlang.errors import NEAR, Span, closest, error
from netlang.maths.activation_names import ALIASES, activation_named
from netlang.maths.activations import ACTIVATIONS, OF_LAYERS, Activation, z
from netlang.maths.formula import Formula, Function, Operation, Variable

# The primitives that are written as calls, with how many arguments each takes. None is any number.
ARGUMENTS: dict[str, int | None] = {
    **dict.fromkeys(("abs", "exp", "log", "sqrt", "sin", "cos", "erf", "not"), 1),
    **dict.fromkeys(("min", "max", "count")),
    "if": 3,
}


def built_in(name: str) -> str | Function | None:
    key = ALIASES.get(name.lower(), name.lower())
    if key in ARGUMENTS:
        return key
    if key not in ACTIVATIONS or ACTIVATIONS[key].is_argmax:  # a net may define its own argmax
        return None
    return ACTIVATIONS[key].function


class Extent(NamedTuple):
    """How large a formula is once every call in it is written out."""

    size: int
    depth: int
    uses: Counter[str]  # of each variable


class Functions:
    def __init__(self, own: Iterable[Function] = (), nets: Collection[str] = ()) -> None:
        self.own = {function.name: function for function in own}  # each after those that it calls
        self.nets = nets  # which hide the functions of their names
        self._activations: dict[str, Activation] = {}
        self._extents: dict[str, Extent] = {}
        self._adopted: dict[int, Function] = {}
        self._size = 0

    def operator(self, name: Name) -> str | Function:
        if found := self.own.get(name.text) or built_in(name.text):
            return found
        hint = f'define it as in: function {name.text}(z) = …, or bring a net in: use "gates.net"'
        known = [*self.nets, *self.own, *ARGUMENTS, *ACTIVATIONS, *ALIASES]
        if meant := closest(name.text, known, NEAR):
            hint = f"did you mean '{meant}'?"
        raise error(f"there is no net or function called '{name.text}'", name.span, hint)

    def activation(self, name: str, span: Span | None = None) -> Activation:
        if name not in self.own:
            return activation_named(name, span, list(self.own))
        if len(self.own[name].parameters) > 1:
            message = f"'{name}' takes several arguments, so it is no activation"
            raise error(message, span, f"call it in an equation: y = {name}(…)")
        if name not in self._activations:
            self._activations[name] = Activation(name, curve=self.own[name].body_on(z))
        return self._activations[name]

    def of_layer(self, name: str) -> str | None:
        """`softmax` or `argmax`, unless the net has a function of its own by this name."""
        return name.lower() if name.lower() in OF_LAYERS and name not in self.own else None

    def activation_called(self, formula: Formula) -> str | None:
        """The name of the activation, if the whole formula is a call of one."""
        if not isinstance(formula, Operation) or len(formula.operands) != 1:
            return None
        if isinstance(formula.operator, Function):
            return formula.operator.name
        return formula.operator if formula.operator in ACTIVATIONS else None

    def adopt(self, function: Function) -> Function:
        """A part's function as one of this net's, under another name if its own is taken."""
        if built_in(function.name):
            return function
        if id(function) not in self._adopted:
            body = self.adopt_all(function.body)
            for number in count(1):
                name = function.name if number == 1 else f"{function.name}_{number}"
                renamed = replace(function, name=name, body=body)
                if self.own.setdefault(name, renamed) == renamed:
                    break
            self._adopted[id(function)] = self.own[name]
        return self._adopted[id(function)]

    def adopt_all(self, formula: Formula) -> Formula:
        if not isinstance(formula, Operation):
            return formula
        operator = formula.operator
        if isinstance(operator, Function):
            operator = self.adopt(operator)
        return Operation(operator, tuple(map(self.adopt_all, formula.operands)), formula.span)

    def check_extent(self, formula: Formula, span: Span | None) -> None:
        """Derivatives and back ends write calls out, and a short text can double at each level."""
        self._size += self._extent(formula).size
        limits.FORMULAS.check(self._size, span)

    def _extent(self, formula: Formula) -> Extent:
        if not isinstance(formula, Operation):
            return Extent(1, 0, Counter([formula.name] if isinstance(formula, Variable) else []))
        operands = list(map(self._extent, formula.operands))
        size, depth, copies = 1, 1, [1] * len(operands)
        if isinstance(function := formula.operator, Function):
            if function.name not in self._extents:
                self._extents[function.name] = self._extent(function.body)
            body = self._extents[function.name]
            size, depth = body.size, body.depth + 1
            copies = [max(1, body.uses[parameter]) for parameter in function.parameters]
        uses = Counter[str]()
        for times, operand in zip(copies, operands, strict=True):
            size += times * operand.size
            uses.update({name: times * used for name, used in operand.uses.items()})
        depth += max(operand.depth for operand in operands)
        if isinstance(function, Function):
            limits.CALL.check(size, formula.span)
            limits.NESTING.check(depth, formula.span)
        return Extent(size, depth, uses)

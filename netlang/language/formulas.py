"""From formulas, functions and expectations as they were written to checked ones."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from netlang import limits
from netlang.errors import NEAR, NetlangError, Span, closest, counted, error, listing
from netlang.ir.network import Delay, Expectation, Input, Network, by_node
from netlang.ir.words import in_source
from netlang.language import statements as st
from netlang.language.arrays import arguments_of, as_goal, check_goals, require_shape
from netlang.language.sets import Names, check_text, span_of, spell_out
from netlang.language.statements import Definition, Expect, Findings, Name, Term
from netlang.maths.activations import (
    ACTIVATIONS,
    ALIASES,
    OF_LAYERS,
    Activation,
    activation_named,
    z,
)
from netlang.maths.arrays import ARRAY_OPERATIONS, CALLED, is_on_arrays
from netlang.maths.formula import (
    Formula,
    Function,
    Operation,
    Tensor,
    Variable,
    minus,
    names_in,
    parts,
)
from netlang.maths.numbers import Number

# The functions that a net's formulas can call: its own, and those that are built in.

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
        if (stem := re.sub(r"_|[123]d$", "", name.text.lower())) in CALLED and stem != name.text:
            hint = f"did you mean '{stem}'?"
        elif name.text.lower() in CALLED:
            hint = f"in an equation it works on arrays, such as: input X [shape=[3]]; or {hint}"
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
        if not isinstance(formula, Operation) or len(formula.operands) != 1 or formula.settings:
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
        return replace(
            formula, operator=operator, operands=tuple(map(self.adopt_all, formula.operands))
        )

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
        depth += max((operand.depth for operand in operands), default=0)
        if isinstance(function, Function):
            limits.CALL.check(size, formula.span)
            limits.NESTING.check(depth, formula.span)
        return Extent(size, depth, uses)


# From a formula as it was written to one whose names are known: nodes, numbers and functions.

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
# In w₁x₂², an index or a power ends each factor. In `au` nothing does.
_FACTOR = re.compile(rf"([^\d{RAISED}]+\d*)([{RAISED}]{{0,9}})")
_LONGEST_PRODUCT = 200  # letters


class Scope:
    """What the names in a formula may stand for. `missing` words the error for any other."""

    def __init__(
        self,
        functions: Functions,
        variables: Collection[str],
        missing: Callable[[str], tuple[str, str]],
        layers: Mapping[str, Names] | None = None,
        labelled: Callable[[str], str | None] = lambda _: None,
        timed: Collection[str] = (),
        has_arrays: bool = False,
    ) -> None:
        self.has_arrays = has_arrays  # only then are there operations on them
        self.functions, self.variables, self.missing = functions, variables, missing
        self.layers, self.labelled = layers or {}, labelled
        self.timed = timed  # the nodes whose earlier values may be named
        self.delays: dict[str, Delay] = {}  # those that were
        self._mentions = 0

    def each(self, formulas: Iterable[Formula]) -> tuple[Formula, ...]:
        """Here a range or a layer gives a variable for each of its nodes."""
        found: list[Formula] = []
        for formula in formulas:
            if isinstance(formula, st.Mention) and not self._factors(formula):
                found += map(Variable, self._names(formula.member))
            else:
                found.append(self.one(formula))
        return tuple(found)

    def one(self, formula: Formula) -> Formula:
        if isinstance(formula, st.Applied):
            return self._call(formula)
        if not self.has_arrays and (isinstance(formula, Tensor) or is_on_arrays(formula)):
            hint = "a function or a loss goes entry by entry; write the rest in an equation"
            raise error("there can be no array here", getattr(formula, "span", None), hint)
        if isinstance(formula, Operation):
            return self._operation(formula)
        if not isinstance(formula, st.Mention):
            return formula
        span = formula.member.span
        if factors := self._factors(formula):
            return Operation("*", factors, span, lacks_sign=True) if factors[1:] else factors[0]
        names = self._names(formula.member)
        if len(names) > 1:
            message = f"this stands for {len(names)} nodes, not for one value"
            raise error(
                message, span, "name a single node, or count those that are true with count(…)"
            )
        return Variable(names[0])

    def _operation(self, operation: Operation) -> Formula:
        operator, operands = operation.operator, list[Formula]()
        for position, operand in enumerate(operation.operands):
            resolved = self.one(operand)
            if not self._is_run_together(operand):
                operands.append(resolved)
            elif operator == "*" and isinstance(resolved, Operation):
                operands += resolved.operands
            elif operator in ("^", "mod") or (operator == "/" and position == 1):
                hint = "write '*' between the factors, and add brackets"
                raise error(
                    f"it is unclear what '{operator}' applies to here", operation.span, hint
                )
            else:
                operands.append(resolved)
        if operator == "-":
            return minus(operands[0])
        return replace(operation, operands=tuple(operands))

    def _is_run_together(self, formula: Formula) -> bool:
        if isinstance(formula, Operation) and formula.operator == "-":
            return self._is_run_together(formula.operands[0])
        return isinstance(formula, st.Mention) and len(self._factors(formula)) > 1

    def _factors(self, mention: st.Mention) -> tuple[Formula, ...]:
        """Those of a word such as w₁x₁ or x², unless the word is a name itself."""
        if isinstance(mention.member, st.Range):
            return ()
        word, span = mention.member
        if self._lookup(word) or len(word) > _LONGEST_PRODUCT or _FACTOR.sub("", word):
            return ()
        factors: list[Formula] = []
        for name, raised in _FACTOR.findall(word):
            if name not in self.variables:
                return ()
            if raised:
                exponent = int(unicodedata.normalize("NFKC", raised))
                factors.append(Operation("^", (Variable(name), exponent), span))
            else:
                factors.append(Variable(name))
        return tuple(factors)

    def _call(self, call: st.Applied) -> Formula:
        name, span = call.name.text, call.span
        if name in self.functions.nets and name.lower() not in ("not", "count"):
            hint = f"give it a line of its own, with only names and numbers in it: n = {name}(…)"
            raise error(f"'{name}' is a net, so it cannot be called inside a formula", span, hint)
        if self.has_arrays and (found := self._on_arrays(call)):
            return found
        if name in self.variables and not (name in self.functions.own or built_in(name)):
            if earlier := self._earlier(call):
                return earlier
            hint = f"to multiply, write {in_source(name)} * (…)"
            raise error(f"'{name}' is not a function", call.name.span, hint)
        if kind := self.functions.of_layer(name):
            hint = f"give it an equation of its own: y1, y2 = {kind}(z1, z2)"
            raise error(f"{kind} has several results, so it cannot be inside a formula", span, hint)
        operator = self.functions.operator(call.name)
        written = [argument.formula for argument in call.arguments]
        wanted = ARGUMENTS[operator] if isinstance(operator, str) else len(operator.parameters)
        operands = tuple(map(self.one, written)) if wanted == 1 else self.each(written)
        if wanted not in (None, len(operands)):
            message = f"'{name}' takes {counted(wanted or 0, 'argument')}, not {len(operands)}"
            raise error(message, span, _usage(operator))
        return Operation(operator, operands, span)

    def _on_arrays(self, call: st.Applied) -> Operation | None:
        """What the net itself calls by such a name hides the operation."""
        name = call.name.text
        operator = CALLED.get(name.lower())
        is_hidden = name in self.functions.own or (name in self.variables and not built_in(name))
        if operator is None or is_hidden:
            return None
        operands, options = arguments_of(call, ARRAY_OPERATIONS[operator].call)
        if built_in(name) and len(operands) > 1 and not options:  # max(A, B), entry by entry
            return None
        return Operation(operator, self.each(operands), call.span, tuple(options.items()))

    def _earlier(self, call: st.Applied) -> Variable | None:
        """`h(t - 1)` is h at the step before."""
        match [argument.formula for argument in call.arguments]:
            case [Operation("+", (st.Mention(st.Name("t")), back))] if call.name.text in self.timed:
                steps = minus(back)
                if isinstance(steps, int) and steps > 0:
                    delay = Delay(call.name.text, steps)
                    self.delays[delay.name] = delay
                    return Variable(delay.name)
        return None

    def _lookup(self, word: str) -> Names:
        if word in self.variables:
            return (word,)
        if members := self.layers.get(word) or self.layers.get(word.lower()):
            return members
        node = self.labelled(word)
        return (node,) if node else ()

    def _names(self, member: st.Name | st.Range) -> Names:
        if isinstance(member, st.Range):
            names = spell_out(member)
        else:
            names = self._lookup(member.text) or (member.text,)
        self._mentions += len(names)
        limits.MENTIONS.check(self._mentions, member.span)
        for name in names:
            if name not in self.variables:
                raise self._unknown(name, member.span)
        return names

    def _unknown(self, word: str, span: Span | None) -> NetlangError:
        message, hint = self.missing(word)
        halves = [(word[:i], word[i:]) for i in range(1, min(len(word), _LONGEST_PRODUCT))]
        products = [pair for pair in (*halves, word) if all(x in self.variables for x in pair)]
        if word.lower() in ("true", "false"):
            hint = "write 1 for true and 0 for false"
        elif word and products:
            hint = f"for a product, write {' * '.join(products[0])}"
            if self.has_arrays:
                hint += f", or for that of matrices {' @ '.join(products[0])}"
        elif word in self.functions.own or built_in(word):
            hint = f"a function takes brackets: {word}(x)"
        elif word == "T" and self.has_arrays:
            hint = "for a transpose, write transpose(X)"
        elif word == "e":
            hint = "for a power of Euler's number, write exp(x)"
        elif meant := closest(word, self.variables):
            is_respelt = meant.casefold() == word.casefold()
            may_be_a_weight = re.fullmatch(r"[wb][0-9_]*", word) and not is_respelt
            hint = f"did you mean '{meant}'?" + (f" Or, {hint}" if may_be_a_weight else "")
        return error(message, span, hint)


def _usage(operator: str | Function) -> str:
    if operator == "if":
        return "write it as in: if(x > 0, x, 0)"
    if isinstance(operator, Function) and len(operator.parameters) > 1:
        return f"its arguments are {listing(operator.parameters)}"
    name = operator if isinstance(operator, str) else operator.name
    return f"add the terms up, as in {name}(x1 + x2 - 1); a decimal takes a point"


def functions_of(definition: st.Definition, nets: Collection[str], findings: Findings) -> Functions:
    """The net's `function` statements, in whatever order they were written."""
    functions, statements = Functions(nets=nets), definition.every(st.Define)
    findings.each_once("the function '{}'", [statement.name for statement in statements])
    by_name = {statement.name.text: statement for statement in statements}

    def define(name: st.Name, callers: list[str]) -> None:
        if name.text in callers:
            circle = " -> ".join([*callers[callers.index(name.text) :], name.text])
            hint = "a call is written out in full, so it would never end"
            raise error(f"the function '{name.text}' calls itself: {circle}", name.span, hint)
        if name.text in by_name and name.text not in functions.own:
            limits.NESTING.check(len(callers), name.span)
            for piece in list(st.pieces(by_name[name.text].body.formula)):
                if isinstance(piece, st.Applied):
                    define(piece.name, [*callers, name.text])
            functions.own[name.text] = _function(by_name[name.text], functions, findings)

    for statement in statements:
        define(statement.name, [])
    return functions


def _function(statement: st.Define, functions: Functions, findings: Findings) -> Function:
    name, span = statement.name
    for text, place in (statement.name, *statement.parameters):
        check_text(text, place)
    if built_in(name):
        hint = f"use it as it is, or give yours another name, such as my_{name}"
        raise error(f"'{name}' is built in", span, hint)
    findings.each_once("the argument '{}'", statement.parameters)
    parameters = tuple(parameter.text for parameter in statement.parameters)

    def missing(word: str) -> tuple[str, str]:
        hint = f"a function sees only its arguments: {name}({', '.join((*parameters, word))})"
        return f"'{name}' has no argument '{word}'", hint

    check_exponents(statement.body.span, set(parameters))
    body = Scope(functions, set(parameters), missing).one(statement.body.formula)
    function = Function(name, parameters, body)
    functions.check_extent(Operation(function, tuple(map(Variable, parameters)), span), span)
    return function


_EXPONENT = re.compile(r'"[^"\n]*"|(?:#|//).*|(?<![\w.])([0-9.]++)([eE])([-+−]?)([0-9]+)')


def check_exponents(span: Span | None, variables: Collection[str]) -> None:
    """Beside a node e1, `2e1` may be twenty or 2·e1."""
    if span is None:
        return
    for found in _EXPONENT.finditer(span.source.text, span.start, span.end):
        digits, letter, sign, exponent = found.groups()
        name = letter if sign or not digits else letter + exponent
        if name in variables:
            rest = f" {sign} {exponent}" if sign else ""
            hint = f"write {digits} * {name}{rest}, or {digits} * 10^{sign}{exponent}"
            message = f"'{found[0]}' may be one number, or a product with '{name}'"
            raise error(message, Span(span.source, *found.span()), hint)


# From an `expect` statement to an expectation about a built net.


def expectations(
    definition: Definition, network: Network, findings: Findings
) -> tuple[Expectation, ...]:
    maker, made = Expectations(network), []
    for statement in definition.every(Expect):
        with findings.carrying_on():
            made += maker.each(statement)
        try:
            check_exponents(None if statement.is_example else statement.span, network.index)
        except NetlangError as fault:  # no error, since such a file has always opened
            (found,) = fault.diagnostics
            findings.warn(f"{found.message}; it is read as the number", found.span, found.hint)
    return tuple(made)


class Expectations:
    def __init__(self, network: Network) -> None:
        self.network = network
        layers = {layer.name: layer.members for layer in network.layers}
        self.functions = Functions(network.functions)
        self.scope = Scope(
            self.functions,
            network.index,
            self._missing,
            layers,
            network.find,
            has_arrays=network.has_arrays,
        )

    def each(self, statement: Expect) -> list[Expectation]:
        """To a net that remembers nothing, a sequence is so many rows."""
        found = self.build(statement)
        return found.each_step() if statement.steps and not self.network.delays else [found]

    def build(self, statement: Expect) -> Expectation:
        within, span = statement.within, statement.span
        if statement.steps:
            steps = list(map(self.build, statement.steps))
            goals = tuple(goal for step in steps for goal in step.formulas)
            row = tuple(value for step in steps for value in step.inputs or ())
            return Expectation(
                self.network.outputs * len(steps), goals, row, within, span, len(steps)
            )
        if statement.is_example:
            ends = list(map(self.network.neuron, self.network.outputs))
            inputs = self._numbers(statement.left, self.network.input_names, "input")
            outputs = self._numbers(statement.right, self.network.outputs, "output")
            each = zip(by_node(outputs, ends), ends, strict=True)
            goals = tuple(as_goal(entries, node.shape) for entries, node in each)
            return Expectation(self.network.outputs, goals, inputs, within, span)
        left = self.scope.each(term.formula for term in statement.left)
        right = self.scope.each(term.formula for term in statement.right)
        if not self._are_neurons(left):
            left, right = right, left
        if not self._are_neurons(left):
            example = " and ".join(map(in_source, self.network.input_names[:2]))
            hint = f"write it as in: expect {in_source(self.network.outputs[0])} = {example}"
            raise error("one side of '=' must name the neurons to check", span, hint)
        if len(left) != len(right):
            message = f"{counted(len(left), 'neuron')} cannot equal {counted(len(right), 'value')}"
            raise error(message, span, "give each side the same number")
        for formula in right:
            operations = [part for part in parts(formula) if isinstance(part, Operation)]
            if any(isinstance(operation.operator, Function) for operation in operations):
                self.functions.check_extent(formula, span)
            for operation in operations:
                if operation.operator == "^" and all(map(self._is_bit, operation.operands)):
                    hint = "for the exclusive or, write 'xor'"
                    raise error("this raises one bit to the power of another", operation.span, hint)
        neurons = tuple(name for side in left for name in names_in(side))
        if self.network.has_arrays:
            check_goals(self.network, neurons, right, span)
        return Expectation(neurons, right, None, within, span)

    def _is_bit(self, formula: Formula) -> bool:
        if not isinstance(formula, Variable):
            return False
        node = self.network.node(formula.name)
        return isinstance(node, Input) and node.values == (0, 1)

    def _are_neurons(self, side: tuple[Formula, ...]) -> bool:
        return all(isinstance(x, Variable) and self.network.is_neuron(x.name) for x in side)

    def _numbers(self, terms: tuple[Term, ...], names: Names, noun: str) -> tuple[Number, ...]:
        numbers: list[Number] = []
        shapes = [self.network.node(name).shape for name in names]
        for term in terms:
            if isinstance(term.formula, Tensor):
                if term.formula.shape[1:]:
                    require_shape(term.formula.shape, shapes, listing(names), term.span)
                numbers += term.formula.entries
            elif isinstance(term.formula, Number):
                numbers.append(term.formula)
            else:
                hint = "an example is a row of numbers, as in: expect 0, 1 -> 1; a rule takes '='"
                raise error("expected a number", term.span, hint)
        if len(numbers) != (count := sum(map(math.prod, shapes))):
            needs = counted(count, f"{noun} entry" if any(shapes) else noun)
            message = f"{counted(len(numbers), 'value')} for {needs}"
            raise error(message, span_of(terms), f"give a value for {listing(names)}")
        return tuple(numbers)

    def _missing(self, name: str) -> tuple[str, str]:
        hint = f"the inputs are {listing(self.network.input_names)}"
        if name in self.network.symbols:
            hint = "a claim must hold whatever the params are set to, so write the number itself"
        return f"there is no input or neuron '{name}'", hint

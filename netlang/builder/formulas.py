"""From a formula as it was written to one whose names are known: nodes, numbers and functions."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping

from netlang import limits
from netlang.builder import statements as st
from netlang.builder.findings import Findings
from netlang.builder.functions import ARGUMENTS, Functions, built_in
from netlang.builder.sets import Names, check_text, spell_out
from netlang.errors import NetlangError, Span, closest, counted, error, listing
from netlang.ir.network import Delay
from netlang.ir.quoting import in_source
from netlang.maths.formula import Formula, Function, Operation, Variable, minus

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
    ) -> None:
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
        if isinstance(formula, Operation):
            return self._operation(formula)
        if not isinstance(formula, st.Mention):
            return formula
        span = formula.member.span
        if factors := self._factors(formula):
            return Operation("*", factors, span) if len(factors) > 1 else factors[0]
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
        return Operation(operator, tuple(operands), operation.span)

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
        elif word in self.functions.own or built_in(word):
            hint = f"a function takes brackets: {word}(x)"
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

"""The nets that a file can call: its own, and those of the files that it uses."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import partial

from netlang import limits
from netlang.errors import Diagnostic, NetlangError, did_you_mean, error, listing
from netlang.ir.network import Network
from netlang.language import statements as st
from netlang.language.builder import Built, build
from netlang.language.formulas import built_in
from netlang.language.parts import is_discarded, with_calls
from netlang.language.sets import Sets
from netlang.language.statements import Findings

Open = Callable[[st.Use], st.File]  # gives the same object each time for one file
Scope = dict[str, list[tuple[st.Definition, st.File]]]  # the nets of each name, with their files
MOST_CALLS_SHOWN = 3


class Library:
    def __init__(self, open: Open) -> None:
        self._open = open
        self._built: dict[int, Built | NetlangError] = {}
        self._building: list[st.Definition] = []
        self._scopes: dict[int, Scope] = {}
        self._sizes: dict[int, int] = {}
        self._called: dict[int, NetlangError] = {}
        self._neurons = 0

    def build(self, definition: st.Definition, file: st.File) -> Built:
        """Each net is built once, however often it is called."""
        self._scope(file)
        if id(definition) not in self._built:
            self._building.append(definition)
            try:
                nets = self._nets(definition, file)
                find_part = partial(self._part, file)
                self._built[id(definition)] = build(with_calls(definition, nets), find_part, nets)
            except NetlangError as fault:
                self._built[id(definition)] = fault
            self._building.pop()
        if isinstance(built := self._built[id(definition)], NetlangError):
            raise built
        return built

    def check_calls(self, definitions: Sequence[st.Definition], file: st.File) -> None:
        """Refuse too many neurons in the calls that these nets lead to, before any is spelt out."""
        waiting = [(definition, file) for definition in definitions]
        seen, neurons = set(map(id, definitions)), 0
        for definition, home in waiting:
            for call in self._calls(definition, home):
                try:
                    part, its_home = self._definition(home, call.part)
                    size = self._least_size(part, its_home, 0)
                except NetlangError:
                    continue  # building reports it, along with the other faults
                if size > limits.NEURONS.most:
                    return  # building refuses this call at once
                neurons += size
                limits.PARTS.check(neurons, call.span)
                if id(part) not in seen:
                    seen.add(id(part))
                    waiting.append((part, its_home))

    def _scope(self, file: st.File) -> Scope:
        """A file's own nets hide those that it uses."""
        if id(file) not in self._scopes:
            scope: Scope = {}
            for used in {id(other): other for other in map(self._open, file.uses)}.values():
                for name, definition in by_name(used).items():
                    scope.setdefault(name, []).append((definition, used))
            for name, definition in by_name(file).items():
                scope[name] = [(definition, file)]
            self._scopes[id(file)] = scope
        return self._scopes[id(file)]

    def _nets(self, definition: st.Definition, file: st.File) -> Collection[str]:
        """Those that it can call. Inside `net relu { … }`, relu is still the function."""
        name, scope = definition.name.text, self._scope(file)
        defines_it = any(own.name.text == name for own in definition.every(st.Define))
        return scope.keys() - {name} if built_in(name) or defines_it else scope.keys()

    def _calls(self, definition: st.Definition, file: st.File) -> list[st.Call]:
        calls = with_calls(definition, self._nets(definition, file)).every(st.Call)
        return [call for outer in calls for call in outer.with_nested()]

    def _part(self, file: st.File, call: st.Call) -> Network:
        definition, home = self._definition(file, call.part)
        try:
            limits.NESTING.check(len(self._building), call.span)
            limits.NEURONS.check(self._least_size(definition, home, 0), call.span)
            network = self.build(definition, home).network
            if network.is_sketch:
                hint = "give it all its weights, biases and activations; it inherits nothing"
                message = f"'{network.name}' is a sketch, so it cannot be a part"
                raise error(message, definition.name.span, hint)
            if network.has_arrays:
                message = f"'{network.name}' has arrays, so it cannot be a part"
                raise error(message, definition.name.span, "write its equations in the calling net")
            if network.delays:
                message = f"'{network.name}' has delayed edges, so it cannot be a part"
                raise error(message, definition.name.span, "write its edges in the calling net")
        except NetlangError as fault:
            # Each fault is shown with its first call only.
            called = NetlangError(*(_called_at(found, call) for found in fault.diagnostics))
            raise self._called.setdefault(id(definition), called) from None
        self._neurons += len(network.neurons)
        limits.PARTS.check(self._neurons, call.span)
        return network

    def _least_size(self, definition: st.Definition, file: st.File, depth: int) -> int:
        """How many neurons it has at least, found without spelling any call out."""
        if id(definition) not in self._sizes:
            self._sizes[id(definition)] = 0  # so a part of itself ends here, and is reported later
            total = 0
            for call in self._calls(definition, file):
                found = self._scope(file).get(call.part.text, [])
                is_whole = not any(map(is_discarded, call.results))
                if len(found) == 1 and is_whole and depth < limits.NESTING.most:
                    with suppress(NetlangError):  # it comes again at the call, which has a place
                        total += self._least_size(*found[0], depth + 1)
            self._sizes[id(definition)] = max(total, _wired_neurons(definition))
        return self._sizes[id(definition)]

    def _definition(self, file: st.File, name: st.Name) -> tuple[st.Definition, st.File]:
        scope = self._scope(file)
        if name.text not in scope:
            remedy = 'define it in this file, or bring it in as in: use "gates.net"'
            hint = did_you_mean(name.text, scope) or remedy
            raise error(f"there is no net called '{name.text}'", name.span, hint)
        (definition, home), *others = scope[name.text]
        if others:
            where = listing([home.name, *(other.name for _, other in others)])
            raise error(f"both {where} have a net '{name.text}'", name.span, "rename one of them")
        for i, outer in enumerate(self._building):
            if outer is definition:
                circle = " -> ".join(net.name.text for net in (*self._building[i:], outer))
                hint = "a part is spelt out in full, so it cannot contain itself"
                raise error(f"'{name.text}' is a part of itself: {circle}", name.span, hint)
        return definition, home


def _wired_neurons(definition: st.Definition) -> int:
    """How many neurons its own statements name: in layers, and at the ends of edges."""
    sets = Sets(definition, Findings())
    for edges in definition.every(st.Edges):
        for members in edges.chain:
            sets.expand(members)
    return len(sets.places) - len(sets.inputs)


def _called_at(found: Diagnostic, call: st.Call) -> Diagnostic:
    note = f"'{call.part.text}' is called here", call.span
    return found._replace(also=(*found.also[:MOST_CALLS_SHOWN], note))


def by_name(file: st.File) -> dict[str, st.Definition]:
    findings = Findings()
    findings.each_once("the net '{}'", [definition.name for definition in file.definitions])
    findings.raise_errors()
    return {definition.name.text: definition for definition in file.definitions}

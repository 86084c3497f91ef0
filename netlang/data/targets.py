"""Which columns of a table hold what a net should learn."""

from netlang.data import columns
from netlang.data.columns import Match, Names, headed, is_anonymous
from netlang.data.table import Table
from netlang.data.words import last_word
from netlang.errors import Diagnostic, error, listing
from netlang.ir.network import Network, Neuron
from netlang.options.hosts import spelt
from netlang.read import options


def match(table: Table, network: Network, chosen: Names, target: Names) -> Match:
    """By heading where that can be done, and else by place, with a note."""
    inputs = columns.named_inputs(table, network, chosen)
    targets = [table.column(word) for word in options.names(target)]
    targets = targets or _named_targets(table, network, inputs)
    assumed = []
    if not targets:
        targets = _likely_targets(table, network, inputs)
        assumed.append(f"the target from {table.called(targets)}")
    if not inputs:
        rest = [column for column in table.unnumbered if column not in targets]
        inputs = columns.inputs_in_order(table, network, rest)
        assumed.insert(0, f"the inputs from {table.called(inputs)}")
    if both := sorted(set(inputs) & set(targets)):
        message = f"{table.called(both[:1])} is both an input and the target"
        raise error(message, hint=f"pick another {spelt('target')}")
    note = Diagnostic(f"taking {', and '.join(assumed)}", severity="note")
    return Match(inputs, targets, (note,) if assumed else ())


def match_targets(table: Table, network: Network) -> list[int]:
    """For a table of nothing but targets, such as the `y` of `(X, y)`."""
    if len(table.columns) == 1:
        return [0]
    return _by_heading(table, network) or _in_order(table, network, list(table.columns))


def _named_targets(table: Table, network: Network, inputs: list[int]) -> list[int]:
    outputs = list(map(network.neuron, network.outputs))
    if not table.header:
        return columns.by_number(table, network, outputs) if inputs else []
    if not inputs and network.outputs == ("y",) and is_anonymous(outputs[0]):
        return []  # a column y may as well be the second coordinate
    targets = _by_heading(table, network)
    lost = [n.look.heading for n in outputs if n.look.heading and headed(table, n) is None]
    if lost and not targets:
        message = f"{table.name} has no column '{lost[0]}', which is this net's target"
        raise error(message, table.place(0), f"name another with {spelt('target')}")
    return targets


def _by_heading(table: Table, network: Network) -> list[int]:
    """A column for every output, or for none. Outputs for classes share one."""
    targets = []
    for output in map(network.neuron, network.outputs):
        column = headed(table, output)
        if column is None and len(network.outputs) > 1:
            column = _dummy(table, output)
        if column is None:
            return []
        targets.append(column)
    return list(dict.fromkeys(targets))


def _dummy(table: Table, output: Neuron) -> int | None:
    """The column of 0s and 1s for an output's class, headed as in `fruit_apple`."""
    words = (output.name, output.look.words, *(output.look.classes or ()))
    endings = tuple(f"_{word}".casefold() for word in words if word)
    found = [
        column
        for column, heading in enumerate(table.header or ())
        if f"_{heading}".casefold().endswith(endings)
        or f"_{last_word(heading)}".casefold() in endings
    ]
    return found[0] if len(found) == 1 else None


def _likely_targets(table: Table, network: Network, inputs: list[int]) -> list[int]:
    """The column called a target, or else the one of words, or else what the inputs leave."""
    rest = sorted(set(table.unnumbered) - set(inputs))
    needed = len(network.inputs) - len(inputs)  # how many of these must be inputs
    values = set(table.with_values(rest))
    possible = [c for c in rest if not needed or len(values) - int(c in values) == needed]

    called = list(filter(table.is_called_target, rest))
    if needed and table.find("y") in possible:
        called += _beside_y(table, rest, called, possible[-1])
    if called:
        return _only(table, [column for column in called if column in possible] or called)

    # Where a column of words would be left over, places tell nothing: it may be the target itself.
    if 0 < needed <= len(values) < len(rest) and len(rest) > needed + 1:
        return _only(table, possible if len(values) == needed else rest)

    words = list(filter(table.holds_words, possible))
    if words and inputs:  # they may be remarks beside a target of numbers
        return _only(table, words + [c for c in rest if _suits_output(table, network, c)])
    if words:
        return _only(table, _words_or_last(table, network, words, rest[-1]))

    spare = sorted(values)[needed:]
    if not spare:
        table.check_values(rest[:needed])
        raise error(f"{table.name} has no column left for the target", hint="add one")
    if 1 < len(spare) == len(network.outputs):
        return _in_order(table, network, spare)
    return _only(table, spare)


def _beside_y(table: Table, rest: list[int], called: list[int], last: int) -> list[int]:
    """The possible targets in a table with a column y, which may as well be an input."""
    x, y = table.find("x"), table.column("y")
    if x is not None and (called or rest[:2] == [x, y]):
        return []  # the coordinates of a point
    return [y] if x is None and y == rest[0] else [y, last]


def _words_or_last(table: Table, network: Network, words: list[int], last: int) -> list[int]:
    """The possible targets where the inputs go by place, and some columns hold words."""
    if last in words:
        return [last]
    if not _suits_output(table, network, last):
        return words if words == table.unnumbered[:1] else [*words, last]
    are_yes_and_no = table.with_values(words) == words
    return [last] if are_yes_and_no else [*words, last]


def _suits_output(table: Table, network: Network, column: int) -> bool:
    """Whether it has few values, as classes do, or the net's one output can give any number."""
    activation = network.neuron(network.outputs[0]).activation
    if len(network.outputs) == 1 and activation and activation.slope is not None:
        return True
    sample = table.sample(column)
    is_few = len(set(sample)) <= max(2, len(network.outputs)) < len(sample)
    return is_few or set(sample) <= {"-1", "0", "1"}


def _only(table: Table, candidates: list[int]) -> list[int]:
    found = sorted(set(candidates))
    if len(found) == 1:
        return found
    either = listing([table.heading(column) or str(column + 1) for column in found], last="or")
    hint = f"name it by heading or number, as in {spelt('target', found[-1] + 1)}"
    if words := [column for column in found if not table.holds_values(column)]:
        hint += f"; {table.called(words[:1])} holds words, which no input can take"
    raise error(f"it is unclear which column of {table.name} holds the target: {either}", hint=hint)


def _in_order(table: Table, network: Network, found: list[int]) -> list[int]:
    """A column for each output, unless the names on both sides suggest another order."""
    outputs = map(network.neuron, network.outputs)
    if table.header and not all(is_anonymous(n) and headed(table, n) is None for n in outputs):
        names = listing([network.called(name) for name in network.outputs])
        message = f"it is unclear which of {table.called(found)} is for which of {names}"
        raise error(
            message, hint=f"head them as the outputs, or list them in order with {spelt('target')}"
        )
    if len(found) == len(network.outputs):
        columns.check_order(table, found, network.outputs, spelt("target"))
    return found

"""Printing a net as a `.net` file."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from netlang.builder import statements as st
from netlang.ir.network import Network, Reals, Symbol, Value
from netlang.write import spelling
from netlang.write.statements import statements


def write(network: Network) -> str:
    sections = groupby(statements(network), _paragraph)
    paragraphs = [list(map(statement, section)) for _, section in sections]
    paragraphs.append([f"expect {spelling.expectation(e)}" for e in network.expectations])
    body = "\n".join("".join(f"  {line}\n" for line in lines) for lines in paragraphs if lines)
    return spelling.readable(f"net {spelling.name(network.name)} {{\n{body}}}\n")


def _paragraph(said: st.Statement) -> type | None:
    """The declarations come first, and then each kind of statement about neurons."""
    return type(said) if isinstance(said, st.Nodes | st.Edges | st.Equation) else None


def statement(said: st.Statement) -> str:
    match said:
        case st.Title(text):
            return f"title = {spelling.text(text)}"
        case st.Param(name, None):
            return f"param {spelling.value(Symbol(name.text))}"
        case st.Define():
            return f"function {spelling.definition(said)}"
        case st.Equation():
            return spelling.equation(said)
        case st.Param(name, value):
            return f"param {spelling.value(Symbol(name.text))} = {spelling.value(value)}"
        case st.Declare(st.Name("input" | "output" as end), members):
            return f"{end} {_commas(members)}"
        case st.Declare(layer, members):
            return f"layer {spelling.name(layer.text)} = {_commas(members)}"
        case st.Defaults(kind, attributes):
            return kind + _attributes(attributes)
        case st.Nodes(members, attributes):
            return _commas(members) + _attributes(attributes)
        case st.Edges(chain, attributes):
            return " -> ".join(map(_braces, chain)) + _attributes(attributes)
    raise AssertionError(said)


def _commas(members: st.Set) -> str:
    return ", ".join(map(spelling.member, members))


def _braces(members: st.Set) -> str:
    spelt = " ".join(map(spelling.member, members))
    return f"{{{spelt}}}" if len(members) > 1 else spelt


def _attributes(attributes: st.Attributes) -> str:
    return f" [{', '.join(_settings(attributes))}]" if attributes else ""


def _settings(attributes: st.Attributes) -> Iterator[str]:
    for name, value, *_ in attributes:
        if isinstance(value, st.Matrix):
            yield f"{name}=[\n" + "".join(f"    {_row(row)},\n" for row in value.rows) + "  ]"
        elif isinstance(value, list):
            yield f"{name}={_row(value)}"
        elif isinstance(value, Reals):
            yield f"{name}={value}"
        elif isinstance(value, str):
            yield f"{name}={spelling.name(value) if name == 'activation' else spelling.text(value)}"
        else:
            yield f"{name}={spelling.value(value)}"


def _row(values: Iterable[Value]) -> str:
    return f"[{', '.join(map(spelling.value, values))}]"

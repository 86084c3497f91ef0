"""Writing a net as YAML."""

import json
import re
from collections.abc import Iterable

from netlang.ir.network import Network, Reals, Symbol, Value
from netlang.language import statements as st
from netlang.language import writer
from netlang.language.sets import check_text
from netlang.language.writer import statements
from netlang.maths.formula import Tensor


def write(network: Network) -> str:
    sections: dict[str, list[str]] = {"net": [f" {_scalar(network.name)}"]}
    has_arrays = any(node.shape for node in network.inputs)
    for statement in statements(network):
        if has_arrays and isinstance(statement, st.Declare) and statement.layer.text == "input":
            key, piece = "inputs", _input(statement)
        else:
            key, piece = _entry(statement)
        sections.setdefault(key, []).append(piece)
    for expected in network.expectations:
        sections.setdefault("expect", []).append(f"\n  - {_line(writer.expectation(expected))}")
    return writer.readable(
        "".join(f"{key}:{''.join(pieces)}\n" for key, pieces in sections.items())
    )


def _input(declared: st.Declare) -> str:
    value = writer.array(declared.given) if declared.given else None
    return f"\n  {_set_text(declared.members)}: {value or _mapping(_settings(declared.attributes))}"


def _entry(statement: st.Statement) -> tuple[str, str]:
    """The key that a statement goes under, and what it adds there."""
    match statement:
        case st.Title(text):
            return "title", f" {_scalar(text)}"
        case st.Param(name, Tensor() as tensor):
            array = writer.array(tensor) if tensor.is_known else f"{{shape: {list(tensor.shape)}}}"
            return "params", f"\n  {_scalar(name.text)}: {array}"
        case st.Param(name, value) if not isinstance(value, Tensor):
            return "params", f"\n  {_scalar(name.text)}: {_value(value)}"
        case st.Define():
            return "functions", f"\n  - {_line(writer.definition(statement))}"
        case st.Equation():
            return "equations", f"\n  - {_line(writer.equation(statement))}"
        case st.Declare(st.Name("input" | "output" as end), members):
            return f"{end}s", f" {_list(members)}"
        case st.Declare(layer, members):
            return "layers", f"\n  {_scalar(layer.text)}: {_list(members)}"
        case st.Defaults(_, attributes):
            return "defaults", f" {_mapping(_settings(attributes))}"
        case st.Nodes(members, attributes):
            key = _set_text(members)
            # YAML wants a '?' before a key that is a list or a long text.
            head = f"? {key}\n  " if len(members) > 1 or len(key) > 100 else key
            return "nodes", f"\n  {head}: {_mapping(_settings(attributes))}"
        case st.Edges((sources, targets), attributes):
            entries = [
                f"from: {_set_text(sources)}",
                f"to: {_set_text(targets)}",
                *_settings(attributes),
            ]
            tall = any("\n" in entry for entry in entries)
            return "edges", "\n  - " + ("\n    ".join(entries) if tall else _mapping(entries))
    raise AssertionError(statement)


def _scalar(text: str) -> str:
    """Quoted unless every YAML reader would take it for the same text."""
    check_text(text, None)
    typed = text.lower() in ("true", "false", "yes", "no", "on", "off", "null")
    plain = re.fullmatch(r"[^\W\d][\w.]*", text) and not typed
    return text if plain else json.dumps(text, ensure_ascii=False)


def _line(text: str) -> str:
    return text if re.fullmatch(r"-?[\w.][-\w.,=<>!+*/^() ]*", text) else _scalar(text)


def _member_text(member: st.Name | st.Range) -> str:
    if isinstance(member, st.Name) and not re.search(r'^"|\.\.|…', member.text):
        return _scalar(member.text)
    return _scalar(writer.member(member))


def _list(members: st.Set) -> str:
    return f"[{', '.join(map(_member_text, members))}]"


def _set_text(members: st.Set) -> str:
    return _member_text(members[0]) if len(members) == 1 else _list(members)


def _mapping(entries: list[str]) -> str:
    return f"{{{', '.join(entries)}}}"


def _settings(attributes: st.Attributes) -> list[str]:
    return [f"{attribute.name}:{_setting_text(attribute.value)}" for attribute in attributes]


def _setting_text(value: st.Setting) -> str:
    if isinstance(value, st.Matrix):
        return "".join(f"\n      - {_row(row)}" for row in value.rows)
    if isinstance(value, list):
        return f" {_row(value)}"
    return f" {_scalar(str(value)) if isinstance(value, str | Reals) else _value(value)}"


def _row(values: Iterable[Value]) -> str:
    return f"[{', '.join(map(_value, values))}]"


def _value(value: Value) -> str:
    if isinstance(value, Symbol):
        taken = value.name.lower() == "unknown" and not value.negated
        return _scalar(writer.text(value.name) if taken else writer.value(value))
    return "unknown" if value is None else writer.value(value)

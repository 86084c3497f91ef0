"""What netlang keeps in an ONNX model's metadata, and how it tells that this is still true.

| key | value |
|---|---|
| `netlang.inputs`, `netlang.outputs` | the names of the columns, as JSON lists |
| `netlang.source` | the net as a `.net` file, less the edges of `netlang.matrices` |
| `netlang.matrices` | as JSON, the large weight matrices, which only the graph holds |
| `netlang.digest` | SHA-256 of the last two and of all that decides what the graph computes |
"""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from onnx import ModelProto, helper, numpy_helper


class StoredMatrix(NamedTuple):
    tensor: str
    sources: Sequence[str]  # one for each column
    neurons: Sequence[str]  # one for each row


class Original(NamedTuple):
    """The net that a model was written from."""

    source: str
    matrices: list[StoredMatrix]


def attach(
    model: ModelProto, original: Original, inputs: Sequence[str], outputs: Sequence[str]
) -> None:
    entries = {
        "netlang.inputs": json.dumps(inputs),
        "netlang.outputs": json.dumps(outputs),
        "netlang.source": original.source,
        "netlang.matrices": json.dumps([matrix._asdict() for matrix in original.matrices]),
    }
    helper.set_model_props(model, {**entries, "netlang.digest": _digest(model, entries)})


def has_source(model: ModelProto) -> bool:
    return "netlang.source" in _entries(model)


def original(model: ModelProto) -> Original | None:
    """None unless netlang wrote the model, and neither graph nor source was edited since."""
    entries = _entries(model)
    with suppress(KeyError, ValueError, TypeError):
        if entries["netlang.digest"] == _digest(model, entries):
            matrices = [StoredMatrix(**each) for each in json.loads(entries["netlang.matrices"])]
            return Original(entries["netlang.source"], matrices)
    return None


def names(model: ModelProto, end: str) -> list[str]:
    """The names of the `inputs` or the `outputs`, if the model has them."""
    with suppress(KeyError, ValueError, TypeError):
        return list(map(str, json.loads(_entries(model)[f"netlang.{end}"])))
    return []


def _entries(model: ModelProto) -> dict[str, str]:
    return {entry.key: entry.value for entry in model.metadata_props}


def _digest(model: ModelProto, entries: dict[str, str]) -> str:
    """Of values and not of the file's bytes, which differ when another tool only saves it again."""
    graph = model.graph
    content = [
        entries["netlang.source"],
        entries["netlang.matrices"],
        [[entry.domain, entry.version] for entry in model.opset_import],
        [[end.name, _sha256(end.type.SerializeToString())] for end in graph.input],
        [end.name for end in graph.output],
        [
            [node.domain, node.op_type, list(node.input), list(node.output)]
            + [_sha256(attribute.SerializeToString()) for attribute in node.attribute]
            for node in graph.node
        ],
        [
            [t.name, t.data_type, list(t.dims), _sha256(numpy_helper.to_array(t).tobytes())]
            for t in graph.initializer
        ],
    ]
    return _sha256(json.dumps(content).encode())


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()

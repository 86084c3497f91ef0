"""An argument of the wrong type works, or raises NetlangError."""

import inspect
from contextlib import suppress

import numpy as np
import pytest

import netlang

NET = netlang.from_layers([[[1, 1]]], [[-1.5]], "step").expect("y = x1 and x2")
ROWS = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "t": [0, 0, 0, 1]}
STRANGE = [None, 3, 2.5, True, "?", b"x", [], [None], {1: 2}, {1}, object(), np.ones((2, 2))]
CALLS = [
    (NET.set, {"values": {}}),
    (NET.fill, {}),
    (NET.run, {"input": [0, 1]}),
    (NET.trace, {"input": [0, 1]}),
    (NET.predict, {"rows": ROWS, "columns": "a,b"}),
    (NET.predict, {"rows": [[0, 1]]}),
    (NET.run_data, {"data": ROWS, "columns": "a,b"}),
    (NET.table, {}),
    (NET.check, {}),
    (NET.solve, {"data": ROWS}),
    (NET.train, {"data": ROWS}),
    (netlang.new("2-1").train, {"data": ROWS, "epochs": 1}),
    (NET.convert, {}),
    (NET.bytes, {}),
    (netlang.loads, {"text": NET.convert()}),
    (netlang.load, {"path": "specs/and.net"}),
    (netlang.new, {"shape": "2-1"}),
    (netlang.from_layers, {"weights": [[[1]]], "biases": [[0]], "activations": "step"}),
    (netlang.solve, {"table": "0001"}),
]


@pytest.mark.parametrize("function, sound", CALLS, ids=[call[0].__name__ for call in CALLS])
def test_no_raw_error_escapes(function, sound):
    escaped = []
    for name, parameter in inspect.signature(function).parameters.items():
        for value in STRANGE:
            try:
                with suppress(netlang.NetlangError):
                    if parameter.kind is parameter.POSITIONAL_ONLY:
                        function(value)
                    elif parameter.kind is not parameter.VAR_KEYWORD:
                        str(function(**sound | {name: value}))
            except Exception as fault:
                escaped.append(f"{name}={value!r}: {fault!r}")
    assert not escaped, "\n".join(escaped)


def test_what_is_plainly_meant_works():
    assert NET.train(data=ROWS, target=3, freeze=None).score.accuracy == 1
    assert NET.expect(["y = x1", "y = x2"]) == NET.expect("y = x1", "y = x2")


def test_a_text_is_no_flag():
    with pytest.raises(netlang.NetlangError, match="True or False"):
        NET.table(all="no")

"""Rows of data and a net's own expectations, as one set of rows for `solve` to meet."""

import numpy as np

from netlang.batch.examples import Examples, examples, joined
from netlang.errors import error
from netlang.ir.network import Network
from netlang.maths.numbers import spell


def with_expectations(network: Network, data: Examples) -> Examples:
    expected = examples(network)
    both = joined([data, expected])
    count = len(data.scaled)
    rows = list(map(tuple, both.scaled.tolist()))
    shared = [name for name in data.targets if name in expected.targets]
    for name in shared:
        targets = both.targets[name].tolist()
        asked = np.flatnonzero(~np.isnan(both.targets[name])).tolist()
        wanted = {rows[i]: targets[i] for i in asked if i >= count}
        for i in asked:
            if i < count and wanted.get(rows[i], targets[i]) != targets[i]:
                row = ", ".join(map(spell, both.row(i)))
                message = (
                    f"the data and the net's expectations conflict: at {row} the data has"
                    f" {name} = {targets[i]:g}, but {wanted[rows[i]]:g} is expected"
                )
                raise error(message, hint="correct the data, or remove the expectation")
    return both

"""Opening whatever is given as data."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from netlang.data.columns import Names, spellings
from netlang.data.file import open_file
from netlang.data.frame import frame
from netlang.data.rows import Source
from netlang.ir.network import Network


@contextmanager
def open_data(data: Any, network: Network, columns: Names) -> Iterator[Source]:
    if isinstance(data, str | os.PathLike):
        with open_file(data, spellings(network, columns)) as file:
            yield file
    else:
        yield frame(data, len(network.inputs))

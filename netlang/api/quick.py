"""One row at speed, for a net that is run in a loop."""

from netlang.data.row import read_row
from netlang.interpreter.forward import forward
from netlang.ir.complete import CompleteNet
from netlang.maths.arithmetic import Real
from netlang.read.options import Row
from netlang.write.code.quick.passes import Passes
from netlang.write.code.quick.shortcut import Shortcut


class Runner:
    def __init__(self, net: CompleteNet) -> None:
        self._net, width = net, len(net.network.inputs)
        self._shortcut = Shortcut(lambda: Passes(net, width).outputs(), width)

    def run(self, row: Row) -> dict[str, Real]:
        """A plain list needs no reading, unless something in it is out of the ordinary."""
        if type(row) is not list and type(row) is not tuple:
            row = read_row(row, self._net.network)
        outputs: dict[str, Real] | None = self._shortcut.results(row)
        if outputs is None:
            return forward(self._net, read_row(row, self._net.network)).outputs
        return outputs

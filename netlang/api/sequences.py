"""The commands of `Net` that take a recurrent net as it is."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from netlang.errors import Diagnostic, counted, error
from netlang.ir.network import Network
from netlang.ir.recurrent import require_sequences
from netlang.maths.numbers import Number
from netlang.options.hosts import spelt
from netlang.options.training import TrainOptions

# Every command loads this file, so what only a sequence needs is imported where it is used.
if TYPE_CHECKING:
    from netlang.report.sequence import Steps, StepsTrace
    from netlang.training.run import Run


class ClaimRemark(Diagnostic):
    """What unrolling did to a claim, which concerns only the commands that read claims."""


def is_sequence(given: object, network: Network) -> bool:
    """An unrolled net takes a whole sequence as its one row."""
    from netlang.data.row import steps_in

    if network.delays:
        return True
    return isinstance(given, str) and len(steps_in(given)) > 1 and network.unrolled_from is None


def evaluated(network: Network, sequence: Any) -> "Steps":
    from netlang.report.sequence import Steps

    return Steps(network, _rows(sequence, network))


def traced(network: Network, sequence: Any, matrix: bool) -> "StepsTrace":
    from netlang.report.matrix_trace import MatrixTrace
    from netlang.report.row import Trace
    from netlang.report.sequence import StepsTrace

    return StepsTrace(network, _rows(sequence, network), MatrixTrace if matrix else Trace)


def _rows(sequence: Any, network: Network) -> list[list[Number]]:
    """To a net with no memory, `7,5;6,5` may as well be one row from a spreadsheet."""
    from netlang.data.row import read_sequence, steps_in

    if isinstance(sequence, str) and not network.delays:
        cells = [step.strip() for step in steps_in(sequence)]
        are_numbers = all(re.fullmatch(r"[-+−]?[0-9]+(,[0-9]+)?", cell) for cell in cells)
        if are_numbers and len(cells) == len(network.inputs):
            row = ",".join(cell.replace(",", ".") for cell in cells)
            hint = f"for one row, write {spelt('input', row)}; for steps, put each in [ ]"
            raise error("the ';' here may part the values of one row, or steps", hint=hint)
    return read_sequence(sequence, network)


def unrolled_with_notes(network: Network, steps: int) -> tuple[Network, tuple[Diagnostic, ...]]:
    """A row must give every output, so a claim about a shorter sequence has no place there."""
    from netlang.ir.unrolling import unrolled

    kept, remarks = [], []
    for claim in network.expectations:
        about = f"this claim is about {counted(claim.steps, 'step')}"
        hint = f"{spelt('unroll', claim.steps)} takes it whole"
        if claim.inputs is not None and claim.steps < steps:
            remarks.append(
                ClaimRemark(f"{about}, so it is left out", claim.span, hint, severity="warning")
            )
            continue
        if claim.steps > steps:
            message = f"{about}, so it is cut after step {steps:,}"
            remarks.append(ClaimRemark(message, claim.span, hint, severity="note"))
        kept.append(claim)
    return unrolled(replace(network, expectations=tuple(kept)), steps), tuple(remarks)


def trained(network: Network, options: TrainOptions) -> "Run":
    from netlang.training.command import train
    from netlang.training.sequences import train_on_sequence

    if options.data is not None:
        return train_on_sequence(network, options)
    return train(for_training(network), options)


def for_training(network: Network) -> Network:
    """Unrolled as far as its longest claim."""
    from netlang.ir.unrolling import unrolled

    require_sequences(network)
    if not network.expectations:
        hint = "give it sequences to learn, as in: expect [1] [2] [3] -> [1] [3] [6]"
        raise error("this net has nothing to learn from", hint=hint)
    return unrolled(network, max(claim.steps for claim in network.expectations))

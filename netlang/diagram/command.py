"""`draw`: from a net and the options to a figure, or to the frames of one."""

from netlang.diagram import lookup, timeline
from netlang.diagram.figure import Figure
from netlang.errors import error
from netlang.ir.network import Network
from netlang.ir.recurrent import require_no_delays
from netlang.options.drawing import OF_GRADIENTS, DrawOptions
from netlang.options.hosts import spelt


def draw(network: Network, options: DrawOptions) -> Figure:
    for name in options.changed():
        if name in OF_GRADIENTS and not options.grad:
            message = f"{spelt(name).rstrip('=:')} says which gradient to draw"
            raise error(message, hint=f"add {spelt('grad', True)}")
    if options.grad:
        require_no_delays(network)
    if options.focus is not None:
        options = options.replace(focus=lookup.neurons(network, options.focus, "focus on"))
    if network.unrolled_from and options.style != "blocks" and options.show_weights != "matrix":
        network = timeline.with_starts_first(network)
    if options.reveal:
        from netlang.diagram.reveal import Reveal

        return Reveal(network, options)
    return Figure(network, options)

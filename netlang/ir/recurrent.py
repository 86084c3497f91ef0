"""A net with delayed edges, and one step of it as an ordinary net."""

from dataclasses import replace

from netlang.errors import error, spelt
from netlang.ir.network import Input, Network


def require_no_delays(network: Network) -> None:
    """Whatever takes a row at a time must call this, as `complete` does."""
    if network.delays:
        message = f"'{network.name}' has delayed edges, so it works on sequences and not on rows"
        hint = f"give {spelt('unroll', 3)} for the ordinary net over 3 steps"
        raise error(message, network.places.get(network.delays[0].name), hint)


def require_sequences(network: Network) -> None:
    """A rule is about every sequence, and those have no end."""
    for claim in network.expectations:
        if claim.inputs is None:
            hint = (
                f"give {spelt('unroll', 3)} to take every sequence of 3 steps,"
                " or give one, as in: expect [1] [2] [3] -> [1] [3] [6]"
            )
            raise error(
                "this net has delayed edges, so it has no rows for a rule", claim.span, hint
            )


def one_step(network: Network) -> Network:
    """The ordinary net that takes the earlier values, such as s(t−1), as further inputs."""
    if not network.delays:
        return network
    names = {delay.name: delay.shown for delay in network.delays}
    earlier = (Input(x.shown, shape=network.node(x.node).shape) for x in network.delays)
    first, *rest = network.layers
    return replace(
        network,
        inputs=(*network.inputs, *earlier),
        neurons=tuple(neuron.renamed(lambda x: names.get(x, x)) for neuron in network.neurons),
        layers=(first._replace(members=(*first.members, *names.values())), *rest),
        expectations=(),
        delays=(),
    )

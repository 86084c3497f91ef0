"""`draw` and `plot`."""

from typing import Any

import click

from netlang.api.net import Net
from netlang.cli import console, options


@click.command()
@options.reads_a_net
@options.input("Show each neuron's value for these inputs.")
@options.style
@options.choice("--show-bias", ["label", "node", "none"], "node draws a constant 1.")
@options.choice("--show-weights", ["value", "name", "none"], "name writes w₁, w₂ … for exercises.")
@click.option("--direction", metavar="WAY", default="right", help="right, down, left or up.")
@options.theme
@click.option("--focus", metavar="NEURON", help="Fade all but this neuron and its inputs.")
@click.option("--max-neurons", metavar="N", type=int, help="The most to draw of one column.")
@click.option("--digits", default=3, show_default=True, help="Digits of rounded numbers.")
@click.option("--standalone", is_flag=True, help="Make the TikZ a whole document.")
@options.formats("dot", "svg", "png", "pdf", "tex")
@options.output
def draw(net: Net, output: str | None, format: str | None, **looks: Any) -> None:
    """Draw the net's diagram."""
    console.emit(net.draw(**looks), output, format)


@click.command()
@options.reads_a_net
@click.option(
    "--axes", metavar="NAME,NAME", help="The inputs to plot over; by default the first two."
)
@click.option("--at", metavar="NAME=VALUE,…", help="The values of the other inputs.")
@options.choice(
    "--space", ["input", "hidden"], "hidden plots over two hidden neurons.", default="input"
)
@click.option("--neuron", metavar="NAME", help="Whose regions to show; by default the outputs'.")
@options.data
@options.theme
@options.formats("svg", "png", "pdf")
@options.output
def plot(net: Net, output: str | None, format: str | None, **looks: Any) -> None:
    """Plot the points, the regions and the boundary lines."""
    console.emit(net.plot(**looks), output, format)

"""What the playground offers: a few first things to try, and the specs by their titles."""

from typing import TypedDict

INTRODUCTION = (
    "Write a small neural network as a few lines of text, and watch it compute and learn."
    " It all runs in your browser."
)


class Tour(TypedDict):
    title: str
    name: str  # of a spec; empty for an empty editor
    tip: str
    address: str  # the rest of the page's state, as a link has it


TOURS: list[Tour] = [
    {
        "title": "Train a net",
        "name": "classifier.net",
        "tip": "Press Play. Then add neurons until it learns the spiral.",
        "address": "panels=training,plot,figure",
    },
    {
        "title": "Tune a neuron",
        "name": "and.net",
        "tip": "It fires when both inputs are 1. Raise its bias until one is enough.",
        "address": "panels=figure,plot,weights",
    },
    {
        "title": "Follow backpropagation",
        "name": "mazur.net",
        "tip": "Press Next to take the error back, one derivative at a time.",
        "address": "panels=steps&direction=backward",
    },
    {
        "title": "Slide a convolution",
        "name": "convolution.net",
        "tip": "Press Next to move the window, or type over X and K.",
        "address": "panels=steps,weights&step=1",
    },
    {
        "title": "Write your own",
        "name": "",
        "tip": "The figure follows as you type.",
        "address": "panels=source,figure",
    },
]

GROUPS = {
    "One neuron": {
        "and.net": "AND",
        "or.net": "OR",
        "not.net": "NOT",
        "nand.net": "NAND",
        "nor.net": "NOR",
        "and_not.net": "An input that vetoes",
        "and_ge.net": "AND in whole numbers",
        "or3.net": "OR of three inputs",
        "majority.net": "A majority of five",
        "mcculloch_pitts.net": "A McCulloch-Pitts unit",
        "perceptron.net": "The classroom perceptron",
    },
    "Hidden layers": {
        "xor.net": "XOR with sigmoids",
        "xor_equations.net": "XOR as equations",
        "xor_gates.net": "XOR from three gates",
        "xor_relu.net": "XOR with ReLUs",
        "xor_radial.net": "XOR with radial units",
        "own_activation.net": "An activation of your own",
    },
    "Circuits": {
        "gates.net": "Gates to build with",
        "half_adder.net": "A half adder",
        "full_adder.net": "A full adder",
        "adder4.net": "A four-bit adder",
    },
    "Learning": {
        "classifier.net": "A classifier of points",
        "computation_graph.net": "A computation graph",
        "mazur.net": "Backpropagation by hand",
        "encoder.net": "The 8-3-8 encoder",
        "alvinn.net": "ALVINN, which steered a van",
    },
    "Memory": {
        "latch.net": "A latch",
        "serial_adder.net": "A serial adder",
        "lstm.net": "An LSTM",
        "gru.net": "A GRU",
    },
    "Convolution and attention": {
        "convolution.net": "A convolution with pooling",
        "lenet.net": "LeNet-5",
        "attention.net": "Self-attention",
        "transformer.net": "A transformer block",
    },
    "Other formats": {"xor.yaml": "XOR as YAML", "perceptron.dot": "A Graphviz drawing"},
}

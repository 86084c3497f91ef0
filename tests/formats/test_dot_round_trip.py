"""The DOT that `draw` writes: it is the same net again, and an edit of it means what it shows."""

import random
import subprocess
from contextlib import suppress
from xml.etree import ElementTree

import pytest
from conftest import OF_NEURONS, SPECS, needs

import netlang
from netlang.figures.paper import by_graphviz
from netlang.ir.words import quoted

AWKWARD = [
    *("node", "Graph", "h:1", "<b>&alpha;", "50% a_b #1 {x}", r"\input{x}", "a|b", "=1+1", "1"),
    *("Petal.Length", 'say "hi"', r"a\"b", r"\N\n\\ G", "bias", "bias 1", "Σ", "…", "step", "a  b"),
    *("b = 1", "&amp;", "x0", "loss", "名前", "a;b", "a -> b", "// c", "-1"),
]
LABELS = [*AWKWARD, "", "x₁", "h1", r"$\hat{y}$", "$a_1^{(2)}$", r"$\frac{1}{2}$", "α"]
NUMBERS = ["0", "1", "-2", "0.10", "-1/3", "1e-30", "-0.12345678901234567890", "w2", "-w1", '"a=1"']
KINDS = ["step", "sign_ge", "sigmoid", "relu", "leaky_relu", "leaky_relu, slope=1/5"]
COLORS = ["teal", "rebeccapurple", '"#0072b2"', '"#AbC"', "white"]
WHOLE = [path for path in OF_NEURONS if path.name != "alvinn.net"]
AND = netlang.load(SPECS / "and.net")


def random_net(seed):
    rng = random.Random(seed)
    pool = list(map(quoted, rng.sample([*AWKWARD, *(f"h{i}" for i in range(20))], 16)))
    numbers = NUMBERS + rng.choice([[], ["?", "free"]])

    def attributes(*always, **choices):
        choices |= {"label": list(map(quoted, LABELS)), "color": COLORS}
        chosen = [f"{k}={rng.choice(v)}" for k, v in choices.items() if rng.random() < 0.3]
        return f"[{', '.join([*always, *chosen])}]"

    columns = [[pool.pop() for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(2, 4))]
    lines = [f"input {', '.join(columns[0])}", f"output {', '.join(columns[-1][::-1])}"]
    lines += rng.sample(["param w1 = 0.5", "param w2 = -1/7", 'param "a=1" = 3'], 3)
    lines += [f"{x} {attributes(values=['[-1, 1/2]'], heading=[pool[0]])}" for x in columns[0]]
    for depth, column in enumerate(columns[1:], 1):
        is_softmax = len(column) > 1 and rng.random() < 0.3
        if is_softmax or rng.random() < 0.4:
            lines.append(f"layer {pool.pop()} = {', '.join(column)} {attributes()}")
        if is_softmax and depth < len(columns) - 1:
            lines.append(f"{', '.join(column)} [activation=softmax]")
        for name in rng.sample(column, len(column)):
            own = [f"{key}={rng.choice(numbers)}" for key in ("bias", "threshold")]
            own = rng.sample(own, rng.randint(0, 1))
            if not is_softmax:
                own.append(f"activation={rng.choice(KINDS)}")
            if column is columns[-1] and rng.random() < 0.3:
                own.append(f'classes=[{pool[0]}, "0"]')
            lines.append(f"{name} {attributes(*own)}")
            skipping = rng.sample(columns[0], rng.randint(0, 1)) if depth > 1 else []
            for source in columns[depth - 1] + skipping:
                lines.append(f"{source} -> {name} {attributes(f'weight={rng.choice(numbers)}')}")
    if rng.random() < 0.3:
        lines.append(f"title = {quoted(rng.choice(LABELS))}")
    if rng.random() < 0.3:
        lines += ["input z1..zn", f"z1..zn -> {columns[-1][0]}"]
    elif rng.random() < 0.5:
        lines.append(f"expect {columns[-1][0]} = not {columns[0][0]} within 0.1")
    return netlang.loads(f"net {pool[-1]} {{\n" + "\n".join(lines) + "\n}")


def dot(net, **options):
    return net.draw(**options).format("dot")


def rendered(text):
    """The lines of text that a stock `dot` shows."""
    made = subprocess.run(["dot", "-Tsvg"], input=text.encode(), capture_output=True, check=True)
    assert not made.stderr
    pictures = made.stdout.split(b"<?xml")[1:]
    trees = [ElementTree.fromstring(b"<?xml" + picture) for picture in pictures]
    return [line.text.replace("\xa0", " ") for tree in trees for line in tree.findall(".//{*}text")]


@pytest.mark.parametrize("path", WHOLE, ids=lambda path: path.name)
def test_each_spec_comes_back_in_about_a_line_for_each_node_and_edge(path):
    net = netlang.load(path)
    assert netlang.loads(dot(net)) == net
    graph = dot(net).partition("// Graphviz ignores")[0]
    assert graph.count("\n") < 40 + 1.2 * sum(1 + len(n.sources) for n in net.network.neurons)
    assert "pos=" not in graph


WAYS = [{}, {"style": "perceptron"}, {"show_bias": "node", "theme": "dark", "direction": "up"}]


@pytest.mark.parametrize("seed", range(60))
def test_random_nets_come_back(seed):
    net = random_net(seed)
    assert netlang.loads(dot(net, **WAYS[seed % 3])) == net


@needs("dot")
def test_a_stock_dot_takes_random_nets_without_a_warning():
    assert rendered("".join(dot(random_net(seed), **WAYS[seed % 3]) for seed in range(30)))


@needs("dot")
def test_names_and_labels_are_shown_as_typed():
    words = [word for word in AWKWARD if word != "x0"]
    lines = [f"input {quoted(w)}; {quoted(w)} -> y [label={quoted(w)}]" for w in words]
    shown = rendered(dot(netlang.loads("net { output y\n" + "\n".join(lines) + "}")))
    assert {word: shown.count(word) for word in words} == dict.fromkeys(words, 2)


def test_values_and_focus_change_nothing():
    net = netlang.load(SPECS / "xor_relu.net")
    assert netlang.loads(dot(net, input=[1, 1], focus="h1", style="perceptron")) == net


def test_an_edit_of_a_label_is_an_edit_of_the_net():
    edited = dot(AND).replace("x1 -> y [label=0.5", "x1 -> y [weight=9, label=2")
    edited = edited.replace("b = -0.8", "b = −1/3")
    assert netlang.loads(edited) == AND.set({"y.x1": 2, "y.bias": "-1/3"})


def test_what_is_shown_wins_over_how_it_was_typed():
    net = netlang.loads(r'net { input x [label="$\alpha$", color=teal]; output y; x -> y }')
    edited = netlang.loads(dot(net).replace('"α"', "age").replace('"#008080"', "red"))
    assert edited.network.inputs[0].look[:2] == ("age", "red")


def test_a_shared_number_cannot_be_edited_in_one_place():
    net = netlang.loads("net { input a, b; output y; param w = 2; input -> y [weight=w] }")
    with pytest.raises(netlang.NetlangError, match="'w' has another value"):
        netlang.loads(dot(net).replace("w = 2", "w = 3", 1))


@pytest.mark.parametrize("way", ["name", "none"])
@pytest.mark.parametrize("style", ["layers", "perceptron"])
def test_hidden_weights_are_not_in_the_file(way, style):
    net = netlang.loads("""net { input a, b; output y [activation=step, bias=1]; param w = 71
        input -> y [weight=[w, 72]]; expect y = a or b }""")
    text = dot(net, show_weights=way, style=style)
    assert text == dot(net.set({"w": -5, "y.b": 0}), show_weights=way, style=style)
    assert "expect" not in text and netlang.loads(text).network.is_sketch


def test_hidden_biases_come_back_unknown():
    assert netlang.loads(dot(AND, show_bias="none")).network.neurons[0].bias is None


def test_a_graph_that_leaves_nodes_out_is_refused():
    net = netlang.load(SPECS / "alvinn.net")
    with pytest.raises(netlang.NetlangError, match="leaves out some of the net's nodes"):
        netlang.loads(dot(net))
    assert netlang.loads(dot(net, max_neurons=960)) == net


@needs("dot")
@pytest.mark.parametrize(
    ("format", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_graphviz_renders(format, start):
    assert by_graphviz(dot(AND), format).startswith(start)


def test_without_graphviz_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(netlang.NetlangError, match="apt install graphviz"):
        by_graphviz(dot(AND), "svg")


# Formula nodes

# Names that look like something else in a formula: a product, a power, a number or a function.
NAMES = [*AWKWARD, "x·2", "x²", "w1x1", "e", "e1", "exp", "max", "f", "and", "mod", "not", "+"]
NAMES += ["×", "−", "2", "start", "t", "b", "θ", "x_1", "ŷ", "a very long name " * 3 + "indeed"]
NAMES += ["a₁b", "(t-1)", "h(t−1)", "= 1", "a = 1", " a ", "?", "input", "no bias", r"a\nb"]
NAMES += ["$a$", "Count", "linear", "1e-30", "w₁ = 2", r"a \n = 2", "é", "कि", "start = 1"]
PLAIN = ["x", "y", "w", "c", "h", "k", "x1", "x2", "w1", "w2", "h1", "speed", "rate", "α"]
LITERALS = ["0", "1", "2", "-3", "0.5", "0.10", "1/3", "(-2/7)", "1e-30", "2e3"]
BETWEEN = ["+", "+", "-", "*", "*", "*", "/", "mod", "<", ">=", "==", "!=", "and", "xor", "nor"]
CALLS = ["-", "not ", "exp", "abs", "sin", "sigmoid", "tanh", "relu", "leaky_relu", "linear", "OWN"]
REALS = [0.37, -1.25, 2.5, 3, -0.6]


def formula(rng, leaves, depth):
    def inner():
        return formula(rng, leaves, depth - 1)

    if depth == 0 or rng.random() < 0.15:
        return rng.choice(leaves if rng.random() < 0.75 else LITERALS)
    kind = rng.random()
    if kind < 0.55:
        sign = rng.choice(BETWEEN)
        count = rng.choice([2, 2, 3]) if sign in "+*" else 2
        return f" {sign} ".join(f"({inner()})" for _ in range(count))
    if kind < 0.8:
        return f"{rng.choice(CALLS)}({inner()})"
    if kind < 0.87:
        return f"({inner()})^{rng.choice(['2', '3', '-1', f'({inner()})'])}"
    if kind < 0.9:
        return f"if({inner()}, {inner()}, {inner()})"
    if kind < 0.93:
        return f"pair({inner()}, {inner()})"
    arguments = ", ".join(inner() for _ in range(rng.randint(1, 3)))
    return f"{rng.choice(['min', 'max', 'count'])}({arguments})"


def random_formula_text(seed):
    rng = random.Random(seed)
    pool = list(map(quoted, rng.sample(PLAIN + rng.choice([[], NAMES]), 9)))
    inputs, neurons, params = pool[: rng.randint(1, 2)], pool[2 : rng.randint(3, 6)], pool[6:]
    lines = [f"input {', '.join(inputs)} [values=real]", f"output {neurons[-1]}"]
    lines += [f"param {name} = {rng.choice(['2', '-0.5', '1/3', '1e-30'])}" for name in params]
    own = quoted(rng.choice(["own", "own", "f", "f1", "f²", "+", "×", "÷", "a b", "mod", "input"]))
    lines += ["function OWN(n) = n^2 - 1", "function pair(a, b) = a - 2b"]
    is_recurrent = rng.random() < 0.4
    for i, name in enumerate(neurons):
        known = inputs + neurons[:i]
        earlier = [(rng.choice(inputs + neurons), rng.choice([1, 1, 2])) for _ in range(2)]
        earlier = list(dict.fromkeys(earlier)) if is_recurrent else []
        if rng.random() < 0.7:
            leaves = [*known, *known, *params, *(f"{x}(t - {steps})" for x, steps in earlier)]
            right = formula(rng, leaves, rng.choice([0, 1, 1, 1, 2, 2, 4]))
            lines.append(f"{name} = {right if right not in LITERALS else known[-1]}")
            if right.startswith("leaky_relu") and rng.random() < 0.5:
                lines[-1] += " [slope=0.2]"
        else:
            bias = rng.choice(["[]", "[]", "0.5", *params])
            kind = rng.choice(["tanh", "OWN", "linear"])
            lines.append(f"{name} [activation={kind}, bias={bias}]")
            edges = [(x, 0) for x in known] + earlier
            for source, steps in rng.sample(edges, rng.randint(1, min(2, len(edges)))):
                delay = f", delay={steps}" if steps else ""
                weight = rng.choice(["1", "1", "-1", "0.5", *params])
                label = f", label={quoted(rng.choice(NAMES))}" if rng.random() < 0.3 else ""
                lines.append(f"{source} -> {name} [weight={weight}{delay}{label}]")
        lines += [f"{x} [start=0.25]" for x, _ in earlier if rng.random() < 0.2]
    if rng.random() < 0.15:
        sums = (formula(rng, inputs + neurons, rng.randint(0, 1)) for _ in range(2))
        lines += ["output p, q", f"p, q = {rng.choice(['softmax', 'argmax'])}({', '.join(sums)})"]
    if rng.random() < 0.15:
        lines += ["output r", f"r = inner({neurons[-1]}, {rng.choice([*inputs, '2', '-1'])})"]
    for name in inputs + neurons:
        if rng.random() < 0.3:
            lines.append(f"{name} [label={quoted(rng.choice(LABELS + NAMES + PLAIN))}]")
    part = f"z = {formula(rng, ['a', 'b'], 1)} + a * b; y = tanh(z)".replace("OWN", "exp")
    part = f"net inner {{ input a, b; output y; function pair(a, b) = a; {part} }}\n"
    return part + "net n {\n" + "\n".join(dict.fromkeys(lines)).replace("OWN", own) + "\n}"


def random_formula_nets(seed):
    """Some texts are no net, such as one that divides by 0. The next is tried in their place."""
    for attempt in range(100 * seed, 100 * seed + 100):
        with suppress(netlang.NetlangError):
            net = netlang.loads(random_formula_text(attempt))
            return [net, net.unroll(2)] if net.network.delays else [net]
    raise AssertionError("the generator makes no nets")


def computed(net):
    """Every node's value at each of a few steps, or why there is none."""
    width = len(net.inputs)
    rows = [[REALS[(step + i) % len(REALS)] for i in range(width)] for step in range(3)]
    try:
        return net.evaluate(rows).format("json") if net.network.delays else net.run(rows[0])
    except netlang.NetlangError as fault:
        return fault.diagnostics[0].message


@pytest.mark.parametrize("seed", range(150))
def test_random_formula_nets_come_back_and_compute_the_same(seed):
    written, *unrolled = random_formula_nets(seed)
    for net in (written, *unrolled):
        back = netlang.loads(dot(net, **WAYS[seed % 3]))
        assert computed(back) == computed(net)
        # In any format, a part's 2 / 2 comes back as 1, and an unrolled start as a bias.
        if net is written and "r" not in net.outputs:
            assert back == net


@pytest.mark.parametrize(
    "body",
    [
        "y = x * 2",
        "y = x * x",
        "param w = 2; y = w * x",
        "param w = 2; k = w; y = k + x",
        r'param "a\"b" = 2; y = "a\"b" + x',
        'param "x²" = 2; k = "x²"; y = k + x',
        'param "input" = 2; y = "input" + x',
        r'param e = 1e-30; y = x + e [label="\""]',
        "max = x + 1; y = max(max, x)",
        'function "a b"(n) = n^2; y = "a b"(2x)',
        'function "+"(n) = n^2; y = "+"(x); k = y * y',
        "function mod(n) = n mod 2; y = mod(x * x)",
        "p = y(t-1); y = p + x",
        "y = x * y(t-1) [start=2]",
        "y = x(t-2) * x(t-1) + x",
        "a = x * b(t-1); b = x - a(t-1); y = a * b",
        'function "input"(a, b) = a - b; y = "input"(x, 2)',
        "t = x * x; y [activation=tanh]; x -> y [weight=1, delay=1]",
        'x -> y [label=" "]',
        'y = x [classes=["CO₂", "CO2"]]',
    ],
)
def test_what_could_be_misread_comes_back(body):
    net = netlang.loads(f"net n {{ input x; output y; {body} }}")
    assert netlang.loads(dot(net)) == net
    assert netlang.loads(net.convert()) == net


def test_an_earlier_value_and_its_edge_must_agree():
    text = dot(netlang.loads("net n { input x; output y; y = x - y(t-1) }"))
    assert r'"y\nx − y(t−1)"' in text
    with pytest.raises(netlang.NetlangError, match=r"disagree about 'y\(t−1\)'"):
        netlang.loads(text.replace("x − y(t−1)", "x − y(t−2)"))

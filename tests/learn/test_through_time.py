"""Earlier values in formulas, and learning through them."""

import numpy as np
import pytest

import netlang

GATES = "ifgo"  # in PyTorch's order
START = dict(
    zip(
        [kind + gate for kind in "wub" for gate in GATES],
        [0.5, -0.3, 0.8, 0.2, 0.1, 0.4, -0.6, 0.3, 0.0, 1.0, 0.1, -0.2],
        strict=True,
    )
)
INPUTS, TARGETS = [1.0, -0.5, 2.0, 0.25], [0.2, 0.1, 0.6, 0.3]


def lstm(cell):
    numbers = ", ".join(f"{name} = {value}" for name, value in START.items())
    gates = "; ".join(
        f"{g} = {'tanh' if g == 'g' else 'sigmoid'}(w{g}*x + u{g}*h(t-1) + b{g})" for g in GATES
    )
    return netlang.loads(
        f"net lstm {{ input x; output h; param {numbers}; {gates}; {cell}; h = o*tanh(c) }}"
    )


def trained(cell):
    data = np.array(INPUTS)[:, None], np.array(TARGETS)
    net = lstm(cell).train(data=data, rate=0.5, steps=5).net
    return [float(net.get(name)) for name in START]


CELLS = ["c = f*c(t-1) + i*g", "p = c(t-1); c = f*p + i*g"]


@pytest.mark.parametrize("cell", CELLS)
def test_an_lstm_trains_as_in_pytorch(cell):
    torch = pytest.importorskip("torch")
    model = torch.nn.LSTM(1, 1).double()
    learnt = [model.weight_ih_l0, model.weight_hh_l0, model.bias_ih_l0]
    with torch.no_grad():
        model.bias_hh_l0.zero_()
        for tensor, values in zip(learnt, np.reshape(list(START.values()), (3, 4)), strict=True):
            tensor.copy_(torch.tensor(values).reshape(tensor.shape))
    optimizer = torch.optim.SGD(learnt, lr=0.5)
    x, t = (torch.tensor(values, dtype=torch.float64)[:, None] for values in (INPUTS, TARGETS))
    for _ in range(5):
        optimizer.zero_grad()
        (((model(x)[0] - t) ** 2).sum() / 2).backward()
        optimizer.step()
    expected = torch.cat([tensor.flatten() for tensor in learnt]).tolist()
    assert trained(cell) == pytest.approx(expected, abs=1e-12)


def test_a_copy_of_an_earlier_value_adds_no_number():
    assert trained(CELLS[1]) == pytest.approx(trained(CELLS[0]), abs=1e-12)


@pytest.mark.parametrize("cell", ["p = c(t-1); c = k*p + x", "c = k*c(t-1) + x"])
def test_only_the_named_number_is_learnt(cell):
    claim = "expect [1] [1] -> [1] [2] within 0.001"
    net = netlang.loads(f"net n {{ input x; output c; param k = 0.5; {cell}; {claim} }}")
    assert float(net.train().net.get("k")) == pytest.approx(1, abs=0.001)


def test_a_written_weight_on_a_delayed_edge_stays():
    edge = "p [activation=linear]; c -> p [weight=1.2, delay=1]"
    net = netlang.loads(f"net n {{ input x; output c; {edge}; c = p + x }}")
    assert [float(step["c"]) for step in net.run([[1], [1]])] == [1, 2.2]
    assert float(net.get("p.c")) == 1.2


@pytest.mark.parametrize("cell", ["p = y(t-1); y = max(x, p)", "y = max(x, y(t-1))"])
def test_a_claim_about_an_earlier_value_in_a_formula_is_proved(cell):
    net = netlang.loads(f"net n {{ input x [values=real]; output y; {cell} }}").unroll(3)
    assert net.expect("y_3 = max(0, x_1, x_2, x_3)").check()
    assert not net.expect("y_3 = max(x_1, x_2, x_3)").check()


def test_a_figure_shows_an_earlier_value_as_it_is_written():
    net = netlang.loads("net n { input x; output c; c = x + c(t-2)^2 }")
    assert "x + c(t−2)²" in net.draw().format("svg")


@pytest.mark.parametrize("format", ["net", "yaml"])
def test_earlier_values_in_formulas_are_written_back(format):
    net = netlang.loads("net n { input x; output c [start=2]; p = x(t-2); c = p + c(t-1)^2 - x }")
    again = netlang.loads(net.convert(format), format=format)
    assert again.network == net.network
    assert again.run([[1], [2], [3]]) == [{"c": 3}, {"c": 7}, {"c": 47}]
    assert again.unroll(3).run([1, 2, 3]) == {"c_1": 3, "c_2": 7, "c_3": 47}


@pytest.mark.parametrize("ending", [".net", ".yaml", ".dot"])
def test_the_start_of_a_saved_unrolled_net_is_no_number_to_learn(ending, tmp_path):
    net = netlang.loads("net n { input x; output c [start=2]; param k = 3; c = k*c(t-1) + x }")
    path = tmp_path / f"unrolled{ending}"
    (net.unroll(2).draw() if ending == ".dot" else net.unroll(2)).save(path)
    assert netlang.load(path).grad(input=[1, 1], of="c_2").numbers == {"k": 13}

"""Small inputs that trip tools of this kind."""

from decimal import Decimal

import pytest
from conftest import SPECS, one_neuron, process

import netlang

AWKWARD = ["node", "h:1", "<b>&alpha;", "50% a_b #1 {x}", r"\input{x}", "a|b"]


def with_inputs(names):
    listed = ", ".join(f'"{name}"' for name in names)
    return (
        f"net n {{ input {listed}; output y [activation=step, bias=-0.5]; input -> y [weight=1] }}"
    )


def test_a_negative_first_input(netlang_cli):
    assert netlang_cli("run", "specs/perceptron.net", "--input", "-1,1").stdout == "y = -1\n"


@pytest.mark.parametrize(("row", "numbers"), [("0,-40", [0, -40]), ("1e300,0", [1e300, 0])])
def test_sigmoids_do_not_overflow(netlang_cli, row, numbers):
    result = netlang_cli("run", "specs/xor.net", "--input", row)
    assert (result.stdout, result.stderr) == ("y = 0.0000\n", "")
    assert netlang.load(SPECS / "xor.net").predict(numbers)[0] == pytest.approx(
        9.3576e-14, rel=1e-4
    )


@pytest.mark.parametrize(
    ("neuron", "wanted"), [(("step", -0.3, 0.1, 0.2), 0), (("step_ge", -0.8, 0.1, 0.7), 1)]
)
def test_a_tie_on_paper_is_a_tie_everywhere(netlang_cli, saved, neuron, wanted):
    path = saved(one_neuron(*neuron))
    for result in (
        netlang_cli("run", path, "--input", "1,1", "--format", "csv"),
        netlang_cli("table", path, "--format", "csv"),
        netlang_cli("run", path, "--data", "-", stdin="0.5,0\n1,1\n"),
    ):
        assert result.stdout.endswith(f"\n1,1,{wanted}\n") and "a tie at y" in result.stderr
    for rows in ([[1, 1]], [[1, 1], [0.5, 0]]):
        with pytest.warns(netlang.TieWarning, match="a tie at y on 1 row"):
            assert netlang.load(path).predict(rows)[0, 0] == wanted


@pytest.mark.parametrize("row", ["0,1,1", "nan", "nan,1", "1,,0", "", "x1=0", "0,x2=1"])
def test_a_bad_row_names_the_inputs(netlang_cli, row):
    assert "x1 and x2" in netlang_cli("run", "specs/xor.net", "--input", row, status=2).stderr


def test_yaml_numbers_are_as_written():
    text = (
        "inputs: [a, b, c]\noutputs: [y]\nedges:\n- {from: input, to: y, weight: [1e-3, -.5, 010]}"
    )
    assert netlang.loads(text).network.neurons[0].weights == (Decimal("0.001"), Decimal("-0.5"), 10)


def test_yaml_words_stay_words_and_keys_cannot_repeat():
    text = "inputs: [on]\noutputs: [yes]\nedges: [{from: on, to: yes}]\n"
    assert list(netlang.loads(text).network.index) == ["on", "yes"]
    with pytest.raises(netlang.NetlangError, match=r"(?s):6:3: error.*:5:3: note"):
        netlang.loads(text + "nodes:\n  h1: {bias: 1}\n  h1: {bias: 2}")


def test_a_neuron_with_only_a_bias():
    net = netlang.loads(
        one_neuron("linear", 0, 1, more="c [bias=3, activation=relu]; c -> y [weight=2]")
    )
    assert net.run([1]) == {"y": 7} and net.predict([[0.5]]).tolist() == [[6.5]]


def test_a_cycle_is_printed():
    with pytest.raises(netlang.NetlangError, match="a -> b -> a"):
        netlang.loads("net n { input x; output b; x -> a; a -> b; b -> a }")


def test_a_misspelt_target_is_named():
    with pytest.raises(netlang.NetlangError, match="'hl' reaches no output"):
        netlang.loads("net n { input b; output y; h1 [bias=1]; b -> hl; h1 -> y }")


def test_a_bom_crlf_and_a_pasted_minus(saved):
    clean = (SPECS / "nand.net").read_text()
    dirty = "\ufeff" + clean.replace("\n", "\r\n").replace("-0.5", "−0.5")
    assert netlang.load(saved(dirty)) == netlang.loads(clean)


@pytest.mark.parametrize(
    "env", [{"LC_ALL": "C", "PYTHONUTF8": "0"}, {"PYTHONIOENCODING": "cp1252"}]
)
def test_output_in_any_locale(env):
    result = process("run", "specs/xor.net", "--input", "0,1", "--trace", env=env)
    assert result.returncode == 0 and "20·1 − 30) = sigmoid(−10) ≈" in result.stdout.decode()


def test_neurons_keep_their_declared_order():
    net = netlang.loads("net n { input x; output y; x -> {h3 h1 h2} -> y; h1; h2; h3 }")
    assert net.network.columns[1] == ("h1", "h2", "h3")


def test_names_stay_text_in_markdown():
    from markdown_it import MarkdownIt

    tokens = (
        MarkdownIt()
        .enable("table")
        .parse(netlang.loads(with_inputs(AWKWARD)).table().format("markdown"))
    )
    cells = [token.children for token in tokens if token.type == "inline"][: len(AWKWARD)]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", n)] for n in AWKWARD
    ]


def test_a_name_is_no_formula_in_a_spreadsheet():
    assert (
        netlang.loads(with_inputs(["=1+1", "@a"])).table().format("csv").startswith("'=1+1,'@a,y\n")
    )

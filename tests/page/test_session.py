"""What Python answers the page, through the one entry point that both of its hosts use."""

import json
import math
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest

import netlang
from netlang.commands.loading import chosen
from netlang.document.labels import in_plain_letters
from netlang.errors import either, error, hosted_by, spelt
from netlang.formats.opener import Opener
from netlang.options import ReadOptions
from netlang.page import protocol
from netlang.page.lesson import reason
from netlang.page.session import Carried, Session

SPECS = Path(__file__).parents[2] / "specs"
PANELS = ["figure", "plot", "table", "trace", "checks", "steps", "training"]
LINE = "net n { input x1, x2; output y [activation=step, bias=-1/2]; %s }"
FRACTIONS = LINE % "x1 -> y [weight=100/301]; x2 -> y [weight=1]"
SHAPES = {
    "figure": protocol.FigurePanel,
    "plot": protocol.Plot,
    "table": protocol.TablePanel,
    "trace": protocol.TracePanel,
    "checks": protocol.Checks,
    "steps": protocol.Steps,
    "training": protocol.TrainingPanel,
}


def opened(net):
    """A spec by its name, or a source."""
    if "{" in net:
        return Session("n.net", net)
    return Session(str(SPECS / net), None, Opener)


def ask(net, **request):
    session = opened(net) if isinstance(net, str) else net
    return json.loads(session.answer(json.dumps(request)), parse_constant=pytest.fail)


def is_inside(point, rings):
    x, y = point
    sides = (side for ring in rings for side in zip(ring, [*ring[1:], ring[0]], strict=True))
    crossed = [
        (a, b)
        for (a, b), (c, d) in sides
        if (b > y) != (d > y) and x < a + (y - b) * (c - a) / (d - b)
    ]
    return len(crossed) % 2 == 1


@pytest.mark.parametrize("spec", sorted(path.name for path in SPECS.iterdir()))
def test_each_panel_of_each_spec_is_shown_or_has_a_reason(spec):
    session = opened(spec)
    answer = ask(session, panels=PANELS, step=1, copy=True)
    assert answer["copy"] == answer["source"] == (SPECS / spec).read_text()
    assert answer["values"]["faults"] == {}
    for panel in PANELS:
        if "reason" in answer[panel]:
            assert panel not in answer["controls"]["suited"]
            assert answer[panel]["reason"].endswith(".")
        else:
            assert answer[panel].keys() == SHAPES[panel].__annotations__.keys()
    root = ElementTree.fromstring(answer["figure"]["svg"])
    zoom = answer["figure"]["width"] / float(root.get("viewBox").split()[2])
    smallest = min(float(x.get("font-size")) for x in root.iter() if x.get("font-size"))
    assert smallest * zoom > (8 if answer["controls"]["grids"] else 11)  # those have subscripts
    for slider in answer["controls"]["sliders"][:2]:
        moved = ask(session, set={slider["name"]: "7/3"}, panels=[], copy=True)
        copied = netlang.loads(moved["copy"])
        assert copied.get(slider["name"]) == Fraction(7, 3)


def test_inputs_start_from_the_example_and_take_any_value():
    answer = ask("mazur.net")
    assert [each["start"] for each in answer["controls"]["inputs"]] == ["0.05", "0.10"]
    assert answer["values"]["outputs"] == "o1 = 0.7514; o2 = 0.7729"  # as Mazur has them
    answer = ask("and.net", row={"x1": "4/3", "x2": "1/3"})
    assert "0.5·4/3" in answer["trace"]["html"].replace("(", "").replace(")", "")
    assert (answer["values"]["outputs"], answer["table"]["current"]) == ("y = 1", -1)


def test_a_wide_net_takes_a_row_as_text():
    session = opened("alvinn.net")
    first = ask(session, panels=[])
    assert first["controls"]["row_text"].count(",") == 959
    assert "960 inputs are too many" in " ".join(first["controls"]["remarks"])
    ones = ask(session, panels=[], row_text=",".join("1" * 960))
    assert ones["values"]["outputs"] != first["values"]["outputs"]
    assert "2 values for 960" in ask(session, row_text="1,2")["values"]["faults"]["row_text"]


def test_a_recurrent_net_takes_a_sequence():
    answer = ask("latch.net", row_text="1,0; 0,0; 0,1", panels=["table", "steps"])
    assert answer["values"]["outputs"] == "step 1: q = 1; step 2: q = 1; step 3: q = 0"
    assert answer["steps"]["count"] == 3


def test_one_hot_inputs_start_with_one_on():
    answer = ask("encoder.net")
    assert [each["start"] for each in answer["controls"]["inputs"]] == list("10000000")
    assert answer["controls"]["suited"] == ["figure", "checks"]
    assert [spot["name"] for spot in answer["figure"]["spots"]] == [f"x{i + 1}" for i in range(8)]


@pytest.mark.parametrize(("spec", "wanted"), [("and.net", "-0.25"), ("xor.net", "-11")])
def test_a_slider_stops_at_round_numbers(spec, wanted):
    for slider in ask(spec)["controls"]["sliders"]:
        low, high, step = (Fraction(str(slider["scale"][key])) for key in ("min", "max", "step"))
        assert (Fraction(wanted) - low) % step == (Fraction(slider["start"]) - low) % step == 0
        assert (high - low) / step <= 400


def test_fractions_keep_their_text_and_have_a_position():
    sliders = ask(FRACTIONS)["controls"]["sliders"]
    assert [(s["start"], s["position"]) for s in sliders[:2]] == [
        ("-1/2", -0.5),
        ("100/301", 100 / 301),
    ]


def test_a_formula_has_sliders_for_its_named_numbers():
    answer = ask(
        "net n { param c = 3; input x; output y; y = c * x^2 }", set={"c": "5"}, row={"x": "2"}
    )
    assert [slider["name"] for slider in answer["controls"]["sliders"]] == ["c"]
    assert answer["values"]["outputs"] == "y = 20"
    assert "once it has a name" in answer["controls"]["remarks"][0]


@pytest.mark.parametrize("text", ["", "abc", "1/0", "?", "1e999", "<b>", "1,2"])
def test_a_bad_number_is_told_and_not_used(text):
    answer = ask("and.net", row={"x1": text}, set={"y.bias": text, "gone": "1"})
    assert answer["values"]["faults"].keys() == {"x1", "y.bias", "gone"}
    assert answer["stamps"]["figure"] == ask("and.net")["stamps"]["figure"]


def test_training_goes_on_from_the_last_good_number():
    train = {"epochs": 1}
    answer = ask("xor.net", set={"y.bias": "9,5"}, last_good={"y.bias": "7"}, train=train)
    assert answer["training"] == ask("xor.net", set={"y.bias": "7"}, train=train)["training"]
    assert answer["values"]["faults"] == {}  # the trained number has replaced the bad text


def test_only_what_changed_is_sent():
    session = opened("xor.net")
    have = ask(session)["stamps"]
    assert ask(session, have=have).keys() == {"stamps"}
    answer = ask(session, have=have, set={"y.bias": "-100"})
    assert answer.keys() == {"stamps", "values", "figure", "plot", "table", "checks", "trace"}
    assert answer["checks"]["checks"] == [
        {"state": "fails", "text": "y = x1 xor x2 fails on 2 of 4 rows"}
    ]


def test_the_regions_of_xor_hold_the_rows_that_are_on():
    (sheet,) = ask("xor.net")["plot"]["sheets"]
    rings = sheet["regions"][-1]["rings"]
    assert [is_inside(row, rings) for row in [(0, 0), (0, 1), (1, 0), (1, 1)]] == [0, 1, 1, 0]
    assert (sheet["x"]["name"], sheet["x"]["input"], sheet["y"]["input"]) == ("x₁", "x1", "x2")
    line = next(item for item in sheet["items"] if item["kind"] == "line")
    assert [x + y for x, y in line["pieces"][0]] == pytest.approx([1.5, 1.5])


def test_what_is_skipped_has_its_reason():
    answer = ask("net n { input x; output y; x -> y }", panels=PANELS)
    assert "svg" in answer["figure"]
    assert "No activation is given for y" in answer["controls"]["remarks"][0]
    assert all("No activation" in answer[panel]["reason"] for panel in PANELS[1:])
    wide = "net n { input x1..x20; output y [activation=step]; input -> y; expect y = x1 }"
    assert "over 65,536 rows" in ask(wide)["checks"]["reason"]


def test_a_row_with_no_value_keeps_the_figure():
    answer = ask("net n { input x; output y; y = 1 / x }")
    assert answer["figure"]["notes"][0].startswith("No values are shown.")


def test_the_steps_go_forward_and_back():
    session = opened("mazur.net")
    forward = ask(session, panels=["steps"], step=99)["steps"]
    assert (forward["step"], forward["count"]) == (4, 4)
    assert forward["lines"][-1].endswith("0.773")
    asked = {"panels": ["steps"], "direction": "backward"}
    first = ask(session, step=1, **asked)["steps"]
    assert (first["target"], first["lines"][-1][-5:]) == ("o1=0.01,o2=0.99", "0.298")
    steps = [ask(session, step=i, **asked)["steps"] for i in range(first["count"] + 1)]
    assert any("0.0822" in "".join(step["lines"]) for step in steps)  # Mazur's ∂E/∂w₅
    assert ask("xor.net", row={"x1": "1"}, **asked)["steps"]["target"] == "y=1"
    assert "flat" in ask("and.net", **asked)["steps"]["reason"]


def test_an_argmax_steps_through_its_sums_and_then_chooses():
    net = """net n { input x; output a, b [activation=argmax, bias=0]
    x -> a [weight=2]; x -> b [weight=3] }"""
    steps = [ask(net, panels=["steps"], row={"x": "1"}, step=i)["steps"] for i in (1, 2, 3)]
    assert [step["lines"][-1].split(" = ")[-1] for step in steps] == ["2", "3", "(0, 1)"]


def test_a_crowded_figure_has_its_weights_only_when_enlarged():
    session = opened("encoder.net")
    small, large = (ask(session, width=860, is_enlarged=x)["figure"] for x in (False, True))
    assert small["height"] <= 640 < large["height"]
    assert ("left off" in small["notes"][0], large["notes"]) == (True, [])


def test_a_step_of_training_is_that_of_the_chain_rule():
    net = (
        "net n { input x; output y [activation=sigmoid, bias=0]; x -> y [weight=0]; expect 2 -> 1 }"
    )
    found = ask(net, train={"epochs": 1, "rate": "1/2"})["training"]
    assert found["set"] == {"y.bias": "0.0625", "y.x": "0.125"}  # ½·(1 − ½)·¼·x
    assert (found["epoch"], found["loss"]) == (1, 0.125)


def played(session, slices, **request):
    found = ask(session, panels=[], train={"scramble": 1}, **request)["training"]
    for _ in range(slices):
        request |= {"set": found["set"], "epoch": found["epoch"], "train": {"epochs": 10**6}}
        found = ask(session, panels=[], **request)["training"]
    return found


def test_playing_learns_the_expectations_and_a_toy_set():
    assert played(opened("and.net"), 1)["is_done"]
    assert played(opened("mcculloch_pitts.net"), 1)["text"].endswith("the expectations hold")
    session = opened(netlang.new("2-6-1").convert())
    found = played(session, 3, data="circles")
    assert found["epoch"] == 150
    assert found["loss"] < 0.1
    (sheet,) = ask(session, set=found["set"], data="circles")["plot"]["sheets"]
    assert is_inside((0, 0), sheet["regions"][3]["rings"])
    assert not is_inside((1, 0), sheet["regions"][3]["rings"])


def test_a_recurrent_net_learns():
    net = """net n { input x; output s [activation=linear]; x -> s; s -> s [delay=1]
    expect [1] [2] [1] -> [1] [3] [4] within 0.01 }"""
    found = played(opened(net), 3)
    assert math.isclose(float(found["set"]["s.s.delay1"]), 1, abs_tol=0.01)


def test_the_copy_keeps_comments_and_changes_the_right_number():
    text = (SPECS / "and.net").read_text()
    copy = ask("and.net", set={"y.x2": "-1/4"}, copy=True)["copy"]
    assert copy == text.replace("x2 -> y [weight=0.5]", "x2 -> y [weight=-1/4]")
    copy = ask("xor.net", set={"h1.x1": "3"}, copy=True)["copy"]
    assert copy.startswith("// XOR needs")
    assert netlang.loads(copy) == netlang.load(SPECS / "xor.net").set({"h1.x1": 3})


def test_the_copy_holds_what_the_options_did():
    session = Session(str(SPECS / "and.net"), None, Opener, ReadOptions(set="y.bias=-0.1"))
    assert "bias=-0.1]" in ask(session, copy=True)["copy"]


def test_a_broken_source_has_its_place_and_can_be_copied():
    text = "net n {\n  input x\n  output y [activation=sigmod]\n  x -> y\n}"
    answer = ask("xor.net", source=text, copy=True)
    (found,) = answer["messages"]
    assert (found["line"], found["column"], found["length"]) == (3, 24, 6)
    assert answer["copy"] == text
    assert "figure" not in answer["stamps"]


def test_a_source_from_the_page_uses_only_what_the_host_allows(tmp_path):
    (tmp_path / "own").mkdir()
    for name in ("used.net", "other.net"):
        (tmp_path / name).write_text(FRACTIONS)
    text = 'use "../used.net"\nnet m { input a, b; output y; y = n(a, b) }'
    (tmp_path / "own" / "m.net").write_text(text)
    session = Session(str(tmp_path / "own" / "m.net"), None, Opener)
    assert "figure" in ask(session, source=text + "\n// edited")
    answer = ask(session, source=text.replace("used", "other"), name="../m.net")
    assert "outside the folder" in answer["messages"][0]["message"]
    assert answer["messages"][0]["line"] == 1


def test_an_edited_source_still_reads_through_the_opener_of_its_host():
    text = 'use "../used.net"\nnet m { input a, b; output y; y = n(a, b) }'
    session = Session("m.net", text, lambda: Carried({"../used.net": FRACTIONS}))
    assert "figure" in ask(session, source=text + "\n// edited")
    answer = ask(session, source=text.replace("../used", "specs/and"))
    assert "does not carry" in answer["messages"][0]["message"]


BAD = ["", "[]", "null", '{"row": []}', '{"row": {"x1": 1}}', '{"step": -1}', '{"step": 1.5}']
BAD += ['{"panels": ["nope"]}', '{"panels": [[]]}', '{"rows": {}}', '{"train": {"epochs": true}}']


@pytest.mark.parametrize("text", [*BAD, pytest.param("[" * 10**5, id="deep")])
def test_a_bad_request_is_refused(text):
    assert json.loads(opened("xor.net").answer(text)).keys() == {"refused"}


@pytest.mark.parametrize(
    ("panel", "asked"),
    [
        ("plot", {"axes": ["x1", "x1"]}),
        ("plot", {"axes": ["nope"]}),
        ("plot", {"neuron": "x1"}),
        ("plot", {"data": "/etc/passwd"}),
        ("steps", {"direction": "backward", "target": "1,2"}),
        ("training", {"train": {"epochs": 1, "rate": "-1"}}),
    ],
)
def test_a_bad_choice_costs_only_its_panel(panel, asked):
    answer = ask("xor.net", panels=["figure", panel], **asked)
    assert answer[panel]["reason"]
    assert "svg" in answer["figure"]


def test_labels_stay_text():
    net = LINE % 'title = "<script>"; x1 [label="<img src=x>"]; input -> y [weight=1]'
    answer = ask(net, panels=PANELS, step=1)
    marked_up = answer["figure"]["svg"] + answer["table"]["html"] + answer["trace"]["html"]
    assert "&lt;img" in marked_up
    assert "<img" not in marked_up
    assert "<script" not in marked_up
    assert answer["plot"]["sheets"][0]["x"]["name"] == "<img src=x>"


def test_maths_in_a_plot_comes_as_plain_letters():
    assert in_plain_letters(r"$\alpha_1^{(2)}$ costs \$2, $x_{b}$") == "α₁⁽²⁾ costs $2, x_b"


def test_heavy_packages_wait_or_never_come():
    script = f"""
import json, sys
from netlang.page.session import Session
session = Session({str(SPECS / "xor.net")!r})
session.answer('{{"panels": ["figure", "trace", "steps"]}}')
print("numpy" in sys.modules)
session.answer(json.dumps({{"panels": {PANELS}, "train": {{"epochs": 1}}, "data": "moons"}}))
print({{"matplotlib", "PIL", "click", "yaml", "highspy"}} & sys.modules.keys())
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout == "False\nset()\n"


def test_on_a_phone_the_figure_runs_downwards_and_fits():
    for width, is_downwards in ((364, True), (850, False)):
        figure = ask("xor.net", width=width)["figure"]
        first, second = (spot["box"] for spot in figure["spots"])
        assert (first[1] == second[1]) == is_downwards
        assert figure["width"] <= width * 1.15  # which the page shrinks it by


@pytest.mark.parametrize("spec", ["computation_graph.net", "own_activation.net", "mazur.net"])
def test_no_table_opens_that_lacks_the_nets_own_example(spec):
    assert "table" not in ask(spec)["controls"]["suited"]


@hosted_by("page")
def test_a_reason_names_no_option():
    hint = either(f"try {spelt('rate', 0.1)}", f"{spelt('scale', True)} if the inputs are large")
    assert reason(error("the weights grew", hint=hint)) == "The weights grew. Try the rate 0.1."
    assert reason(error("it is fixed", hint=f"give {spelt('freeze', 'y')}")) == "It is fixed."


def test_an_edit_keeps_its_uses_and_the_files_net_is_not_built(saved, tmp_path, monkeypatch):
    saved(FRACTIONS, "parts.net")
    (tmp_path / "week").mkdir()
    text = 'use "../parts.net"\nnet %s { input a; output b; a -> b }'
    session = Session(str(tmp_path / "week/n.net"), text % "runaway", Opener)
    built = []

    def spy(file, *rest):
        net = chosen(file, *rest)
        built.append(net.network.name)
        return net

    monkeypatch.setattr("netlang.page.session.chosen", spy)
    assert ask(session, source=text % "edited", panels=[])["controls"]["title"] == "edited"
    assert built == ["edited"]


@pytest.mark.parametrize("spec", ["classifier.net", "xor.net", "mazur.net", "encoder.net"])
@pytest.mark.parametrize("sizes", [[], [1], [3, 2]])
def test_a_resized_net_keeps_its_inputs_and_outputs(spec, sizes):
    old, new = (
        netlang.load(SPECS / spec),
        netlang.loads(ask(spec, resize=sizes)["resized"]["source"]),
    )
    assert (new.network.inputs, new.outputs) == (old.network.inputs, old.outputs)
    assert list(map(len, new.network.columns[1:-1])) == sizes


def test_the_first_example_is_as_the_buttons_write_it():
    assert not ask("classifier.net", resize=[5])["resized"]["is_lossy"]


@pytest.mark.parametrize("spec, sizes", [("and.net", [2]), ("classifier.net", [10**6])])
def test_what_cannot_be_resized(spec, sizes):
    assert "reason" in ask(spec, resize=sizes)["resized"]


def test_the_outputs_of_a_cell_stand_in_one_line():
    outputs = ask("lstm.net", row_text="1,0; 0,1")["values"]["outputs"]
    assert outputs == "step 1: h = [0.2564, 0.0000]; step 2: h = [0.0909, 0.2522]"

"""A reveal's numbered files, and its size on a slide."""

import shutil

import pytest
from conftest import SPECS

import netlang


@pytest.mark.parametrize("ending", ["svg", "png"])
def test_a_shorter_reveal_removes_the_earlier_frames_and_nothing_else(ending, tmp_path):
    def step(number):
        return tmp_path / f"step-{number:02}.{ending}"

    graph = netlang.load(SPECS / "computation_graph.net")
    graph.draw(grad=True, of="f", reveal=True).save(tmp_path / f"step.{ending}")
    step(5).write_bytes(step(5).read_bytes().replace(b"\n", b" \n", 1))  # edited
    shutil.copy(step(6), step(20))  # kept under another name
    graph.draw().save(step(21))  # no frame
    step(22).mkdir()
    reveal = netlang.load(SPECS / "and.net").draw(input=[1, 1], reveal=True)
    reveal.save(tmp_path / f"step.{ending}")
    assert sorted(tmp_path.iterdir()) == [step(number) for number in (1, 2, 5, 20, 21, 22)]


def test_a_reveal_fits_a_slide_with_all_of_its_weights():
    reveal = netlang.load(SPECS / "mazur.net").draw(grad=True, reveal=True, width="11.5cm")
    scene = reveal.frames[-1].scene
    assert scene.height <= 235 and not reveal.notes()
    assert min(label.text.size for label in scene.labels) >= 6


def test_columns_of_one_length_share_their_rows():
    scene = netlang.load(SPECS / "mazur.net").draw(grad=True).scene
    assert len({round(shape.centre[1], 6) for shape in scene.shapes}) == 2


@pytest.mark.parametrize("show_bias", ["label", "node"])
def test_a_neuron_without_a_bias_shows_none(show_bias):
    net = netlang.loads("net n { input x; output y [activation=relu]; x -> y [weight=2] }")
    scene = net.draw(show_bias=show_bias).scene
    assert not [item for item in scene.items() if item.key.kind in ("bias", "constant")]


def test_a_graph_of_blocks_says_why_it_is_no_net(tmp_path):
    netlang.load(SPECS / "xor.net").draw(style="blocks").save(tmp_path / "xor.dot")
    with pytest.raises(netlang.NetlangError, match='without style="blocks"'):
        netlang.load(tmp_path / "xor.dot")

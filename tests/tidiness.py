"""Geometry of figures, measured on the finished scene with none of the layout's own code."""

import itertools

import numpy as np


def along(arrow):
    """Points on an arrow, less than a point apart."""
    controls, found = np.array(arrow.points), []
    for i in range(0, len(controls) - 1, 3):
        a, b, c, d = controls[i : i + 4]
        t = np.linspace(0, 1, int(2 * np.hypot(*(d - a))) + 2)[:, None]
        found.append((1 - t) ** 3 * a + 3 * (1 - t) * t * ((1 - t) * b + t * c) + t**3 * d)
    return np.concatenate([*found, [arrow.tip or arrow.points[-1]]])


def distance(points, centre, width, height, corner=0.0):
    """From a box with round corners; negative inside."""
    beyond = abs(np.asarray(points) - centre) - (width / 2 - corner, height / 2 - corner)
    return np.hypot(*np.maximum(beyond, 0).T) + np.minimum(beyond.max(axis=-1), 0) - corner


def holder(scene, label):
    """The shape of its own node that a label is written in, if there is one."""
    for shape in scene.shapes:
        is_own = (shape.key.node, shape.key.column) == (label.key.node, label.key.column)
        if is_own and distance(label.centre, *shape[1:5]) < 0:
            return shape
    return None


def assert_tidy(scene):
    lines = [along(arrow) for arrow in scene.arrows]
    boxes = [(label.centre, label.text.width, label.text.height) for label in scene.labels]
    for (x, y), width, height in boxes + [shape[1:4] for shape in scene.shapes]:
        assert width / 2 <= x <= scene.width - width / 2, "clipped"
        assert height / 2 <= y <= scene.height - height / 2, "clipped"
    for a, b in itertools.combinations(boxes, 2):
        assert distance(a[0], b[0], a[1] + b[1], a[2] + b[2]) > 0, "two labels touch"
    for line in lines:
        assert (line >= 0).all() and (line <= (scene.width, scene.height)).all(), "clipped"
        for shape in scene.shapes:
            assert distance(line, *shape[1:5]).min() > -0.1, "an edge runs through a neuron"
    for a, b in itertools.combinations(scene.shapes, 2):
        apart = distance(a.centre, b.centre, a.width + b.width, a.height + b.height)
        assert apart > 0 or a.centre == b.centre, "two neurons touch"
    for label, (centre, width, height) in zip(scene.labels, boxes, strict=True):
        if shape := holder(scene, label):
            corners = centre + np.array([[1, 1], [1, -1]]) * (width / 2, 0.35 * height)
            assert distance(corners, *shape[1:5]).max() < 0, "it sticks out"
            continue
        for shape in scene.shapes:
            size = shape.width + width, shape.height + height
            assert distance(centre, shape.centre, *size, shape.corner) > 0, "a label on a neuron"
        gaps = [distance(line, centre, width, height).min() for line in lines]
        crossing = [i for i, gap in enumerate(gaps) if gap < -0.5]
        own = [i for i, a in enumerate(scene.arrows) if label.on_edge and a.key == label.key]
        assert crossing == own, "a line through a label"
        if label.on_edge:
            assert [np.argmin([distance(line, centre, 0, 0).min() for line in lines])] == own


def weights_written(scene):
    return sum(label.on_edge for label in scene.labels)

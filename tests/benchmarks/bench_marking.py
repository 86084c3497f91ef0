import json
import random

from timing import SPECS, command, race

ANSWER = """net xor {{
  input x1, x2
  output y
  node [activation=step]
  h1 [bias={low}]; h2 [bias={high}]; y [bias=-0.5]
  {{x1 x2}} -> {{h1 h2}} [weight={weight}]
  h1 -> y [weight=1]
  h2 -> y [weight={veto}]
}}"""


def answer(i, draw):
    """Every second one is right. The others have a slip, or a fault that no slip explains."""
    weight = 2 * draw.randint(1, 500)
    numbers = {"weight": weight, "low": -weight // 2, "high": -3 * weight // 2, "veto": -2}
    faults = [{"low": weight // 2}, {"high": 0}, {"low": -weight}, {"veto": 1}]
    if i % 2:
        numbers |= draw.choice(faults)
    return ANSWER.format(**numbers)


def races(folder):
    draw, paths = random.Random(0), [folder / f"answer{i}.net" for i in range(200)]
    for i, path in enumerate(paths):
        path.write_text(answer(i, draw))
    marking = command("check", *paths, "--against", SPECS / "xor.net", "--format", "json")
    check = command("check", SPECS / "xor.net")

    def ten_checks():
        return [check() for _ in range(10)]

    def is_marked_well(marks, _):
        return [x["verdict"] for x in json.loads(marks)["answers"]] == ["right", "wrong"] * 100

    work = "`check --against` on 200 answers, half of them wrong"
    yield race(work, "ten `check` commands", marking, ten_checks, is_marked_well, 1)

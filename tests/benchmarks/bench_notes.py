import json
import shutil
import threading
from http.client import HTTPConnection
from itertools import count

from nets import dense
from timing import SPECS, command, race, run_xor

import netlang
from netlang.page.server import Server, Watcher


def races(folder):
    shapes = [(a, b, c) for a in (1, 2, 3, 4, 5) for b in (1, 2, 3, 4, 5) for c in (1, 2)]
    for i, shape in enumerate(shapes):
        dense(shape).save(folder / f"{i}.net")
    (folder / "in.md").write_text(
        "".join(f"```netlang\n//| file: {i}.net\n```\n" for i in range(50))
    )
    draws = [command("draw", folder / f"{i}.net", "-o", folder / f"{i}.svg") for i in range(50)]

    def notes():
        shutil.rmtree(folder / "out-figures", ignore_errors=True)
        command("notes", folder / "in.md", "-o", folder / "out.md")()
        return {path.read_bytes() for path in folder.glob("out-figures/*")}

    def one_by_one():
        return {draw() or (folder / f"{i}.svg").read_bytes() for i, draw in enumerate(draws)}

    yield race("`notes` with 50 figures", "50 `draw` commands", notes, one_by_one, set.__eq__, 5)

    server = Server(Watcher(lambda _: netlang.load(SPECS / "xor.net"), {"theme": "light"}), 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    moves = count()

    def slide():
        connection = HTTPConnection("127.0.0.1", server.server_port)
        asked = {"input": {"x1": "0", "x2": "1"}, "set": {"h1.bias": str(-30 + next(moves) % 20)}}
        connection.request("POST", "/view", json.dumps(asked))
        assert "<svg" in json.load(connection.getresponse())["plot"]

    yield race("`watch`: a slider move on XOR", "`run` XOR", slide, run_xor, None, 1)
    server.shutdown()

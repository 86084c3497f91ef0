"""The options of `convert`."""

from os import PathLike

from netlang.errors import error
from netlang.options.hosts import spelt
from netlang.options.kinds import FLAG, PATH
from netlang.options.record import Options, option


class ConvertOptions(Options):
    float32: bool = option(FLAG, "Write ONNX in single precision.", False)
    runtime: str | PathLike[str] | None = option(
        PATH._replace(placeholder="FOLDER"),
        "Where an HTML page finds Pyodide, relative to the page; by default Pyodide's CDN.",
    )

    def refuse_unless_for(self, format: str) -> None:
        if self.float32 and format != "onnx":
            hint = "the other formats keep every digit"
            raise error(f"{spelt('float32', True)} is for ONNX", hint=hint)
        if self.runtime is not None and format != "html":
            hint = "end the output's name with .html"
            raise error(f"{spelt('runtime')} is for an HTML page", hint=hint)

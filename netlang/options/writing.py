"""The options of `convert`."""

from netlang.options.kinds import FLAG
from netlang.options.record import Options, option


class ConvertOptions(Options):
    float32: bool = option(FLAG, "Write ONNX in single precision.", False)

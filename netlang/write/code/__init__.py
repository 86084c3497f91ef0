"""A net as Python code that needs no netlang: plain, on NumPy, or on PyTorch."""

from netlang.engine.forward import Program


def write(program: Program, format: str) -> str:
    if format == "python":
        from netlang.write.code import python

        return python.write(program)
    from netlang.write.code import layers

    return layers.write_numpy(program) if format == "numpy" else layers.write_torch(program)

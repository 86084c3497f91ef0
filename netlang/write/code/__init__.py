"""A net as Python code that needs no netlang: plain, on NumPy, or on PyTorch."""

from netlang.ir.complete import CompleteNet


def write(net: CompleteNet, format: str) -> str:
    if format == "python":
        from netlang.write.code import python

        return python.write(net)
    from netlang.write.code import layers

    return layers.write_numpy(net) if format == "numpy" else layers.write_torch(net)

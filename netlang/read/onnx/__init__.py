"""The ONNX reader: a multilayer perceptron, as PyTorch, Keras or scikit-learn exports it."""

from netlang.read.onnx.model import read

__all__ = ["read"]

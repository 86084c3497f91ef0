"""The name under which `formats` imports the DOT reader."""

from netlang.read.dot import read

__all__ = ["read"]

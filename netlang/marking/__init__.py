"""Whether an answer computes what a reference does, and if not, where and why."""

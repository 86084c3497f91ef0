"""The interpreter, tuned for one row: a net's passes as straight-line Python, run in netlang.

The code holds numbered variables and numbers, and no word of the user's. Wherever it is unsure,
it gives no answer, and the interpreter is asked.
"""

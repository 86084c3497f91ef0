"""`netlang` and `python -m netlang`."""

import gc
import io
import sys


def main() -> None:
    # Imports and big nets make many objects and no garbage. Looking for some is a sixth of a run.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from netlang.cli.main import cli

        # On Windows, click would take `--table ????` for a pattern of file names.
        cli(prog_name="netlang", windows_expand_args=False)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()

"""The `mlscope` command's entry point."""

import atexit
import gc
import os
import signal
import sys

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # ctrl+c exits without a traceback.
    # numpy would start a thread for each core, which can exceed a shared server's process limit.
    if not any(name in os.environ for name in THREAD_VARIABLES):
        os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))

    gc.set_threshold(100_000)
    gc.disable()  # Until the command is imported. Collecting would be a tenth of that time.
    atexit.register(gc.freeze)  # Skips the slow final collection.

    # These imports come after the settings above, which must apply to them.
    from mlscope.content.errors import UserError
    from mlscope.tui.cli.root import mlscope

    try:
        mlscope(prog_name="mlscope")
    except UserError as error:
        from mlscope.tui.terminal import print_error  # `--help` must not import numpy or rich.

        print_error(str(error))
        sys.exit(1)

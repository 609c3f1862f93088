"""Who hears Ctrl-C during a call from R.

reticulate lets R and Python race for it, and when R wins it jumps across Python's frames, which crashes the
process. So the R package suspends its interrupts, and Python takes the signal except while an R function runs.
"""

import ctypes
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Callback = Callable[[int, bytearray], bytes]

# The signal module cannot see or restore a handler written in C, as R's and reticulate's are.
_native_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", ctypes.pythonapi))
_swap_native_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ("PyOS_setsig", ctypes.pythonapi)
)


@contextmanager
def interrupts_to_python(callback: Callback) -> Iterator[Callback]:
    """A block in which Ctrl-C raises KeyboardInterrupt. Gives the callback into R, during which R hears it too."""
    of_r = _native_handler(signal.SIGINT)

    def call_r(number: int, request: bytearray) -> bytes:
        of_python = _swap_native_handler(signal.SIGINT, of_r)
        try:
            return callback(number, request)
        finally:
            _swap_native_handler(signal.SIGINT, of_python)

    of_reticulate = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield call_r
    finally:
        signal.signal(signal.SIGINT, of_reticulate or signal.SIG_DFL)
        _swap_native_handler(signal.SIGINT, of_r)

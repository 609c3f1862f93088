"""The one function that the R package calls."""

import contextlib
import io
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import pybootnet as pb
from pybootnet.errors import EstimationError, InputError
from pybootnet.r_bridge.arguments import Caller, parse, prepare
from pybootnet.r_bridge.interrupts import Callback, interrupts_to_python
from pybootnet.r_bridge.objects import tibble, to_r
from pybootnet.r_bridge.serialize import encode, serialize
from pybootnet.resampling.stream import RStream
from pybootnet.results.bootstrap import Bootstrap
from pybootnet.results.simulation import Simulation


def _result(x: Any, kind: str) -> Any:
    return Simulation(x, kind, None) if kind.endswith("Simulator") else x


def _summary(x: Any, kind: str, **arguments: Any) -> Any:
    table = _result(x, kind).summary(**arguments)
    return tibble(table) if isinstance(x, Bootstrap) else table


METHODS: dict[str, Callable[..., Any]] = {
    "print": lambda x: repr(x),
    "summary": _summary,
    "plot": lambda x, kind, **arguments: _result(x, kind).plot(**arguments),
    "generate": lambda generator, n, input, seed: generator(n, input, seed=seed),
}


class _Messages(io.StringIO):
    """Keeps notes for R's message(). A progress bar, which rewrites its line, shows at once."""

    def __init__(self) -> None:
        super().__init__()
        self.console = sys.stderr

    def write(self, text: str) -> int:
        if "\r" not in text:
            return super().write(text)
        print(text, end="", file=self.console, flush=True)
        return len(text)


def call(request: bytes, callback: Callback) -> bytearray:
    """Answer a serialized request with the value or the error, all output, and the random state to continue from."""
    try:
        with interrupts_to_python(callback) as call_r:
            return _answer(request, call_r)
    except KeyboardInterrupt:
        return serialize({"interrupted": True})


def _answer(request: bytes, callback: Callback) -> bytearray:
    fields = parse(request)
    caller = Caller(callback, RStream.from_state(fields["state"]["words"], fields["state"]["kind"]))
    first_state, printed, messages = caller.stream.state.copy(), io.StringIO(), _Messages()
    with (
        warnings.catch_warnings(record=True) as caught,
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(messages),
    ):
        warnings.simplefilter("always", UserWarning)
        reply = _attempt(fields["name"], fields["arguments"] or {}, caller)
    reply |= {"printed": printed.getvalue(), "messages": messages.getvalue().splitlines()}
    reply["warnings"] = list(dict.fromkeys(str(warning.message) for warning in caught))
    if (caller.stream.state != first_state).any():
        reply["state"] = caller.stream.state.view(np.int32)
    return serialize(reply)


def _attempt(name: str, given: dict[str, Any], caller: Caller) -> dict[str, Any]:
    try:
        function = METHODS.get(name) or getattr(pb, name)
        return {"value": encode(to_r(function(**prepare(name, function, given, caller))))}
    except (InputError, EstimationError) as error:
        return {"error": str(error)}
    except Exception as error:
        return {"error": f"{type(error).__name__} in Python: {error}"}

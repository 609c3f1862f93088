"""The decorator that compiles every kernel, and its disk cache."""

import contextlib
import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache


@functools.cache
def _source_digest(module_name: str) -> str:
    """Hash a module together with the kernel modules that it imports from."""
    module = sys.modules[module_name]
    origins = {str(getattr(value, "__module__", "")) for value in vars(module).values()}
    helpers = sorted(name for name in origins - {module_name} if name.startswith(f"{__package__}."))
    source = Path(str(module.__file__)).read_bytes()
    return hashlib.sha256(source + "".join(map(_source_digest, helpers)).encode()).hexdigest()


class _Cache(FunctionCache):
    """numba's own cache misses edits to helpers that live in other files."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(signature, codegen), _source_digest(self._py_func.__module__))


# Without Python wrappers, a function compiles sooner.
_for_kernels = functools.partial(numba.njit, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)


def helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call. It counts no references, so it must not make arrays,
    take new ones from other functions, or return any.
    """
    return _for_kernels(function, _nrt=False)


def allocating_helper(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same for a function that makes arrays. Each call pays to count the references to its arguments."""
    return _for_kernels(function, _nrt=True)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function on its first call. It releases the GIL and is cached on disk."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    # Where no folder is writable, each process compiles for itself.
    with contextlib.suppress(RuntimeError):
        compiled._cache = _Cache(function)
    return compiled


class _FirstRunNotice(event.Listener):
    given = False

    def on_start(self, _: Any) -> None:
        if not _FirstRunNotice.given:
            _FirstRunNotice.given = True
            print("Compiling for this machine; later runs reuse the result.", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        pass


@contextlib.contextmanager
def announce_compilation(verbose: bool) -> Iterator[None]:
    """Explain the pause if anything has to be compiled inside this block."""
    with event.install_listener("numba:compile", _FirstRunNotice()) if verbose else contextlib.nullcontext():
        yield

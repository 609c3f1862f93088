"""The container of saved results and checkpoints: a zip of one JSON manifest and NumPy arrays, without pickle."""

import hashlib
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pybootnet.atomic import replacing
from pybootnet.errors import InputError
from pybootnet.memory import require_memory

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

PathLike = str | os.PathLike[str]


@dataclass(frozen=True)
class Unsaved:
    """Stands for code or a foreign object, which a file without pickle cannot hold."""

    description: str

    @classmethod
    def of(cls, value: Any) -> "Unsaved":
        if isinstance(value, Unsaved):
            return value
        return cls(
            repr(value) if hasattr(value, "get_params") else getattr(value, "__qualname__", type(value).__name__)
        )


class _Encoder:
    """Turns nested values into JSON, setting arrays aside. Anything but a plain value or list is tagged."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.unsaved: list[str] = []

    def __call__(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, list | range):
            return [self(entry) for entry in value]
        if isinstance(value, tuple):
            return {"tuple": self(list(value))}
        if isinstance(value, Mapping):
            if all(isinstance(key, str) for key in value):
                return {"fields": {key: self(entry) for key, entry in value.items()}}
            return {"pairs": [self(list(pair)) for pair in value.items()]}
        if isinstance(value, pd.DataFrame):
            return {"frame": self([list(value.index), list(value.columns), [c.to_numpy() for _, c in value.items()]])}
        if isinstance(value, pd.Series):
            return {"series": self([value.to_numpy(), list(value.index), value.name])}
        if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
            return self(list(value))
        if isinstance(value, np.ndarray):
            if value.dtype.hasobject:
                return {"objects": self(value.tolist())}
            self.arrays.append(value)
            return {"array": f"{len(self.arrays) - 1}.npy"}
        self.unsaved.append(Unsaved.of(value).description)
        return {"unsaved": self.unsaved[-1]}


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(entry, archive) for entry in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    if tag == "fields":
        return {key: _decode(entry, archive) for key, entry in content.items()}
    if tag == "array":
        with archive.open(content) as member:
            return np.lib.format.read_array(member, allow_pickle=False)
    builders: dict[str, Any] = {
        "tuple": tuple,
        "pairs": dict,
        "objects": lambda entries: np.array(entries, object),
        "series": lambda parts: pd.Series(parts[0], parts[1], name=parts[2]),
        "frame": lambda parts: pd.DataFrame(dict(enumerate(parts[2])), parts[0]).set_axis(parts[1], axis=1),
        "unsaved": Unsaved,
    }
    return builders[tag](_decode(content, archive))


def digest(content: Any) -> str:
    """A SHA-256 fingerprint of anything that can be written."""
    encoder = _Encoder()
    fingerprint = hashlib.sha256(json.dumps(encoder(content), sort_keys=True).encode())
    for array in encoder.arrays:
        fingerprint.update(f"{array.dtype}{array.shape}".encode())
        fingerprint.update(np.ascontiguousarray(array).data)
    return fingerprint.hexdigest()


def write_archive(path: PathLike, kind: str, content: Mapping[str, Any], *, compress: bool = True) -> list[str]:
    """Write atomically. Returns descriptions of the objects that could not be stored."""
    if not Path(path).parent.is_dir():
        raise InputError(f"The folder of {os.fspath(path)!r} does not exist. Create it, or choose another path.")
    encoder = _Encoder()
    manifest = {"format": "pybootnet", "version": FORMAT_VERSION, "kind": kind, "content": encoder(content)}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w", method, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest))
        for number, array in enumerate(encoder.arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)
    return encoder.unsaved


def read_archive(path: PathLike) -> tuple[str, dict[str, Any]]:
    """The kind and the content of a file."""
    name = repr(os.fspath(path))
    if not Path(path).is_file():
        raise InputError(f"There is no file {name}. Check the path.")
    try:
        with zipfile.ZipFile(path) as archive:
            require_memory(sum(one.file_size for one in archive.infolist()), f"Opening {name}", "Use a larger machine.")
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["version"] > FORMAT_VERSION:
                raise InputError(
                    f"{name} has format version {manifest['version']}, and this pybootnet reads up to "
                    f"{FORMAT_VERSION}. Upgrade pybootnet."
                )
            return manifest["kind"], _decode(manifest["content"], archive)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"{name} is damaged, or was not written by pybootnet ({error}). Use another copy.") from error

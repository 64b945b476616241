"""A saved model: `manifest.json`, and the folder of `.npy` arrays that it names.

Each save writes a new folder of arrays and then replaces the manifest, so a reader sees the old model or the
new one, never a mix, and a process that has the old one mapped keeps it.
"""

import json
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote

import numpy as np

from tagwright.durable import flush_file, flush_folder
from tagwright.errors import ModelError
from tagwright.photo import Array
from tagwright.stats.arrays import release

FORMAT = "tagwright-model"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"

_ARRAYS_FOLDER = re.compile(r"arrays-[0-9a-f]{16}")
_CHUNK_BYTES = 32 << 20


def save(folder: Path, manifest: Mapping[str, Any], arrays: Mapping[str, Array]) -> None:
    from filelock import FileLock

    check_target(folder)
    revision = secrets.token_hex(8)
    header = {"format": FORMAT, "format_version": FORMAT_VERSION, "revision": revision}
    layout = {name: _layout(array) for name, array in arrays.items()}
    text = json.dumps({**manifest, **header, "arrays": layout}, indent=1)
    fresh = _arrays_folder(folder, revision)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".tagwright.lock"):
            try:
                _write_revision(fresh, text, arrays)
            except BaseException:
                _remove(fresh)
                raise
            (fresh / MANIFEST).replace(folder / MANIFEST)
            flush_folder(folder)
            for stale in set(_arrays_folders(folder)) - {fresh}:
                _remove(stale)
    except OSError as error:
        raise ModelError(folder, f"cannot save the model: {error.strerror}") from error


def check_target(folder: Path) -> None:
    """Refuse a place where saving would destroy something other than a model."""
    if folder.exists() and not folder.is_dir():
        raise ModelError(folder, "is a file; a model is saved as a folder")
    if (folder / MANIFEST).exists() and not _arrays_folders(folder):
        try:
            read_manifest(folder)
        except ModelError:
            raise ModelError(folder, f"holds another program's {MANIFEST}; choose another folder") from None


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        raise ModelError(folder, "no model here; make one with `tagwright train`") from None
    except OSError as error:
        raise ModelError(folder, f"cannot read the model: {error.strerror}") from error
    except ValueError:
        raise _damaged(folder, f"{MANIFEST} is not JSON") from None
    match manifest:
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise ModelError(folder, f"saved by a newer release (model format {version}); upgrade tagwright")
        case {"format": name, "format_version": int(), "revision": str(), "arrays": dict()} if name == FORMAT:
            return dict(manifest)
    raise _damaged(folder, f"{MANIFEST} does not describe a tagwright model")


def load(folder: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    """The manifest, and the arrays mapped read-only."""
    while True:
        manifest = read_manifest(folder)
        try:
            return manifest, {name: _map(folder, manifest, name) for name in manifest["arrays"]}
        except ModelError:
            if read_manifest(folder)["revision"] == manifest["revision"]:  # or else a save overtook us
                raise


def _write_revision(arrays_folder: Path, manifest: str, arrays: Mapping[str, Array]) -> None:
    arrays_folder.mkdir()
    for name, array in arrays.items():
        with (arrays_folder / _file_name(name)).open("wb") as file:
            _write_array(file, array)
            flush_file(file)
    with (arrays_folder / MANIFEST).open("wb") as file:
        file.write(manifest.encode())
        flush_file(file)
    flush_folder(arrays_folder)


def _write_array(file: IO[bytes], array: Array) -> None:
    if array.dtype.hasobject:
        raise TypeError("an array of objects would need pickle")
    header = np.lib.format.header_data_from_array_1_0(array) | {"fortran_order": False}
    np.lib.format.write_array_header_1_0(file, header)
    rows = np.atleast_1d(array)
    step = max(1, _CHUNK_BYTES // max(1, rows[:1].nbytes))
    for start in range(0, len(rows), step):
        file.write(rows[start : start + step].tobytes())
        release([array])


def _map(folder: Path, manifest: Mapping[str, Any], name: str) -> Array:
    path = _arrays_folder(folder, manifest["revision"]) / _file_name(name)
    try:
        array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except OSError as error:
        raise _damaged(folder, f"{path.name}: {error.strerror}") from error
    except ValueError as error:
        raise _damaged(folder, f"{path.name} is cut short or is not an array") from error
    if _layout(array) != manifest["arrays"][name]:
        raise _damaged(folder, f"{path.name} is not the array that was saved")
    return array


def _remove(arrays_folder: Path) -> None:
    """Where mapped files cannot be deleted, as on Windows, a later save tries again."""
    with suppress(OSError):
        for path in [*arrays_folder.glob("*.npy"), *arrays_folder.glob(MANIFEST)]:
            path.unlink()
        arrays_folder.rmdir()


def _arrays_folder(folder: Path, revision: str) -> Path:
    return folder / f"arrays-{quote(revision, safe='')}"


def _arrays_folders(folder: Path) -> list[Path]:
    return [
        path for path in folder.iterdir() if _ARRAYS_FOLDER.fullmatch(path.name) and not path.is_symlink()
    ]


def _file_name(name: str) -> str:
    return f"{quote(name, safe='')}.npy"


def _layout(array: Array) -> str:
    return f"{array.dtype.str}{list(array.shape)}"


def _damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(folder, f"the model is damaged ({cause}); train or copy it again")

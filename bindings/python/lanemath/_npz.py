"""NumPy's .npz archives, which reach the library as safetensors in memory."""

import json
import math
import zipfile
from collections.abc import Callable
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

CONFIG_KEY = "io.config"

_ENOUGH_TO_RECOGNISE = 1 << 16


def npz_as_safetensors(
    file: IO[bytes], name: str, wanted: Callable[[str], bool]
) -> bytearray | None:
    """The wanted arrays of an archive, or None if the file is of another kind."""
    start = file.read(_ENOUGH_TO_RECOGNISE)
    if not start.startswith(b"PK\3\4") or b".npy" not in start:
        return None
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if member.filename.endswith(".npy")]
            return _convert(archive, members, wanted) if members else None
    except MemoryError:
        raise
    except Exception as error:  # zipfile and NumPy report damage in a dozen types
        raise ValueError(f"{name} is a damaged or unreadable .npz file: {error}") from error


def metadata_in(config: object) -> dict[str, str]:
    """The arguments in the entry "io.config", as metadata."""
    try:
        arguments = {**json.loads(np.asarray(config).item())}
    except (TypeError, ValueError) as error:
        raise ValueError(f"{CONFIG_KEY!r} is not a string with a JSON object: {error}") from None
    return {name: v if isinstance(v, str) else json.dumps(v) for name, v in arguments.items()}


def _convert(
    archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], wanted: Callable[[str], bool]
) -> bytearray:
    header: dict[str, object] = {}
    data = bytearray()
    for member in members:
        key = member.filename.removesuffix(".npy")
        if key == CONFIG_KEY:
            header["__metadata__"] = metadata_in(_read_array(archive, member))
        elif wanted(key):
            array = _read_array(archive, member)
            begin = len(data)
            if array.dtype.kind in "fiub":
                dtype = np.dtype("f8" if array.itemsize > 8 else array.dtype.name)
                data += array.astype(dtype, copy=False).tobytes()
                label = "BOOL" if dtype.kind == "b" else f"{dtype.kind.upper()}{dtype.itemsize * 8}"
            else:  # only a model that needs it is refused
                label = array.dtype.name.upper()
            header[key] = {"dtype": label, "shape": array.shape, "data_offsets": (begin, len(data))}
        else:  # its name may still show that a model is not what it seems
            header[key] = {"dtype": "UNREAD", "shape": (0,), "data_offsets": (len(data),) * 2}
    text = json.dumps(header).encode()
    data[:0] = len(text).to_bytes(8, "little") + text
    return data


def _read_array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    """Unlike `np.load`, it takes no shape on trust, and gives Nones for pickled objects."""
    npy: Any = np.lib.format
    with archive.open(member) as file:
        major, _ = npy.read_magic(file)
        read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(file)
        if dtype.hasobject:
            return np.broadcast_to(np.array(None), shape)
        elements = np.frombuffer(file.read(), dtype)
    if elements.size != math.prod(shape):
        raise ValueError(f"{member.filename!r} has shape {shape}, but {elements.size} elements")
    return elements.reshape(shape, order="F" if is_fortran else "C")

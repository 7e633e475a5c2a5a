"""Files of certificates. One that is read is untrusted input."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import cast

from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.runtime.file_access import read_text, replacing

FORMAT, VERSION = "symnef certificates", 1
MAX_BYTES, MAX_DEPTH, MAX_DIGITS = 2**26, 300, 100

Certificate = Mapping[str, object]


def write_certificates(certificates: Iterable[Certificate], path: str | os.PathLike[str]) -> None:
    """Write each distinct certificate on a line of its own."""
    lines = dict.fromkeys(json.dumps(x, separators=(",", ":")) for x in certificates)
    head = json.dumps({"format": FORMAT, "version": VERSION}).removesuffix("}")
    with replacing(path) as stream:
        stream.write(f'{head}, "certificates": [\n'.encode())
        stream.write(",\n".join(lines).encode() + b"\n]}\n")


def read_certificates(path: str | os.PathLike[str]) -> list[Certificate]:
    """The certificates of a file, which are objects that are not nested too deeply."""
    text = read_text(path, most=MAX_BYTES)
    try:
        data = json.loads(text, parse_int=_integer, object_pairs_hook=_object)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise SymnefError(f"{path} is no file of certificates: {error}") from None
    match data:
        case {"format": str(kind), "version": version, "certificates": list(found)} if (
            kind == FORMAT
        ):
            if version != VERSION:
                raise SymnefError(f"{path} is not of version {VERSION}, which this symnef reads")
            if not found:
                raise SymnefError(f"{path} holds no certificate: nothing was proved in that run")
            level = cast(list[object], found)
            for _ in range(MAX_DEPTH):
                nested = (
                    x.values() if isinstance(x, dict) else x
                    for x in level
                    if isinstance(x, dict | list)
                )
                level = [part for parts in nested for part in parts]
            if level:
                raise _too_deep(path)
            return found
    raise SymnefError(f"{path} is no file of certificates; write one with --certificate")


def _too_deep(path: str | os.PathLike[str]) -> TooLargeError:
    return TooLargeError(f"{path} is nested too deeply: the limit is {MAX_DEPTH}")


def _integer(text: str) -> int:
    if len(text) > MAX_DIGITS:
        raise ValueError(f"a bare number has more than {MAX_DIGITS} digits")
    return int(text)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """With a key twice, a reader of the file could see another statement than the kernel does."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has a key twice")
    return found

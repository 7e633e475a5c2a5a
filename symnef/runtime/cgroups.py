"""The memory that Linux's control groups leave: containers, Slurm and systemd all set them."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# By the type of file system: the files of the limit and of the usage, and the statistics' prefix.
_FILES = {
    "cgroup2": ("memory.max", "memory.current", ""),
    "cgroup": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def rooms(resident: int, root: Path = Path("/")) -> Iterator[int]:
    """The bytes left under each limit on this process's group, and on the groups around it.

    A group has spent at least this process's `resident` bytes. `root` holds /proc and /sys.
    """
    for kind, folder in _groups(root):
        limit, usage, prefix = _FILES[kind]
        statistics = _text(folder / "memory.stat")
        counts = {name: int(n) for name, n in re.findall(r"(?m)^(\w+) (\d+)$", statistics)}
        # The kernel drops its cache of files before it refuses memory.
        cache = sum(counts.get(f"{prefix}{state}_file", 0) for state in ("active", "inactive"))
        spent = max(resident, int(_text(folder / usage) or 0) - cache)
        # Version 1 also tells the least limit of the groups that a container cannot see.
        for most in (_text(folder / limit), str(counts.get("hierarchical_memory_limit"))):
            if most.isdigit():
                yield int(most) - spent


def _groups(root: Path) -> Iterator[tuple[str, Path]]:
    """The folder of each group that holds this process and may count its memory."""
    own = {}
    for controllers, path in re.findall(r"(?m)^\d+:(.*?):(.*)$", _text(root / "proc/self/cgroup")):
        if not controllers or "memory" in controllers.split(","):
            own["cgroup" if controllers else "cgroup2"] = PurePosixPath(path)
    mounts = r"(?m)^\S+ \S+ \S+ (\S+) /(\S*) .* - (cgroup2?) \S+ (\S+)$"
    for top, place, kind, options in re.findall(mounts, _text(root / "proc/self/mountinfo")):
        if kind in own and (kind == "cgroup2" or "memory" in options.split(",")):
            # A container mounts only its own part of the tree, from `top` down.
            path, top = own[kind], _unescaped(top)
            inner = path.relative_to(top) if path.is_relative_to(top) else PurePosixPath()
            for group in (inner, *inner.parents):
                yield kind, root / _unescaped(place) / group


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""

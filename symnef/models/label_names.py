"""Labels that are named where they mean nothing, or that are misspelled in the signal.

Either would be read as a constant, and give the norm of another model.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from string import ascii_lowercase

from symnef.language.spelling import is_letter, spelled
from symnef.runtime.errors import SymnefError

_NAME = re.compile(r"[A-Za-zΑ-ω](?:[₀-₉ᵢⱼₖₗ]+|[A-Za-z0-9]*(?:_\{\w+\}|_[A-Za-z0-9]+)*)")
# A letter with the number or the index of a vertex: x1, x_1, s_i, si, σ₁, s_{i}, s[i] or s(1).
_INDEXED = re.compile(
    r"(?<![A-Za-z_])(?P<stem>[A-Za-z]+?|[Α-ω])"
    r"(?P<index>_?[0-9]+|[₀-₉]+|[ᵢⱼₖₗ]|_[a-z]|_\{\w\}|\[\w\]|\(\w\)|(?<=[sxS])[ijkl])"
    r"(?![0-9_])(?:(?<![a-z])|(?![a-z]))"
)
_INDICES = ("ijkl", "uvw", "abcd")
# One of these with an index is no parameter, even where it stands alone.
_LABEL_STEMS = ("s", "S")


def _written(value: object) -> str:
    """A value as it would stand in a model file."""
    if isinstance(value, Iterable) and not isinstance(value, str | range):
        return f"[{', '.join(map(_written, value))}]"
    return str(value) if type(value) is int else json.dumps(str(value), ensure_ascii=False)


def _names(text: str) -> set[str]:
    return {spelled(name) for name in _NAME.findall(text)}


def refuse_as_constants(lines: Mapping[str, object], arity: int) -> None:
    """Refuse s1, ... in any of these lines of a model file, by their keys."""
    labels = {f"s{mark}{i}": i for i in range(1, arity + 1) for mark in ("", "_")}
    texts = {key: f"{key.rpartition('.')[2]} = {_written(x)}" for key, x in lines.items()}
    for key, line in texts.items():
        if found := sorted(_names(line) & labels.keys()):
            taken = {name[0] for text in texts.values() for name in _names(text)}
            stem = next((x for x in "tuwz" + ascii_lowercase if x not in {*taken, "s"}), "theta")
            rule = {name: f"{stem}{labels[name]}" for name in found}
            fixed = _NAME.sub(lambda name, rule=rule: rule.get(spelled(name[0]), name[0]), line)
            raise SymnefError(
                f"{key}: {found[0]} is the label of a vertex, and only the signal can depend on "
                f"labels. If it is a parameter, give it another name, as in\n    {fixed}"
            )


def _vertex(index: str, arity: int, counts_from_0: bool) -> int | None:
    """The place, from 1, that an index gives a vertex."""
    index = spelled(index).strip("_{}[]()")
    if index.isdigit():
        place = int(index[:3]) + counts_from_0
    else:
        place = next((run.index(index) + 1 for run in _INDICES if index in run), 0)
    return place if 1 <= place <= arity else None


def _misnamed(names: Iterable[str], fixed: str) -> SymnefError:
    return SymnefError(
        f"the labels are called s1, s2, ..., so {', '.join(sorted(names))} would be constant. "
        f"Write\n    signal = {_written(fixed)}\n"
        "For constants, choose other names, or give them values under [set]"
    )


def _unindexed(name: str, kinds: Sequence[str]) -> str | None:
    """The labels that s, the name of a kind, or a run such as as1s2 may stand for."""
    places = [i for i, kind in enumerate(kinds, 1) if name in ("s", kind)]
    if places:
        return " ".join(f"s{i}" for i in places)
    run = re.fullmatch(r"(\w*?)((?:s[1-9])+)", name)
    return run and " ".join([run[1], *re.findall("s[1-9]", run[2])]).strip()


def refuse_other_names(signal: object, kinds: Sequence[str], lines: Mapping[str, object]) -> None:
    """Refuse a signal that calls its labels x1 x2, s_i s_j, s, or by their `kinds`.

    Those are parameters if the other `lines` set or use them, or if the signal has s1 too.
    """
    text, arity = str(signal), len(kinds)
    known = _names(" ".join(f"{key} {_written(x)}" for key, x in lines.items()))
    known.discard("sigma2")  # the variance of the noise, beside sigma1
    found = [m for m in _INDEXED.finditer(text) if is_letter(spelled(m["stem"]))]
    proper = [m for m in found if re.fullmatch("s[1-9][0-9]*", m[0])]
    by_stem: dict[str, list[re.Match[str]]] = {}
    for m in found:
        if m not in proper and spelled(m[0]) not in known and m[0] != "xi":
            by_stem.setdefault(m["stem"], []).append(m)
    if "xi" in _names(text) and "x" in by_stem:
        by_stem["x"] += [m for m in found if m[0] == "xi"]
    for stem, matches in by_stem.items():
        shift = stem in "sx" and not proper and any(m[0][1:] in ("0", "_0") for m in matches)
        places = {m[0]: p for m in matches if (p := _vertex(m["index"], arity, shift))}
        if stem in _LABEL_STEMS:
            is_meant = bool(places) and (
                not proper or len(places) + len({m[0] for m in proper}) <= arity
            )
        else:
            is_lone_label = arity == 1 and (stem == "x" or not any(x[-1].isdigit() for x in places))
            is_meant = not proper and len(set(places.values())) >= 2 - is_lone_label
        if is_meant:
            fixed = _INDEXED.sub(lambda m, p=places: f"s{p[m[0]]} " if m[0] in p else m[0], text)
            fixed = re.sub(r"(s[0-9]+) (?!\w)", r"\1", fixed)
            raise _misnamed(places, fixed)
    meant = {x: _unindexed(x, kinds) for x in _names(text) if x not in known - {*kinds}}
    if any(meant.values()) and not any(re.match(r"s[_{]*[1-9]", x) for x in _names(text)):
        fixed = _NAME.sub(lambda m: meant.get(spelled(m[0])) or m[0], text)
        raise _misnamed((x for x in meant if meant[x]), fixed)

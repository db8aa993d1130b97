"""Spoiling a file in ways that get past its syntax: values, keys, links, packed data and, at times, bytes."""

import base64
import copy
import io
import itertools
import json
import re
import tomllib
import zlib
from functools import cache
from xml.etree import ElementTree

import msgpack
import zstandard

from simcore.replay.records import deflate, inflate, pack_with_checksum

NUMBERS = [
    0, 1, -1, 2, 3, 31, 32, 64, 255, 4000, 10**6, 10**7, -(10**7), 2**31, 2**32 - 1, 2**63 - 1, -(2**63),
    10**400, -0.0, 0.5, 0.001, 1e-7, 1e-300, 5e-324, 90.0, 180.0, 1e7, 1e30, 1e308, -1e308,
    float("inf"), float("-inf"), float("nan"),
]  # fmt: skip
WORDS = [
    "", " ", ".", "..", "\0", "\n", "\ud800", "a\udcffb", "é", "İ", "ſ", "²", "٣", "x" * 300, "9" * 5000,
    "hero", "tiles", "world", "stroke", "stroke-1", "solid", "spawn", "pickup", "one_way", "<one>", "{0}%s",
]  # fmt: skip
OTHERS = [None, True, False, [], {}, [[]], [{}], [None], [0, 0], [[0, 0]], ["a"], {"a": 1}, {"__id__": 1}]
_MARKS = [*"\0\r\n\t\"'\\<>&[]{},=#@. ", "\ufeff", "\u2028", "[" * 2000, "<g>" * 99, "a." * 2000, "\\ud800"]
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


def spoiled(content, suffix, draw, names):
    """`names` are those of the files round it, so that links can be made to go in rings."""
    spoil = _Spoiler(draw, names)
    if draw.random() < 0.1:
        return spoil.raw(content)
    if suffix == ".replay":
        return spoil.replay(content)
    text = content.decode("utf-8-sig")
    if suffix in (".txt", ".csv") or draw.random() < 0.05:
        text = spoil.text(text)
    elif suffix == ".toml":
        text = "".join(f"{json.dumps(k)} = {_toml(v)}\n" for k, v in spoil.data(tomllib.loads(text)).items())
    elif suffix in (".jsonl", ".ndjson"):
        rows = spoil.data([json.loads(line) for line in text.splitlines()[:20]])
        text = "".join(f"{json.dumps(row)}\n" for row in rows)
    elif text.startswith("<"):
        text = spoil.xml(text)
    else:
        text = json.dumps(spoil.data([json.loads(text)]))[1:-1]
    return text.encode("utf-8", "surrogatepass")


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return "1979-05-27" if value is None else repr(value) if type(value) is float else json.dumps(value)


@cache
def _bombs():
    zeros = bytes(1 << 24)
    return zlib.compress(zeros), zlib.compress(zeros, wbits=31), zstandard.compress(zeros)


def _places(holder, path, found):
    """By their keys alone, so that a map's many cells are drawn no more often than its one width."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        inner = (*path, key if isinstance(holder, dict) else None)
        found.setdefault(inner, []).append((holder, key))
        if isinstance(value, dict | list):
            _places(value, inner, found)
    return found


def _packable(value):
    if isinstance(value, dict):
        return {_packable(key): _packable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_packable(item) for item in value]
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode()
    return min(max(value, -(2**63)), 2**64 - 1) if type(value) is int else value


class _Spoiler:
    def __init__(self, draw, names):
        self.draw, self.pick, self.words = draw, draw.choice, [*WORDS, *names * 3]

    def times(self):
        return range(self.pick([1, 1, 1, 2, 2, 4]))

    def raw(self, content):
        for _ in self.times():
            at, size = self.draw.randrange(len(content) + 1), self.pick([1, 1, 4, 60, 1 << 30])
            put = self.pick([b"", self.draw.randbytes(min(size, 9)), content[at : at + size] * 2])
            content = content[:at] + put + content[at + size :]
        return content

    def text(self, text):
        for _ in self.times():
            at, numbers = self.draw.randrange(len(text) + 1), list(_NUMBER.finditer(text))
            if numbers and self.draw.random() < 0.6:
                found = self.pick(numbers)
                text = f"{text[: found.start()]}{self.pick(NUMBERS)}{text[found.end() :]}"
            else:
                put = self.pick([self.pick(_MARKS), self.pick(self.words), self.pick(text or " "), ""])
                text = text[:at] + put + text[at + self.pick([0, 1, 9]) :]
        return text

    def like(self, value):
        """A value of the same kind, which a schema is likely to let through."""
        if isinstance(value, bool):
            return not value
        if isinstance(value, int | float):
            return self.pick([self.pick(NUMBERS)] * 4 + [-value, value + 1, value - 1, value * 1000])
        if isinstance(value, str):
            if len(value) > 15 and re.fullmatch(r"\s*[\w+/]+=*\s*", value) and self.draw.random() < 0.3:
                return base64.b64encode(self.pick(_bombs())).decode()
            return self.pick([self.pick(self.words), self.text(value), self.text(value), value.upper()])
        if isinstance(value, bytes):
            noise = zlib.compress(self.draw.randbytes(1 << 16), 0)
            return self.pick([self.raw(value), self.draw.randbytes(len(value)), noise, _bombs()[0]])
        if isinstance(value, list):
            return copy.deepcopy(self.pick([value[::-1], value[1:], value[:1], value * 2, value[:1] * 70]))
        return value and dict(list(value.items())[1:])

    def data(self, data):
        for _ in self.times():
            if not (groups := list(_places(data, (), {}).values())):
                break
            group = self.pick(groups)
            (holder, key), (other, name) = self.pick(group), self.pick(self.pick([group, self.pick(groups)]))
            match self.draw.randrange(10):
                case 0:
                    del holder[key]
                case 1:
                    holder[key] = copy.deepcopy(other[name])
                case 2 if isinstance(holder, dict):
                    holder[self.pick([str(name), self.pick(self.words)])] = copy.deepcopy(other[name])
                case 3 | 4:
                    holder[key] = copy.deepcopy(self.pick(self.pick([NUMBERS, self.words, OTHERS, OTHERS])))
                case 5:
                    value = self.like(holder[key])
                    for holder, key in group[:200]:
                        holder[key] = value
                case _:
                    holder[key] = self.like(holder[key])
        return data

    def xml(self, text):
        root = ElementTree.fromstring(text)
        for _ in self.times():
            tags = {}
            for element in root.iter():
                tags.setdefault(element.tag, []).append(element)
            one, other = (self.pick(self.pick(list(tags.values()))) for _ in range(2))
            key = self.pick([*one.attrib] or ["id"])
            match self.draw.randrange(10):
                case 0:
                    one.attrib.pop(key, None)
                case 1:
                    one.append(copy.deepcopy(other))
                case 2:
                    one.tag, one[:] = self.pick([(other.tag, one[:]), (one.tag, one[1:])])
                case 3:
                    one.attrib.update(other.attrib)
                case _ if (one.text or "").strip() and self.draw.random() < 0.5:
                    one.text = self.like(one.text)
                case _:
                    one.set(key, self.like(one.get(key, "")))
        return ElementTree.tostring(root, encoding="unicode")

    def replay(self, content):
        """With every checksum and the index right again."""
        records = [
            {key: value for key, value in record.items() if key != "checksum"}
            for record in msgpack.Unpacker(io.BytesIO(content))
        ]
        for record in records:
            record |= inflate(record.pop("packed"), use_list=True) if "packed" in record else {}
            if "draw_list" in record:
                record["draw_list"] = inflate(record["draw_list"], use_list=True)
        self.data(self.pick([records, records[0], *records[1:-1] * 3, records[-1]]))
        records = [_packable(record) for record in records if isinstance(record, dict)]
        for record in records:
            if isinstance(record.get("draw_list"), dict):
                record["draw_list"] = deflate(record["draw_list"])
        sealed = [pack_with_checksum(record) for record in records]
        if records and "index" in records[-1] and self.draw.random() < 0.9:
            offsets = itertools.accumulate(map(len, sealed[1:]), initial=0)
            index = [[chunk.get("first"), at] for chunk, at in zip(records[1:-1], offsets, strict=False)]
            sealed[-1] = pack_with_checksum({**records[-1], "index": index})
        return b"".join(sealed)

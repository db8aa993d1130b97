"""Splits the difference between two versions of a file into hunks, any set of which can be undone.

Python is compared by its syntax, so layout, comments and docstrings make no hunk. JavaScript is compared by
its text, and any other file is one hunk.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from operator import itemgetter
from typing import Any

from simcore.usercode.definitions import (
    BLOCKS,
    MODULE,
    does_nothing,
    is_script,
    parse,
    parse_definitions,
    text_of,
)

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_SIMILAR = (
    0.5  # The share of their words that two statements have in common, if one was edited into the other.
)
_MAX_PAIRS = 2500  # A larger block that was rewritten is not searched for such statements.


@dataclass
class Side:
    """A hunk's statements in one version. A local name is written `function.name`."""

    owner: str = ""  # The definition that they are part of, as in `rules.py:stomp`.
    lines: list[int] = field(default_factory=list)
    text: str = ""
    binds: set[str] = field(default_factory=set)
    names: set[str] = field(default_factory=set)  # All that they bind or read.


@dataclass(eq=False)
class Hunk:
    old: Side
    new: Side
    line: int = 0  # In the new version. It is 0 for a whole file.
    in_body: bool = False  # Whether it has no effect until its function is called.

    @property
    def owner(self) -> str:
        return self.new.owner or self.old.owner


_Piece = Callable[[Collection[Hunk]], list[Any]]  # Gives statements, for the hunks that are undone.


class FileDiff:
    """Two versions of a file, which may have been renamed. None stands for an absent one."""

    def __init__(self, old_name: str, old: bytes | None, name: str, new: bytes | None, is_code: bool) -> None:
        self.old_name, self.name, self._old, self._new = old_name, name, old, new
        self.hunks: list[Hunk] = []
        self.names: tuple[set[str], set[str]] = set(), set()  # All those of each version.
        self._text: Callable[[Collection[Hunk]], str]
        trees = [parse(text) if is_code and name.endswith(".py") and text else None for text in (old, new)]
        if old and new and trees[0] and trees[1]:
            self._versions = _Version(old_name, old, trees[0]), _Version(name, new, trees[1])
            self.names = self._versions[0].names, self._versions[1].names
            module = self._pair(trees[0], trees[1], ("", ""))
            self._text = lambda undone: ast.unparse(module(undone)[0])
        elif old and new and is_code and is_script(name):
            pieces = list(self._script_pieces(old, new))
            self._text = lambda undone: "".join(text for piece in pieces for text in piece(undone))
        else:
            owner = f"{name}:{MODULE}" if is_code else name
            self.hunks.append(Hunk(Side(owner), Side(owner)))

    def undoing(self, hunks: Collection[Hunk]) -> bytes | None:
        undone = [hunk in hunks for hunk in self.hunks]
        if all(undone) or not any(undone):
            return self._old if any(undone) else self._new
        return self._text(hunks).encode()

    def _script_pieces(self, *sources: bytes) -> Iterator[_Piece]:
        """Cuts the text wherever a statement may end. A rebuild that changes most of it gives no hunks."""
        from simcore.usercode.javascript import read_script, text_of_script, utf16

        names, texts = (self.old_name, self.name), list(map(text_of_script, sources))
        old, new = (re.split(r"(?<=[;{}\n])", text) for text in texts)

        def side(which: int, parts: list[str], start: int, end: int) -> Side:
            text = "".join(parts[start:end])
            before = "".join(parts[:start]) + text[: len(text) - len(text.lstrip())]
            owner = read_script(names[which], texts[which]).owner_at(
                len(utf16(before + text.strip())) // 2 - 1
            )
            lines = [before.count("\n") + 1]
            return Side(f"{names[which]}:{owner.name}", lines, text) if text.strip() else Side()

        if len(set(old) ^ set(new)) > _MAX_PAIRS:
            return
        for kind, i, end_i, j, end_j in SequenceMatcher(None, old, new).get_opcodes():
            hunk = (
                Hunk(side(0, old, i, end_i), side(1, new, j, end_j))
                if kind != "equal"
                else Hunk(Side(), Side())
            )
            if hunk.owner:
                hunk.line = "".join(new[:j]).count("\n") + 1 if not hunk.new.lines else hunk.new.lines[0]
                self.hunks.append(hunk)
            yield from (_only(old[i:end_i], hunk, True), _only(new[j:end_j], hunk, False))

    def _pair(self, old: Any, new: Any, scopes: tuple[str, str]) -> _Piece:
        """Takes two statements of one kind. What is not in their blocks is a hunk of its own."""
        hunk = self._hunk([old], [new], scopes, deep=False) if text_of(old) != text_of(new) else None
        if isinstance(new, ast.FunctionDef | ast.AsyncFunctionDef):
            scopes = old.name, new.name
        blocks = {
            block: self._block(getattr(old, block), getattr(new, block), scopes, getattr(new, "lineno", 1))
            for block in BLOCKS
            if hasattr(new, block)
        }

        def piece(undone: Collection[Hunk]) -> list[Any]:
            node = copy(old if hunk in undone else new)
            for block, pieces in blocks.items():
                inner = [statement for one in pieces for statement in one(undone)]
                setattr(
                    node, block, inner or ([ast.Pass()] if block in ("body", "finalbody") and pieces else [])
                )
            return [node]

        return piece

    def _block(self, old: list[Any], new: list[Any], scopes: tuple[str, str], line: int) -> list[_Piece]:
        kept = [node for node in new[:1] if does_nothing(node)]  # A docstring, which the game may read.
        pieces: list[_Piece] = [lambda _: kept] if kept else []
        sides = ([node for node in nodes if not does_nothing(node)] for nodes in (old, new))
        for gone, come in _aligned(*sides):
            line = _line(come[0]) if come else line
            if len(gone) == len(come) == 1 and type(gone[0]) is type(come[0]):
                pieces.append(self._pair(gone[0], come[0], scopes))
                continue
            owned: dict[str, tuple[list[Any], list[Any]]] = {}
            for side, nodes in enumerate((gone, come)):
                for node in nodes:
                    owner = self._versions[side].owner(node, self._versions[1 - side]).rpartition(":")[2]
                    owned.setdefault(owner, ([], []))[side].append(node)
            for before, after in owned.values():
                hunk = self._hunk(before, after, scopes, deep=True)
                hunk.line = hunk.line or line
                pieces += (_only(nodes, hunk, undone) for nodes, undone in ((before, True), (after, False)))
        return pieces

    def _hunk(self, old: list[Any], new: list[Any], scopes: tuple[str, str], deep: bool) -> Hunk:
        first, second = self._versions
        sides = first.side(old, scopes[0], deep, second), second.side(new, scopes[1], deep, first)
        is_function = deep and all(isinstance(n, ast.FunctionDef) and not n.decorator_list for n in old + new)
        self.hunks.append(Hunk(*sides, _line(new[0]) if new else 0, bool(scopes[1]) or is_function))
        return self.hunks[-1]


def _only(nodes: list[Any], hunk: Hunk, if_undone: bool) -> _Piece:
    return lambda undone: nodes if (hunk in undone) == if_undone else []


class _Version:
    def __init__(self, file: str, source: bytes, tree: ast.Module) -> None:
        self._file = file
        self._owners: dict[int, list[str]] = {}  # By line.
        self._texts: dict[str, list[str]] = {}
        for one in parse_definitions(file, source):
            self._texts[one.name] = [text for _, text in one.statements]
            for line, _ in one.statements:
                self._owners.setdefault(line, []).append(one.name)
        self._locals = {
            (node.name, name)
            for node in ast.walk(tree)
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            for part in ast.walk(node)
            if isinstance(part, ast.arg | ast.Name) and not isinstance(getattr(part, "ctx", None), ast.Load)
            if (name := getattr(part, "id", None) or getattr(part, "arg", ""))
        }
        self._globals = {name for n in ast.walk(tree) if isinstance(n, ast.Global) for name in n.names}
        self.names = {name for name, _ in self._names(tree, "", deep=True)}

    def owner(self, node: Any, other: "_Version") -> str:
        """One line may assign several names. Then it is the first whose value differs."""
        names = self._owners.get(_line(node), [MODULE])
        name = next((name for name in names if self._texts.get(name) != other._texts.get(name)), names[0])
        return f"{self._file}:{name}"

    def side(self, nodes: list[Any], scope: str, deep: bool, other: "_Version") -> Side:
        if not nodes:
            return Side()
        names = [found for node in nodes for found in self._names(node, scope, deep)]
        return Side(
            self.owner(nodes[0], other),
            [_line(node) for node in nodes],
            "\n".join(text_of(node, deep) for node in nodes),
            {name for name, binds in names if binds},
            {name for name, _ in names},
        )

    def _names(self, node: ast.AST, scope: str, deep: bool) -> Iterator[tuple[str, bool]]:
        """Yields each name in a statement, and whether it is bound there."""
        match node:
            case ast.Name(id=name) | ast.arg(arg=name):
                is_local = (scope, name) in self._locals and name not in self._globals
                binds = not isinstance(getattr(node, "ctx", None), ast.Load)
                yield f"{scope}.{name}" if is_local else name, binds
            case ast.Attribute(attr=name, ctx=context):
                yield name, isinstance(context, ast.Store)
            case ast.alias(name=name, asname=alias):
                yield from [(name, False), (alias, True)] if alias else [(name, True)]
            case ast.ClassDef(name=name):
                yield name, True
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield (scope := name), True
        for key, value in ast.iter_fields(node):
            for child in (value if isinstance(value, list) else [value]) if deep or key not in BLOCKS else ():
                if isinstance(child, ast.AST):
                    yield from self._names(child, scope, deep=True)


def _line(node: Any) -> int:
    return int(getattr(node, "pattern", node).lineno)


def _aligned(old: list[Any], new: list[Any]) -> Iterator[tuple[list[Any], list[Any]]]:
    """Yields each statement with what it became, and the runs between them that were replaced."""
    was, now = (
        [n.name if isinstance(n, _DEFINITIONS) else text_of(n) for n in nodes] for nodes in (old, new)
    )
    for kind, i, end_i, j, end_j in SequenceMatcher(None, was, now, autojunk=False).get_opcodes():
        if kind == "equal":
            yield from (([a], [b]) for a, b in zip(old[i:end_i], new[j:end_j], strict=True))
        else:
            yield from _by_likeness(old[i:end_i], new[j:end_j])


def _by_likeness(old: list[Any], new: list[Any]) -> Iterator[tuple[list[Any], list[Any]]]:
    words = {node: set(re.findall(r"[\w.]+", ast.unparse(node))) for node in old + new}
    scores = [
        (2 * len(words[a] & words[b]) / (len(words[a]) + len(words[b]) or 1), i, j)
        for i, a in enumerate(old if len(old) * len(new) <= _MAX_PAIRS else ())
        for j, b in enumerate(new)
        if type(a) is type(b)
    ]
    score, i, j = max(scores, key=itemgetter(0), default=(0, 0, 0))
    if score >= _SIMILAR:
        yield from _by_likeness(old[:i], new[:j])
        yield [old[i]], [new[j]]
        yield from _by_likeness(old[i + 1 :], new[j + 1 :])
    elif old or new:
        yield old, new


class Ties:
    """Which hunks cannot stay once another is undone, because a name would be missing."""

    def __init__(self, files: Iterable[FileDiff]) -> None:
        files = list(files)
        self._hunks = [hunk for file in files for hunk in file.hunks]
        old, new = ({name for file in files for name in file.names[side]} for side in (0, 1))
        self._gone, self._fresh = old - new, new - old

    def closure(self, hunks: Iterable[Hunk]) -> frozenset[Hunk]:
        found = list(hunks)
        for hunk in found:
            needed, lost = hunk.old.names & self._gone, hunk.new.binds & self._fresh
            if lost:  # A name stays for as long as any hunk that binds it does.
                lost -= {name for other in self._hunks if other not in found for name in other.new.binds}
            found += [
                other
                for other in self._hunks
                if (needed & other.old.binds or lost & other.new.names or _is_move(hunk, other))
                and other not in found
            ]
        return frozenset(found)

    def is_rename(self, hunk: Hunk) -> bool:
        """Tells whether it only puts new names in place of ones that are now used nowhere."""
        texts = []
        for side, names in ((hunk.old, self._gone), (hunk.new, self._fresh)):
            bare = {repr(name.rpartition(".")[2]) for name in side.names & names}
            texts.append(["" if word in bare else word for word in re.split(r"('\w+')", side.text)])
        return texts[0] == texts[1] and hunk.old.text != hunk.new.text


def _is_move(one: Hunk, other: Hunk) -> bool:
    """Tells whether one hunk takes away the very statements, or the definition, that the other adds."""
    if one.old.lines:
        one, other = other, one
    if one.old.lines or other.new.lines or not (one.new.lines and other.old.lines):
        return False
    signs = one.new.text == other.old.text, one.owner == other.owner
    return any(signs) if one.new.text.startswith(("FunctionDef", "ClassDef")) else all(signs)

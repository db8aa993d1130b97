"""Splits JavaScript or TypeScript into definitions, as `definitions` does Python. It needs the extra `web`.

A page counts as its inline scripts, and its markup as one more statement. Offsets are in UTF-16 units, as a
browser's are. Comments, layout, types and the names that a minifier gives are left out of a statement's text.
"""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from simcore.files import decode_text
from simcore.usercode.definitions import MODULE, Definition, Kind

_FUNCTIONS = {"function_declaration", "function_expression", "arrow_function", "method_definition"}
_FUNCTIONS |= {"generator_function", "generator_function_declaration"}
_CLASSES = {"class", "class_declaration", "abstract_class_declaration"}
_IGNORED = {"comment", "type_annotation", "type_parameters", "type_arguments", "accessibility_modifier", ";"}
_IGNORED |= {"interface_declaration", "type_alias_declaration", "ambient_declaration", "empty_statement"}
_IGNORED |= {",", "{", "}", "'", '"'}
_NAMED_BY = {"variable_declarator": "name", "public_field_definition": "name", "pair": "key"}
_WRITES = {"assignment_expression", "augmented_assignment_expression", "update_expression"}
_INLINE_SCRIPT = re.compile(
    r"(?is)(<script(?![^>]*\btype=.?(?:\w+/(?!javascript)|importmap))[^>]*>)(.*?)(?=</script)"
)
_MINIFIED_LINE = 1000  # Characters.


class Mark(NamedTuple):
    """Where a statement starts. The line is counted from 1."""

    offset: int
    line: int
    column: int
    owner: Definition


class Script:
    def __init__(self, file: str, text: str) -> None:
        self.definitions = [Definition(file, MODULE, "module", None, 1, range(0))]
        self.marks: list[Mark] = []
        self._spans: list[tuple[range, Definition]] = []  # The outer ones first.
        self._counts: dict[str, int] = {}
        if file.endswith((".html", ".htm")):
            parts = _INLINE_SCRIPT.split(text)
            markup = "".join(part for number, part in enumerate(parts) if number % 3 < 2)
            self.definitions[0].statements.append((1, " ".join(markup.split())))
            text = "".join(part if n % 3 == 2 else _blank(part) for n, part in enumerate(parts))
        self._is_minified = max(map(len, text.split("\n"))) > _MINIFIED_LINE
        self._source = utf16(text)
        is_typed = file.endswith((".ts", ".mts"))  # There `<T>x` is a cast, and not JSX.
        grammar = (
            tree_sitter_typescript.language_typescript if is_typed else tree_sitter_typescript.language_tsx
        )
        tree = Parser(Language(grammar())).parse(self._source, encoding="utf16")
        self._read(tree.root_node, self.definitions[0], [], 0)

    def owner_at(self, offset: int) -> Definition:
        return next((one for span, one in reversed(self._spans) if offset in span), self.definitions[0])

    def _read(self, node: Node, owner: Definition, words: list[str], depth: int) -> None:
        """Adds a node's words to a statement's. The statements and definitions within it are apart."""
        kind = node.type
        if kind in _IGNORED:
            return
        if not (children := node.children):
            word = self._text(node)
            if kind.endswith("identifier"):
                (owner.attributes if kind == "property_identifier" else owner.names).add(word)
                word = "_" if self._is_minified and len(word) < 3 and kind == "identifier" else word
            words.append(word)
        elif defined := self._define(node, owner):
            self._statement(node, defined, 0, runs=False)
        elif kind.endswith(("_statement", "_declaration")) and kind != "export_statement":
            self._statement(node, owner, depth + 1, runs=kind != "import_statement")
        else:
            if kind in _WRITES or kind in ("call_expression", "new_expression"):
                target = self._last_word(node.named_children[0])
                (owner.writes if kind in _WRITES else owner.calls).add(target)
            for child in children:
                self._read(child, owner, words, depth)

    def _statement(self, node: Node, owner: Definition, depth: int, runs: bool) -> None:
        place, words, marks = len(owner.statements), [str(depth)], len(self.marks)
        if runs:
            self._mark(node, owner)
        for child in node.children:
            self._read(child, owner, words, depth)
        if owner.kind == "function" and not runs and all(m.owner is not owner for m in self.marks[marks:]):
            self._mark(node.children[-1], owner)  # Its body is empty, or one expression.
        if not set(words[1:]) <= {"const", "let", "var", "export", "default"}:  # It only defines things.
            owner.statements.insert(place, (node.start_point[0] + 1, " ".join(words)))

    def _mark(self, node: Node, owner: Definition) -> None:
        row, column = node.start_point
        self.marks.append(Mark(node.start_byte // 2, row + 1, column // 2, owner))

    def _define(self, node: Node, owner: Definition) -> Definition | None:
        kind: Kind
        if node.type in _FUNCTIONS or node.type in _CLASSES:
            kind = "function" if node.type in _FUNCTIONS else "class"
            name = self._name_of(node, is_top=owner.kind == "module")
        elif node.type in ("variable_declarator", "public_field_definition") and owner.kind != "function":
            kind, value = "assignment", node.child_by_field_name("value")
            is_data = not value or not (value.type in _FUNCTIONS or value.type in _CLASSES)
            name = self._text(node.child_by_field_name("name")) if is_data else ""
            name = name if name.replace("$", "_").isidentifier() else ""
        else:
            return None
        if name in ("", "execute") or (self._is_minified and len(name) < 3):
            return None
        name = name if owner.kind == "module" else f"{owner.name}.{name}"
        count = self._counts[name] = self._counts.get(name, 0) + 1
        lines = range(node.start_point[0] + 1, node.end_point[0] + 2)
        one = Definition(owner.file, name if count == 1 else f"{name}#{count}", kind, owner, lines[0], lines)
        self.definitions.append(one)
        self._spans.append((range(node.start_byte // 2, node.end_byte // 2), one))
        return one

    def _name_of(self, node: Node, is_top: bool) -> str:
        """Names a function for what holds it. A callback at the top level is named for its call."""
        parent = node.parent
        while parent and parent.type == "parenthesized_expression":
            parent = parent.parent
        assert parent
        if parent.type == "array" and parent.parent and parent.parent.type == "pair" and is_top:
            parent = parent.parent  # A module in a Browserify bundle, as Cocos Creator 2 makes.
        if parent.type in _NAMED_BY and node.type != "method_definition":
            return re.sub(r"[^\w$]", "", self._text(parent.child_by_field_name(_NAMED_BY[parent.type])))
        if parent.type == "assignment_expression":
            path = re.findall(r"[\w$]+", self._text(parent.child_by_field_name("left")))
            kept = [
                word for word in path[:-1] if word not in ("prototype", "this", "window") and len(word) > 2
            ]
            return ".".join([*kept[-1:], *path[-1:]])
        if name := node.child_by_field_name("name"):
            return re.sub(r"[^\w$]", "", self._text(name))
        if is_top and parent.type == "arguments" and parent.parent:
            first = parent.named_children[0]
            label = re.sub(r"[^\w-]", "", Path(self._text(first)).stem) if first.type == "string" else ""
            callee = self._last_word(parent.parent.named_children[0])
            if callee == "register":  # A module in a SystemJS bundle, as Cocos Creator 3 makes.
                return label
            return f"{callee}({label})" if len(callee) > 2 else ""
        return ""

    def _last_word(self, node: Node) -> str:
        while inner := node.child_by_field_name("property") or node.child_by_field_name("object"):
            node = inner
        return "" if node.child_count else self._text(node)

    def _text(self, node: Node | None) -> str:
        return self._source[node.start_byte : node.end_byte].decode("utf-16-le", "replace") if node else ""


@lru_cache(maxsize=256)
def read_script(file: str, text: str) -> Script:
    try:
        return Script(file, text)
    except RecursionError:
        (whole := Script(file, "")).definitions[0].statements.append((1, text))
        return whole


def text_of_script(source: bytes) -> str:
    return decode_text(source, errors="replace")


def utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def _blank(markup: str) -> str:
    """Keeps only the places of what follows. A `;` ends any script before it."""
    return re.sub(r"[^\n]", lambda letter: " " * (len(utf16(letter[0])) // 2), markup).replace(" ", ";", 1)

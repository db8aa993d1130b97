"""Lists pyglet's labels and layouts as their strings, and gives them a golden's sizes."""

from __future__ import annotations

import weakref
from contextlib import suppress
from importlib import import_module
from typing import Any

from ...imports import ImportHook
from ...picture.messages import TEXT, Look
from ...picture.origins import Origins
from ...picture.text_sizes import TextSizes, masked
from ..following import Notes, around
from .pieces import Piece, colour_of, quad, turned

_STYLES = {"b": ("bold", "weight"), "i": ("italic",), "u": ("underline",)}
_SPACING = ("kerning", "leading", "line_spacing", "stretch", "indent", "baseline", "tab_stops")
_MIXED = ("font_name", "font_size", "bold", "weight", "italic", "underline", "background_color")
_PLAIN = (None, False, "normal", "regular")


class Text:
    """A layout as it was last seen. A batch goes on drawing one that the game has dropped."""

    def __init__(self, texts: Texts, layout: Any) -> None:
        self._texts, self._layout = texts, weakref.ref(layout)
        self._pieces = texts.pieces(layout)

    def pieces(self) -> list[Piece]:
        if layout := self._layout():
            self._pieces = self._texts.pieces(layout)
        return self._pieces


class Texts:
    def __init__(self, origins: Origins, sizes: TextSizes) -> None:
        self.making: list[Text | None] = []  # Whose vertex lists are being made. None is a caret.
        self._origins, self._sizes = origins, sizes
        self._extents = Notes()  # Each layout's measures, its font, and the steps for any other styles.
        self._asked: dict[int, Any] = {}  # The names that a game gave Arcade, by the `id` of what it found.
        self._found: dict[Any, str] = {}
        self._files: dict[str, str] = {}  # The game's own fonts, by family.

    def install(self, hook: ImportHook) -> None:
        hook.after("pyglet.text.layout", self._patch_layout)
        hook.after("pyglet.text.caret", lambda module: around(module.Caret, "__init__", self._make_caret))
        hook.after("pyglet.font", lambda module: around(module, "add_file", self._add_file))
        for name in ("arcade.text", "arcade.text_pyglet"):
            hook.after(name, lambda module: around(module, "_attempt_font_name_resolution", self._resolve))

    def pieces(self, layout: Any) -> list[Piece]:
        document, state = layout._document, vars(layout)
        if id(layout) not in self._extents or not document.text.strip() or not state.get("_visible", True):
            return []
        (width, height, ascent, descent, lines), (font, size, style), styled = self._extents[id(layout)]
        runs = [run[2] or (0, 0, 0) for run in document.get_style_runs("color").ranges(0, len(document.text))]
        colours, background = [colour_of(*run) for run in runs], document.get_style("background_color", 0)
        if all(colour[7:] == "00" for colour in colours):
            return []
        steps: list[tuple[Any, ...]] = [("colours", *colours)] if len(set(colours)) > 1 else []
        steps += styled
        if layout._multiline and layout._wrap_lines and layout._width:
            width, align = layout._width, document.get_style("align", 0)
            steps += [("align", align)] if align not in (None, "left") else []
        if scrolled := getattr(layout, "view_y", 0):
            steps.append(("scroll", scrolled))
        left = {"center": -(width // 2), "right": -width}.get(layout._anchor_x, 0)
        box = height if layout._height is None else layout._height
        middle = ascent // 2 - descent // 4 if lines == 1 and layout._height is None else box // 2
        top = {"baseline": ascent, "bottom": box, "center": middle}.get(layout._anchor_y, 0)
        spare = max(0, box - height)
        top -= {"bottom": spare, "center": spare // 2}.get(layout._content_valign, 0)
        degrees, extent = -state.get("_rotation", 0), (max(1, round(width)), max(1, round(height)))
        source = font, size, style, colours[0], colour_of(*background) if background else "", *extent
        (centre,) = turned([(left + width / 2, top - height / 2)], degrees, layout._x, layout._y)
        look = Look(TEXT, document.text, source, tuple(steps), *extent)
        return [quad(look, centre[0], centre[1], *extent, degrees)]

    def _patch_layout(self, module: Any) -> None:
        around(module.TextLayout, "_flow_lines", self._measure)
        around(module.TextLayout, "_create_vertex_lists", self._make_glyphs)

    def _font(self, document: Any) -> tuple[str, float, str]:
        """Returns the font as the game asked for it, its size in px, and its style."""
        name = document.get_style("font_name", 0)
        name = self._asked.get(id(name), name) or "default"
        names = [name] if isinstance(name, str) else [str(one) for one in name]
        own = next(filter(None, (self._files.get(one.lower()) for one in names)), None)
        style = [
            letter
            for letter, keys in _STYLES.items()
            if any(document.get_style(key, 0) not in _PLAIN for key in keys)
        ]
        size = round((document.get_style("font_size", 0) or 12) * 96 / 72, 1)
        return own or masked(", ".join(names).lower()), size, "".join(style)

    def _other_styles(self, document: Any) -> list[tuple[str, str]]:
        """Returns a step for each style that changes within the text, or that changes its spacing."""
        steps = []
        for key in (*_SPACING, *_MIXED):
            runs = list(document.get_style_runs(key).ranges(0, len(document.text)))
            values = [self._asked.get(id(value), value) for _, _, value in runs]
            if values.count(values[0]) < len(values) or (key in _SPACING and values[0] not in _PLAIN):
                steps.append((key, masked(repr([(run[0], value) for run, value in zip(runs, values)]))))
        return steps

    def _measure(self, real: Any, layout: Any, lines: Any, *args: Any) -> Any:
        """A measure is a width, a height, the first line's ascent and descent, and the number of lines."""
        result, document, state = real(layout, lines, *args), layout._document, vars(layout)
        if lines and document.text:
            keys = [key if key in state else f"_{key}" for key in ("content_width", "content_height")]
            exact = *(state[key] for key in keys), lines[0].ascent, lines[0].descent, len(lines)
            measured, font, steps = (
                tuple(map(round, exact)),
                self._font(document),
                self._other_styles(document),
            )
            wrap = layout._width if layout._multiline else None
            manner = [font[0].rpartition("#")[2], *font[1:], wrap and round(wrap), *map("".join, steps)]
            given = self._sizes.give(" ".join(map(str, filter(None, manner))), document.text, measured)
            self._extents.put(layout, (given, font, steps))
            if given != measured:
                state[keys[0]], state[keys[1]], lines[0].ascent, lines[0].descent, _ = given
        return result

    def _make_glyphs(self, real: Any, layout: Any, *args: Any) -> Any:
        return self._make(Text(self, layout), real, layout, *args)

    def _make_caret(self, real: Any, *args: Any, **options: Any) -> Any:
        """A caret is left out, as its place depends on the machine's fonts."""
        return self._make(None, real, *args, **options)

    def _make(self, text: Text | None, real: Any, *args: Any, **options: Any) -> Any:
        self.making.append(text)
        try:
            return real(*args, **options)
        finally:
            self.making.pop()

    def _resolve(self, real: Any, asked: Any) -> Any:
        """Arcade picks a font that this machine has. Its answer is a copy, which leads to the choices."""
        found = real(asked)
        if not isinstance(found, str) or id(asked) in self._asked:
            return asked if found == asked else found
        found = self._found.setdefault((asked, found), "".join([found, ""]))
        self._asked[id(found)] = asked
        return found

    def _add_file(self, real: Any, font: Any) -> None:
        asset = self._origins.asset(font)
        real(font)
        if asset and asset.own:
            with suppress(Exception):  # It is not TrueType, so it is known by its name alone.
                info = import_module("pyglet.font.ttf").TruetypeInfo(getattr(font, "name", font))
                family = info.get_name("family").lower()
                info.close()
                self._files.setdefault(family, f"{asset.name}#{asset.content}")

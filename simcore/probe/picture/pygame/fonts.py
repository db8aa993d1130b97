"""Wraps pygame's fonts: it names each as the game asked for it, and treats its measures as input."""

from __future__ import annotations

import os
from functools import partial, partialmethod
from pathlib import Path
from typing import Any, NamedTuple

from ...secrets import MASKER
from ..messages import TEXT
from ..origins import Origins
from ..text_sizes import TextSizes
from .drawing import replace_function
from .tracker import Tracker, hex_of

_STYLES = {"b": "get_bold", "i": "get_italic", "u": "get_underline", "s": "get_strikethrough"}
_SETTINGS = ("align", "outline")  # pygame-ce's.
_SETTERS = ("set_linesize", "set_direction", "set_script")


class Face(NamedTuple):
    name: str
    size: float
    asked: str  # The style that the game asked for.
    built_in: str  # The style that the font had once it was made, which depends on the machine.
    content: str  # The hash of its file, if it is not pygame's own.
    points: int = 0  # Its first `point_size`, which pygame-ce lets a game change.
    changes: str = ""  # The last of `_SETTERS` that the game called.


class Fonts:
    def __init__(
        self,
        pygame: Any,
        origins: Origins,
        sizes: TextSizes,
        tracker: Tracker | None,
        canary: dict[str, str],
    ) -> None:
        self._pygame, self._origins, self._sizes = pygame, origins, sizes
        self._tracker, self._canary = tracker, canary
        self._matched: dict[str | None, tuple[str, str]] = {}  # The name and style that led to a path.
        self._scale = pygame.transform.scale

    def install(self) -> None:
        pygame, fonts = self._pygame, self
        if type(pygame.font).__name__ == "MissingModule":
            return

        class Font(pygame.font.Font):  # type: ignore[misc, name-defined]
            def __init__(self, *args: Any, **options: Any) -> None:
                given = dict(zip(("filename", "size"), args), **options)
                face = fonts._face(given.get("filename"), given.get("size", 20))
                super().__init__(*args, **options)
                self._face = face._replace(built_in=_style(self), points=getattr(self, "point_size", 0))

            def render(self, *args: Any, **options: Any) -> Any:
                names = "text", "antialias", "color", "bgcolor", "wraplength"
                return fonts._rendered(
                    self, super().render(*args, **options), dict(zip(names, args), **options)
                )

            def size(self, text: Any) -> Any:
                return fonts._give(self, "size", text, super().size(text))

            def metrics(self, text: Any) -> Any:
                found = super().metrics(text)
                if None in found:
                    return found
                given = fonts._give(self, "metrics", text, sum(found, ()))
                return [given[start : start + 5] for start in range(0, len(given), 5)]

        def measure(font: Any, name: str, real: Any) -> int:
            return self._give(font, name.removeprefix("get_"), "", (real(font),))[0]

        for name in ("get_height", "get_linesize", "get_ascent", "get_descent"):
            setattr(Font, name, partialmethod(measure, name, getattr(Font, name)))
        for name in filter(partial(hasattr, Font), _SETTERS):
            setattr(Font, name, partialmethod(_set, name, getattr(Font, name)))
        original = pygame.font.Font
        for module in (pygame.font, pygame.sysfont, pygame):
            if getattr(module, "Font", None) is original:
                module.Font = Font
        for module in (pygame.font, pygame.sysfont):
            replace_function(module, "SysFont", self._system_font)
            replace_function(module, "match_font", self._match_font)

    def install_freetype(self, freetype: Any) -> None:
        fonts = self

        class Font(freetype.Font):  # type: ignore[misc]
            def __init__(self, file: Any, *args: Any, **options: Any) -> None:
                self._face = fonts._face(file, 0)
                super().__init__(file, *args, **options)

            def get_rect(self, text: Any, *args: Any, **options: Any) -> Any:
                given = dict(zip(("style", "rotation", "size"), args), **options)
                return fonts._free_rect(self, "rect", text, super().get_rect(text, *args, **options), given)

            def render(self, text: Any, *args: Any, **options: Any) -> Any:
                image, rect = super().render(text, *args, **options)
                given = dict(zip(("fgcolor", "bgcolor", "style", "rotation", "size"), args), **options)
                rect = fonts._free_rect(self, "render", text, rect, given)
                return fonts._free_image(self, image, rect, text, given), rect

            def render_to(self, surf: Any, dest: Any, text: Any, *args: Any, **options: Any) -> Any:
                image, box = (
                    Font.render(self, text, *args, **options)
                    if isinstance(text, (str, bytes))
                    else (None, None)
                )
                x, y = int(dest[0]), int(dest[1])
                if fonts._tracker and box:
                    left, top = (x + box.x, y - box.y) if self.origin else (x, y)
                    fonts._tracker.blit(surf, image, left, top, None, 0, fonts._origins.function())
                drawn = super().render_to(surf, dest, text, *args, **options)
                return type(drawn)(drawn.topleft, box.size) if box else drawn

        freetype.Font = Font
        replace_function(freetype, "SysFont", self._system_font)

    def _face(self, file: Any, size: float) -> Face:
        key = os.fsdecode(file) if isinstance(file, (str, bytes, os.PathLike)) else None
        asset = self._origins.asset(file)
        if (file is None or key) and key in self._matched:
            name, style = self._matched[key] if key else self._matched.pop(None)
            return Face(name, size, style, "", asset.content if asset else "")
        if asset and (asset.own or not asset.name):
            return Face(f"{asset.name}#{asset.content}", size, "", "", asset.content)
        return Face(
            Path(asset.name).name if asset else key or "default", size, "", "", asset.content if asset else ""
        )

    def _system_font(
        self,
        real: Any,
        name: Any,
        size: Any,
        bold: bool = False,
        italic: bool = False,
        *args: Any,
        **options: Any,
    ) -> Any:
        name = name if isinstance(name, (str, bytes)) or not name else list(name)
        font = real(name, size, bold, italic, *args, **options)
        if face := getattr(font, "_face", None):
            asked, style = _request(name, bold, italic)
            font._face = face._replace(name=asked, asked=style, built_in=_style(font))
        return font

    def _match_font(self, real: Any, name: Any, bold: bool = False, italic: bool = False) -> Any:
        name = name if isinstance(name, (str, bytes)) else list(name)
        path = real(name, bold, italic)
        self._matched[path] = _request(name, bold, italic)
        return path

    def _describe(self, font: Any, size: Any = None, more: str = "") -> tuple[str, Any, str]:
        """Returns the font's name, size and style, and makes it a part of the canary."""
        face, now = font._face, _style(font)
        if "#" not in face.name:  # A change in the game's own file is no change of machine.
            self._canary.setdefault(f"font {face.name} {face.asked}".strip(), face.content)
        style = "".join(c for c in _STYLES if c in face.asked or (c in now and c not in face.built_in))
        settings = "".join(f" {name} {value}" for name in _SETTINGS if (value := getattr(font, name, 0)))
        size = float(size or face.size + getattr(font, "point_size", 0) - face.points)
        return face.name, int(size) if size.is_integer() else size, style + settings + face.changes + more

    def _give(
        self, font: Any, measure: str, text: Any, numbers: tuple[int, ...], *how: Any
    ) -> tuple[int, ...]:
        name, size, style = self._describe(font, *how)
        return self._sizes.give(
            f"{name.rpartition('#')[2]} {size} {style} {measure}", _as_text(text), numbers
        )

    def _rendered(self, font: Any, image: Any, given: dict[str, Any]) -> Any:
        wrap = f" wrap {given['wraplength']}" if given.get("wraplength") else ""
        image = self._resized(image, self._give(font, "render", given["text"], image.get_size(), None, wrap))
        name, size, style = self._describe(font, None, wrap)
        colours = given["color"], given.get("bgcolor", given.get("background"))
        self._track(image, given["text"], (name, size, ("" if given["antialias"] else "j") + style), *colours)
        return image

    def _free_rect(self, font: Any, measure: str, text: Any, rect: Any, given: dict[str, Any]) -> Any:
        return type(rect)(self._give(font, measure, text, tuple(rect), *_free_settings(font, given)))

    def _free_image(self, font: Any, image: Any, rect: Any, text: Any, given: dict[str, Any]) -> Any:
        image = self._resized(image, rect.size)
        colours = given.get("fgcolor") or font.fgcolor, given.get("bgcolor")
        self._track(image, text, self._describe(font, *_free_settings(font, given)), *colours)
        return image

    def _resized(self, image: Any, size: tuple[int, ...]) -> Any:
        if image.get_size() == size:
            return image
        if all(image.get_size()):
            return self._scale(image, size)
        return self._pygame.Surface(size, self._pygame.SRCALPHA)

    def _track(self, image: Any, text: Any, font: tuple[Any, ...], *colours: Any) -> None:
        if self._tracker:
            front, back = (
                "" if colour is None else hex_of(*self._pygame.Color(_whole(colour))) for colour in colours
            )
            text, source = _as_text(text), (*font, front, back, *image.get_size())
            shown = all(image.get_size()) and (back or text.strip())
            self._tracker.assign(image, self._tracker.whole(image, TEXT, text, source) if shown else [])


def _set(font: Any, name: str, real: Any, *args: Any, **options: Any) -> None:
    real(font, *args, **options)
    font._face = font._face._replace(changes=f" {name.removeprefix('set_')} {(*args, *options.values())[0]}")


def _style(font: Any) -> str:
    return "".join(
        letter for letter, name in _STYLES.items() if hasattr(font, name) and getattr(font, name)()
    )


def _free_settings(font: Any, given: dict[str, Any]) -> tuple[Any, str]:
    style = font.style if given.get("style", 255) == 255 else given["style"]  # 255 is the font's own.
    letters = "".join(c for c, bit in zip("biu", (1, 2, 4)) if style & bit and c not in font._face.asked)
    rotation = given.get("rotation") or font.rotation
    size = given.get("size") or font.size
    return size if isinstance(size, (int, float)) else size[-1], letters + (
        f" turned {rotation}" if rotation else ""
    )


def _request(name: Any, bold: bool, italic: bool) -> tuple[str, str]:
    names = [name] if isinstance(name, (str, bytes)) else name or []
    asked = ",".join(map(os.fsdecode, names)).lower().replace(" ", "")
    return MASKER.mask(asked) or "default", ("b" if bold else "") + ("i" if italic else "")


def _as_text(text: Any) -> str:
    return text if isinstance(text, str) else bytes(text or b"").decode("latin-1")


def _whole(colour: Any) -> Any:
    return colour if isinstance(colour, (str, int)) else tuple(map(int, colour))

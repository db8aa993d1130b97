"""Wraps every way that pygame draws, and tells the tracker. The game gets just what pygame gives."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial, wraps
from importlib import import_module
from types import MethodType
from typing import Any

from ...determinism.builtin_types import replace_method
from ..messages import FILL, IMAGE, SHAPE, Look
from .canvas import BLENDS, FEW, OPAQUE, Piece, stepped, trimmed
from .tracker import Tracker, has_alpha, hex_of, keyed, rect_of, with_effect, without_alpha

_SCALES = ("scale", "scale_by", "smoothscale", "smoothscale_by", "scale2x")
_EFFECTS = ("chop", "laplacian", "grayscale", "invert", "box_blur", "gaussian_blur", "hsl", "pixelate")
_RAW_WRITES = ("set_palette", "set_palette_at", "premul_alpha_ip")
_CORNERS = [f"{up}_{side}" for up in ("top", "bottom") for side in ("left", "right")]
_QUARTERS = ["draw_top_right", "draw_top_left", "draw_bottom_left", "draw_bottom_right"]
_NOT_EXTRAS = ("rect", "center", "radius", "width")
# The parameters of each function of `pygame.draw` after the colour.
_SHAPES = {
    "rect": ["rect", "width", "border_radius", *(f"border_{corner}_radius" for corner in _CORNERS)],
    "ellipse": ["rect", "width"],
    "arc": ["rect", "start_angle", "stop_angle", "width"],
    "circle": ["center", "radius", "width", *_QUARTERS],
    "aacircle": ["center", "radius", "width", *_QUARTERS],
    "polygon": ["points", "width"],
    "line": ["start_pos", "end_pos", "width"],
    "aaline": ["start_pos", "end_pos"],
    "lines": ["closed", "points", "width"],
    "aalines": ["closed", "points"],
}
_DOT_AREA = 256  # A surface may have a `set_at` for so many pixels. With more, it is raw pixels.
_MOST_DOTS = 500


def replace_function(module: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Has `wrapper` called with the real function first. Like one in C, it gets no `self` in a class."""
    if real := vars(module).get(name):
        setattr(module, name, MethodType(wraps(real)(partial(wrapper)), real))


class Drawing:
    """Each method follows pygame's function of its name. If it fails, the surface is known by its pixels."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._pygame = tracker, tracker.pygame
        self._rect = tracker.pygame.Rect

    def install(self) -> None:
        pygame, tracker = self._pygame, self._tracker
        draws, makes = self._draws, self._makes
        methods: dict[str, Callable[..., Any]] = {
            **{name: draws(getattr(self, name)) for name in ("blit", "fill", "scroll", "set_at")},
            **{name: makes(self.copy) for name in ("copy", "__copy__", "premul_alpha")},
            **{name: makes(self.convert) for name in ("convert", "convert_alpha")},
            **{name: draws(lambda surface, *_: tracker.expose(surface)) for name in _RAW_WRITES},
            **{
                name: draws(lambda surface, *_: tracker.expose(surface, False))
                for name in ("get_view", "get_buffer")
            },
            "blits": self.blits,
            "fblits": self.fblits,
        }
        for name, wrapper in methods.items():
            if real := vars(pygame.Surface).get(name):
                replace_method(pygame.Surface, name, _as_method(wrapper, real))
        for name in ("load", "load_basic", "load_extended", "load_sized_svg"):
            replace_function(pygame.image, name, self.load)
        replace_function(pygame.image, "frombuffer", self.frombuffer)
        for name in (*_SCALES, *_EFFECTS, "flip", "rotate", "rotozoom", "solid_overlay"):
            replace_function(pygame.transform, name, makes(partial(self.transform, name)))
        for name in _SHAPES:
            replace_function(pygame.draw, name, draws(partial(self.shape, name)))
        gfxdraw = import_module("pygame.gfxdraw")
        for name in [name for name in vars(gfxdraw) if not name.startswith("_")]:
            replace_function(gfxdraw, name, draws(partial(self.gfx_shape, name)))
        raw = draws(lambda surface, *_, **__: tracker.expose(surface))
        for module, name in (
            (pygame.pixelcopy, "array_to_surface"),
            (pygame.surfarray, "array_to_surface"),
            (pygame.transform, "threshold"),
            (pygame.draw, "flood_fill"),
        ):
            replace_function(module, name, raw)
        replace_function(pygame.display, "set_mode", self.set_mode)
        self._patch_masks_and_arrays()

    def _draws(self, follow: Callable[..., None]) -> Callable[..., Any]:
        """Wraps a function that draws on its first argument."""

        def call(real: Any, /, *args: Any, **options: Any) -> Any:
            try:
                follow(*args, **options)
            except Exception:  # pygame will most likely refuse these arguments too.
                with suppress(Exception):
                    self._tracker.expose(args[0] if args else options["surface"])
            return real(*args, **options)

        return call

    def _makes(self, follow: Callable[..., list[Piece]]) -> Callable[..., Any]:
        """Wraps a function that makes a surface from its first argument, or writes over another."""

        def call(real: Any, /, *args: Any, **options: Any) -> Any:
            result = real(*args, **options)
            try:
                pieces = follow(result, *args, **options)
                if result.get_parent() is None:
                    composed = self._tracker.canvas(args[0] if args else options["surface"]).composed
                    self._tracker.assign(result, pieces).composed = composed
                else:
                    self._tracker.overwrite(result, pieces, rect_of(result))
            except Exception:
                self._tracker.expose(result)
            return result

        return call

    def blit(
        self, target: Any, source: Any, dest: Any = (0, 0), area: Any = None, special_flags: int = 0
    ) -> None:
        x, y = dest[0], dest[1]
        if type(x) is not int or type(y) is not int:
            x, y = map(int, x if hasattr(x, "__len__") else (x, y))
        area = area if area is None else self._rect(area)
        self._tracker.blit(target, source, x, y, area, special_flags, self._tracker.origins.function())

    def blits(self, real: Any, target: Any, blit_sequence: Any, *args: Any, **options: Any) -> Any:
        return real(target, self._each_blit(target, blit_sequence), *args, **options)

    def fblits(self, real: Any, target: Any, blit_sequence: Any, *flags: int) -> Any:
        return real(target, self._each_blit(target, blit_sequence, None, *flags), *flags)

    def _each_blit(self, target: Any, blits: Any, *more: Any) -> Any:
        """Follows a generator as pygame takes from it, since it may change its surfaces between two blits."""

        def follow(one: Any) -> Any:
            try:
                self.blit(target, *one, *more)
            except Exception:
                self._tracker.expose(target)
            return one

        if isinstance(blits, Iterator):
            return (follow(one) for one in blits)
        for one in blits if isinstance(blits, Collection) else ():
            follow(one)
        return blits

    def fill(self, surface: Any, color: Any, rect: Any = None, special_flags: int = 0) -> None:
        box = rect_of(surface) if rect is None else self._rect(rect)
        if box.w > 0 and box.h > 0:
            self._tracker.fill(surface, self._colour(surface, color), box, special_flags)

    def set_at(self, surface: Any, place: Any, color: Any) -> None:
        canvas = self._tracker.canvas(surface)
        canvas.raw_writes += 1
        if canvas.raw_writes > min(canvas.rect.w * canvas.rect.h // _DOT_AREA, _MOST_DOTS):
            canvas.unseen_writes, canvas.raw_writes = "", _MOST_DOTS
        else:
            self.fill(surface, color, (place[0], place[1], 1, 1))

    def scroll(self, surface: Any, dx: int = 0, dy: int = 0, scroll_flag: int = 0) -> None:
        clip, tracker = surface.get_clip(), self._tracker
        if scroll_flag:
            tracker.expose(surface)
        elif box := clip.move(dx, dy).clip(clip):
            pieces = tracker.pieces(surface)
            tracker.overwrite(surface, [], box)
            tracker.put(surface, pieces, int(dx), int(dy), box, "")

    def copy(self, result: Any, surface: Any) -> list[Piece]:
        return self._tracker.pieces(surface)

    def convert(self, result: Any, surface: Any, *_: Any) -> list[Piece]:
        pieces = self._tracker.pieces(surface)
        if has_alpha(result):
            return keyed(pieces, surface.get_colorkey())
        return without_alpha(pieces, rect_of(result)) if has_alpha(surface) else pieces

    def load(self, real: Any, *args: Any, **options: Any) -> Any:
        asset = self._tracker.origins.asset(args[0] if args else options.get("file"))
        image = real(*args, **options)
        if asset:
            (piece,) = self._tracker.whole(image, IMAGE, asset.name, (asset.content,))
            if (
                not piece.cover
                and self._pygame.mask.from_surface(image, 254).count() == piece.rect.w * piece.rect.h
            ):
                piece = piece._replace(cover=OPAQUE)
            self._tracker.assign(image, [piece])
        return image

    def frombuffer(self, real: Any, buffer: Any, *args: Any, **options: Any) -> Any:
        image = real(buffer, *args, **options)
        canvas = self._tracker.assign(image, [])
        canvas.unseen_writes, canvas.shared = "", not isinstance(buffer, bytes)
        return image

    def set_mode(self, real: Any, *args: Any, **options: Any) -> Any:
        screen = real(*args, **options)
        self._tracker.forget(id(screen))  # It is the same object, with new pixels.
        return screen

    def transform(self, name: str, result: Any, surface: Any, *args: Any, **options: Any) -> list[Piece]:
        pieces, (width, height) = self._tracker.pieces(surface), surface.get_size()
        if name in _SCALES:
            return _scaled(pieces, (width, height), result.get_size(), name.removesuffix("_by"))
        values = [*args, *(value for _, value in sorted(options.items()))]
        if name == "flip":
            return [
                _flipped(piece, width, height, *(int(bool(value)) for value in values)) for piece in pieces
            ]
        if name in ("rotate", "rotozoom"):
            angle, scale = _number(values[0] % 360) % 360, values[1] if name == "rotozoom" else 1
            if scale != 1:
                size = max(1, int(width * scale)), max(1, int(height * scale))
                pieces, (width, height) = _scaled(pieces, (width, height), size, "smoothscale"), size
            if not angle and result.get_size() == (width, height):
                return pieces
            step: tuple[Any, ...] = "rotate", angle
        else:
            step = name, *(repr(value) for value in values if not isinstance(value, self._pygame.Surface))
        return with_effect(keyed(pieces, surface.get_colorkey()), (width, height), result, step)

    def shape(self, name: str, surface: Any, color: Any, *args: Any, **options: Any) -> None:
        given = dict(zip(_SHAPES[name], args), **options)
        width = int(given.pop("width", 1 if "line" in name or name == "arc" else 0))
        colour = self._colour(surface, color)
        if width < (1 if "line" in name else 0):
            return
        if "radius" in given:
            (x, y), radius = map(int, given.pop("center")), int(given.pop("radius"))
            given["rect"] = x - radius, y - radius, 2 * radius, 2 * radius
        if "rect" not in given:
            points = list(given.get("points") or (given["start_pos"], given["end_pos"]))
            points += points[:1] if given.get("closed") else []
            self._outline(surface, "lines" if name == "line" else name, colour, width, points)
            return
        box = self._rect(given.pop("rect"))
        box.normalize()
        more = [_number(given.get(key, 0)) for key in _SHAPES[name] if key not in _NOT_EXTRAS]
        more = more if name == "arc" or max(more, default=0) > 0 else []
        if name == "rect" and not more and (not width or 2 * width >= min(box.size)):
            self._tracker.fill(surface, colour, box)
            return
        look = Look(SHAPE, name, (colour, width, *box.size, *more), (), *box.size)
        self._tracker.paint(surface, look, box, BLENDS)

    def gfx_shape(self, name: str, surface: Any, *args: Any) -> None:
        *values, color = args
        colour, width = (
            hex_of(*map(int, color)),
            0 if name.startswith("filled") or name in ("box", "pixel") else 1,
        )
        if name == "textured_polygon":
            self._tracker.expose(surface)
        elif name in ("box", "rectangle"):
            box = self._rect(values[0])
            self._tracker.paint(
                surface, Look(SHAPE, "rect", (colour, width, *box.size), (), *box.size), box, BLENDS
            )
        elif name.endswith(("circle", "ellipse", "arc", "pie")):
            x, y, across, *more = map(int, values)
            down = more.pop() if "ellipse" in name else across
            box = self._rect(x - across, y - down, 2 * across + 1, 2 * down + 1)
            look = Look(SHAPE, name.removeprefix("filled_"), (colour, width, *box.size, *more), (), *box.size)
            self._tracker.paint(surface, look, box, BLENDS)
        else:
            if name in ("hline", "vline"):
                a, b, c = values
                values = [a, c, b, c] if name == "hline" else [a, b, a, c]
            points = (
                values[0] if "polygon" in name or name == "bezier" else list(zip(values[::2], values[1::2]))
            )
            self._outline(surface, "polygon" if name.endswith("gon") else "lines", colour, width, points)

    def _outline(self, surface: Any, name: str, colour: str, width: int, points: Any) -> None:
        xs, ys = [int(point[0]) for point in points], [int(point[1]) for point in points]
        left, top = min(xs) - width, min(ys) - width
        box = self._rect(left, top, max(xs) + width + 1 - left, max(ys) + width + 1 - top)
        numbers = [number for x, y in zip(xs, ys) for number in (x - left, y - top)]
        self._tracker.paint(surface, Look(SHAPE, name, (colour, width, *numbers), (), *box.size), box, BLENDS)

    def _colour(self, surface: Any, color: Any) -> str:
        if isinstance(color, int):
            color = surface.unmap_rgb(color)
        elif isinstance(color, str) or len(color) < 3:
            color = self._pygame.Color(color)
        return hex_of(*map(int, tuple(color)[: 4 if has_alpha(surface) else 3]))

    def _patch_masks_and_arrays(self) -> None:
        pygame, tracker = self._pygame, self._tracker

        def to_surface(real: Any, *args: Any, **options: Any) -> Any:
            surface = real(*args, **options)
            tracker.expose(surface)
            return surface

        replace_method(pygame.mask.Mask, "to_surface", _as_method(to_surface, pygame.mask.Mask.to_surface))

        class PixelArray(pygame.PixelArray):  # type: ignore[misc, name-defined]
            def __init__(self, surface: Any) -> None:
                tracker.expose(surface, certain=False)

        pygame.PixelArray = pygame.pixelarray.PixelArray = PixelArray


def _as_method(wrapper: Callable[..., Any], real: Any) -> Callable[..., Any]:
    return wraps(real)(lambda *args, **options: wrapper(real, *args, **options))


def _number(value: Any) -> float:
    """Rounds away the last bits of a float. It raises for one that is not finite, which cannot be sent."""
    return round(float(value) * 1000) / 1000


def _scaled(pieces: list[Piece], old: tuple[int, int], new: tuple[int, int], how: str) -> list[Piece]:
    """A sprite is cropped first. A scene's looks are scaled whole, so they stay as they scroll off it."""
    if old == new:
        return pieces
    found, across, down = [], new[0] / old[0], new[1] / old[1]
    for look, x, y, rect, cover, by in map(trimmed, pieces) if len(pieces) <= FEW else pieces:
        left, top = rect.left * new[0] // old[0], rect.top * new[1] // old[1]
        rect = type(rect)(
            left, top, rect.right * new[0] // old[0] - left, rect.bottom * new[1] // old[1] - top
        )
        if look.kind == FILL and all(step[0] == "blend" for step in look.steps):
            look, x, y = look._replace(width=0, height=0), 0, 0
        else:
            size = max(1, round(look.width * across)), max(1, round(look.height * down))
            look = stepped(look, ("scale", *size, *([] if how == "scale" else [how])), *size)
            x, y = x * new[0] // old[0], y * new[1] // old[1]
            rect = rect.clip((x, y), size)
        if rect:
            found.append(Piece(look, x, y, rect, cover, by))
    return found


def _flipped(piece: Piece, width: int, height: int, across: int, down: int) -> Piece:
    look, _, _, rect, cover, by = trimmed(piece) if piece.look.width else piece
    x, y = width - rect.right if across else rect.x, height - rect.bottom if down else rect.y
    rect = type(rect)(x, y, rect.w, rect.h)
    return (
        Piece(stepped(look, ("flip", across, down)), x, y, rect, cover, by)
        if look.width
        else piece._replace(rect=rect)
    )

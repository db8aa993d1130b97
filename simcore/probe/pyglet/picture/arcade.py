"""Lists Arcade's sprites, shapes and GUI. Its text is pyglet's."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from ...imports import ImportHook
from ...picture.messages import IMAGE, SHAPE, Look
from ...picture.origins import digest
from ..following import Notes, around, asset_of
from . import pieces
from .pieces import WHITE, Layer, Piece, colour_of, fill, mesh, quad, stepped, tinted, turned
from .targets import Targets

_CHANGED = [
    f"_sprite_{part}_changed" for part in ["pos", "pos_angle", "angle", "size", "color", "texture", "index"]
]
_OWN_PROGRAMS = [f"sprite_list_program_{name}" for name in ("cull", "no_cull", "no_geo")]
_CORNERS = ((-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5))  # In the order of a texture's vertices.
_UPRIGHT = (0, 1, 2, 3)


class Arcade:
    def __init__(self, targets: Targets) -> None:
        self._targets = targets
        self._looks, self._layers = Notes(), Notes()  # Of textures, and of sprite lists.
        self._atlas_layers = Notes()  # What was drawn into a texture, where the atlas keeps it.
        self._drawn_into = Notes()  # The same as pieces, with the texture as a square of side 1 about 0.
        self._turn = -1  # Arcade 3's angles run clockwise, and Arcade 2's do not.

    def install(self, hook: ImportHook) -> None:
        """Patches each function in its own module, before any other imports it."""
        listers: dict[str, Callable[..., Iterable[Piece]]] = {
            "draw_texture_rect": self._texture_rect,
            "draw_rect_filled": lambda rect, color, tilt_angle=0: self._rectangle(
                rect.x, rect.y, rect.width, rect.height, color, tilt_angle
            ),
            "draw_rectangle_filled": self._rectangle,
            "draw_ellipse_filled": self._filled_ellipse,
            "draw_ellipse_outline": self._ellipse,
            "draw_line": lambda start_x, start_y, end_x, end_y, color, line_width=1: _lines(
                [(start_x, start_y), (end_x, end_y)], color, line_width
            ),
            "draw_lines": _lines,
            "draw_points": lambda point_list, color, size=1: [
                piece for x, y in point_list for piece in self._rectangle(x, y, size, size, color)
            ],
            "_generic_draw_line_strip": lambda point_list, color, mode=3: mesh(point_list, [color], mode),
        }

        def patch_functions(module: Any) -> None:
            for name, lister in listers.items():
                if getattr(vars(module).get(name), "__module__", None) == module.__name__:
                    around(module, name, partial(self._claim, lister))

        for name in ("_commands", ".helpers", ".rect", ".circle", ".line", ".point"):
            hook.after(f"arcade.draw{name}", patch_functions)
        hook.after("arcade.draw_commands", lambda module: setattr(self, "_turn", 1))
        for module, kind, method, stand_in in (
            ("sprite_list.sprite_list", "SpriteList", "draw", self._draw_list),
            ("sprite_list.sprite_list", "SpriteList", "_write_sprite_buffers_to_gpu", self._note_changes),
            ("shape_list", "Shape", "draw", partial(self._claim, _shape)),
            ("shape_list", "ShapeElementList", "draw", self._draw_shapes),
            ("gui.surface", "Surface", "draw", partial(self._claim, self._surface)),
            ("gui.nine_patch", "NinePatchTexture", "draw_rect", partial(self._claim, self._nine_patch)),
            ("texture_atlas.atlas_default", "DefaultTextureAtlas", "render_into", self._render_into),
            ("texture_atlas.atlas_default", "DefaultTextureAtlas", "update_texture_image", self._repaint),
            ("texture_atlas", "TextureAtlas", "render_into", self._render_into),
            ("texture_atlas", "TextureAtlas", "update_texture_image", self._repaint),
        ):
            hook.after(f"arcade.{module}", partial(_patch_method, kind, method, stand_in))

    def _claim(self, lister: Callable[..., Iterable[Piece]], real: Any, *args: Any, **options: Any) -> Any:
        def layer(program: int, is_flat: bool) -> Layer | None:
            return Layer(list(lister(*args, **options))) if is_flat else None

        return self._targets.claim(layer, real, *args, **options)

    def _draw_list(self, real: Any, sprites: Any, *args: Any, **options: Any) -> Any:
        def layer(program: int, is_flat: bool) -> Layer | None:
            own = (getattr(sprites.ctx, name, None) for name in _OWN_PROGRAMS)
            if not is_flat or not any(one and one.glo == program for one in own):
                return None
            colour = tuple(sprites._color)
            kept: tuple[Any, Layer] | None = self._layers.get(id(sprites))
            if not kept or kept[0] != colour:
                kept = self._layers.put(sprites, (colour, Layer(list(self._sprites(sprites, colour)))))
            return kept[1]

        return self._targets.claim(layer, real, sprites, *args, **options)

    def _note_changes(self, real: Any, sprites: Any) -> None:
        if any(map(vars(sprites).get, _CHANGED)) and id(sprites) in self._layers:
            self._layers[id(sprites)] = None
        real(sprites)

    def _sprites(self, sprites: Any, shade: tuple[float, ...]) -> Iterator[Piece]:
        """Reads no property, since the game may have overridden it."""
        for sprite in sprites.sprite_list:
            colour = tuple(sprite._color) if self._turn < 0 else (*sprite._color[:3], sprite._alpha)
            if shade != (1, 1, 1, 1):
                colour = tuple(a * b for a, b in zip(colour, shade))
            if sprite._texture and getattr(sprite, "_visible", True):
                box = *sprite._position, sprite._width, sprite._height
                yield from self._image(sprite._texture, colour, *box, getattr(sprite, "_angle", 0))

    def _image(self, texture: Any, colour: tuple[float, ...], *box: float) -> list[Piece]:
        look = self._looks.get(id(texture)) or self._looks.put(texture, self._look(texture))
        _, x, y, ux, uy, vx, vy = quad(look, box[0], box[1], box[2], box[3], self._turn * box[4])
        if (order := getattr(texture, "_vertex_order", _UPRIGHT)) != _UPRIGHT:
            up, _, origin, right = (_CORNERS[order.index(corner)] for corner in _UPRIGHT)
            a, b, c, d = right[0] - origin[0], right[1] - origin[1], up[0] - origin[0], up[1] - origin[1]
            ux, uy, vx, vy = a * ux + b * vx, a * uy + b * vy, c * ux + d * vx, c * uy + d * vy
        found = [(look, x, y, ux, uy, vx, vy)]
        for part, a, b, w, _, _, h in self._drawn_into.get(id(texture), ()):
            found.append((part, x + a * ux + b * vx, y + a * uy + b * vy, w * ux, w * uy, h * vx, h * vy))
        if colour == WHITE and look.source:
            return found
        return [(shown, *piece[1:]) for piece in found if (shown := tinted(piece[0], colour))]

    def _look(self, texture: Any) -> Look:
        """An image is its pixels, as a game may cut or paint one with Pillow."""
        image = texture.image.convert("RGBA")
        extremes = image.getextrema()
        if all(low == high for low, high in extremes):
            return fill(colour_of(*(low for low, _ in extremes)))
        named = re.match(r".*\.[A-Za-z]{3,4}(?=-|\d|$)", str(getattr(texture, "name", "")))  # In Arcade 2.
        file = getattr(texture, "file_path", None) or (named[0] if named else "")
        asset, content = asset_of(self._targets.origins, file), digest(image.tobytes())
        name = asset.name if asset else file if str(file).startswith(":") else f"image {content}"
        look = Look(IMAGE, name, (content,), (), *image.size)
        if extremes[3][0] == 255:
            pieces.note_opaque(look)
        return look

    def _repaint(self, real: Any, atlas: Any, texture: Any) -> None:
        real(atlas, texture)
        self._looks.put(texture, None)
        self._draw_into(texture, [])

    @contextmanager
    def _render_into(self, real: Any, atlas: Any, texture: Any, *args: Any, **options: Any) -> Iterator[Any]:
        """The atlas holds its images upside down."""
        with real(atlas, texture, *args, **options) as framebuffer:
            target, (left, bottom, width, height) = self._targets.target(), framebuffer.viewport
            target.layers = self._atlas_layers.get(id(texture), [])
            yield framebuffer
            drawn = pieces.as_pieces(target.items(), -left - width / 2, -bottom - height / 2)
            self._atlas_layers.put(texture, target.layers)
            target.layers = []
        parts = [
            (look, x / width, -y / height, w / width, 0, 0, -h / height) for look, x, y, w, _, _, h in drawn
        ]
        self._draw_into(texture, parts)

    def _draw_into(self, texture: Any, parts: list[Any]) -> None:
        self._drawn_into.put(texture, parts)
        self._layers.update(dict.fromkeys(self._layers))

    def _texture_rect(
        self, texture: Any, rect: Any, color: Any = WHITE, angle: float = 0, alpha: float = 255, **_: Any
    ) -> list[Piece]:
        colour = *color[:3], color[3] * max(0, min(255, alpha)) / 255
        return self._image(texture, colour, rect.x, rect.y, rect.width, rect.height, angle)

    def _nine_patch(self, patch: Any, rect: Any, **_: Any) -> list[Piece]:
        step = "nine patch", patch.left, patch.right, patch.bottom, patch.top
        return [(stepped(look, *step), *rest) for look, *rest in self._texture_rect(patch.texture, rect)]  # type: ignore[misc]

    def _surface(self, surface: Any, area: Any = None) -> list[Piece]:
        return pieces.as_pieces(self._targets.target(surface.fbo.glo.value).items(), *surface._pos)

    def _rectangle(
        self, center_x: float, center_y: float, width: float, height: float, color: Any, tilt_angle: float = 0
    ) -> list[Piece]:
        look = tinted(fill("#ffffff"), (*color, 255)[:4])
        return [quad(look, center_x, center_y, width, height, -tilt_angle)] if look else []

    def _filled_ellipse(
        self,
        center_x: float,
        center_y: float,
        width: float,
        height: float,
        color: Any,
        *rest: Any,
        **more: Any,
    ) -> list[Piece]:
        return self._ellipse(center_x, center_y, width, height, color, 0, *rest, **more)

    def _ellipse(
        self,
        center_x: float,
        center_y: float,
        width: float,
        height: float,
        color: Any,
        border_width: float = 1,
        tilt_angle: float = 0,
        num_segments: int = -1,
    ) -> list[Piece]:
        size = [max(1, int(abs(side) + 0.5)) for side in (width, height)]
        steps = (("segments", num_segments),) if num_segments > 0 else ()
        name = "circle" if width == height and not steps else "ellipse"
        look = Look(SHAPE, name, (colour_of(*color), float(border_width), *size), steps, *size)
        return [quad(look, center_x, center_y, width, height, -tilt_angle)] if [*color, 255][3] else []

    def _draw_shapes(self, real: Any, shapes: Any) -> None:
        def layer(program: int, is_flat: bool) -> Layer | None:
            drawn = [shape for batch in shapes.batches.values() for shape in batch.items]
            key, kept = (
                (shapes._angle, shapes._center_x, shapes._center_y, drawn),
                self._layers.get(id(shapes)),
            )
            if not kept or kept[0] != key:
                found = [piece for shape in drawn for piece in _shape(shape, -key[0], *key[1:3])]
                kept = self._layers.put(shapes, (key, Layer(found)))
            return kept[1] if is_flat else None

        self._targets.claim(layer, real, shapes)


def _patch_method(kind: str, method: str, stand_in: Any, module: Any) -> None:
    if hasattr(module, kind):
        around(getattr(module, kind), method, stand_in)


def _shape(shape: Any, degrees: float = 0, x: float = 0, y: float = 0) -> list[Piece]:
    return mesh(turned(shape.points, degrees, x, y), shape.colors, shape.mode)


def _lines(point_list: Any, color: Any, line_width: float = 1) -> list[Piece]:
    ends = zip(point_list[::2], point_list[1::2])
    return [piece for line in ends for piece in mesh(sorted(map(tuple, line)), [color], 1, line_width)]

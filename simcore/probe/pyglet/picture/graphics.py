"""Lists what pyglet draws from vertex lists: sprites, shapes and text, in a batch or not."""

from __future__ import annotations

import struct
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...imports import ImportHook
from ...picture.messages import IMAGE, Look
from ...picture.origins import digest
from ..following import Notes, around, asset_of
from . import pieces
from .pieces import WHITE, Layer, Piece, Point, cropped, mesh, tinted, turned
from .raw import bare
from .targets import Targets
from .text import Texts

_SHADER_MODULES = ("pyglet.sprite", "pyglet.shapes")
_KNOWN = {"position", "vertices", "colors", "tex_coords", "translate", "translation", "scale", "rotation"}
_KNOWN |= {"zposition"}


class Domain:
    """What is known of a vertex domain. Only the lists whose bytes have changed are read again."""

    def __init__(self) -> None:
        self.lists: dict[
            int, tuple[int, int, Any]
        ] = {}  # By start: the start, the count, and `(Text,)` or ().
        self.pieces: dict[tuple[int, int], list[Piece]] = {}
        self.data: list[bytearray] = []
        self.layer: Layer | None = None
        self.manner: Any = None


class Graphics:
    def __init__(self, targets: Targets, texts: Texts) -> None:
        self._targets, self._texts, self._state = targets, texts, targets.state
        self._domains, self._images = Notes(), Notes()
        self._own_shaders: dict[str, bool] = {}

    def install(self, hook: ImportHook) -> None:
        hook.after("pyglet.graphics.vertexdomain", self._patch_domains)
        hook.after("pyglet.image", self._patch_images)

    def _patch_domains(self, module: Any) -> None:
        for kind in (module.VertexList, module.IndexedVertexList):
            for name in ("__init__", "resize", "migrate", "delete"):
                around(kind, name, partial(self._change_list, name))
        for kind in (module.VertexDomain, module.IndexedVertexDomain):
            around(kind, "draw", self._draw)
            around(kind, "draw_subset", self._draw)

    def _patch_images(self, module: Any) -> None:
        around(module, "load", self._load)
        around(module.ImageData, "get_region", self._cut)
        around(module.ImageDataRegion, "get_region", self._cut)
        around(module.ImageData, "set_data", self._repaint)
        around(module.ImageData, "blit_to_texture", self._upload)
        around(module.Texture, "blit", self._blit)

    def _domain(self, domain: Any) -> Domain:
        return self._domains.get(id(domain)) or self._domains.put(domain, Domain())  # type: ignore[no-any-return]

    def _change_list(self, change: str, real: Any, vertices: Any, *args: Any, **options: Any) -> None:
        """A list is known by its start, since one that the game drops stays in its domain."""
        text = tuple(self._texts.making[-1:])
        old = vars(vertices).get("domain") and (self._domain(vertices.domain), vertices.start)
        known = old[0].lists.get(old[1]) if old else None
        real(vertices, *args, **options)
        if old:
            old[0].lists.pop(old[1], None)
            old[0].layer = None
        if change != "delete":
            domain = self._domain(vertices.domain)
            domain.lists[vertices.start] = vertices.start, vertices.count, known[2] if known else text
            domain.layer = None

    def _draw(self, real: Any, domain: Any, mode: int, vertex_list: Any = None) -> None:
        self._targets.claim(
            partial(self._layer, domain, mode, vertex_list), real, domain, mode, *filter(None, [vertex_list])
        )

    def _layer(self, source: Any, mode: int, only: Any, program: int, is_flat: bool) -> Layer | None:
        domain = self._domain(source)
        chosen = [domain.lists[only.start]] if only and only.start in domain.lists else None
        if only and not chosen:
            return None
        if next(iter(chosen or domain.lists.values()), (0, 0, ()))[2]:
            texts = [text[0] for _, _, text in chosen or sorted(domain.lists.values()) if text and text[0]]
            return Layer([piece for text in texts for piece in text.pieces()])
        buffers = [
            (getattr(buffer, "data", None) or buffer.array, each if isinstance(each, Sequence) else [each])
            for buffer, each in source.buffer_attributes
        ]
        names = {_name(attribute) for _, attributes in buffers for attribute in attributes}
        if not (is_flat and names <= _KNOWN and self._is_own(program)):
            return None
        gl, state = self._state.gl, self._state
        has_texture = "tex_coords" in names and (program or gl.glIsEnabled(gl.GL_TEXTURE_2D))
        texture = state.integer(gl.GL_TEXTURE_BINDING_2D) if has_texture else 0
        colour = WHITE if "colors" in names else self._current_colour()
        width = state.floats(gl.GL_LINE_WIDTH if mode else gl.GL_POINT_SIZE, 1)[0]
        read = partial(self._read, buffers, mode, texture, colour, width)
        if texture and any(count % 4 for _, count, _ in chosen or domain.lists.values()):
            return None
        if chosen:
            return Layer(read(only.start, only.count))
        manner = (
            mode,
            texture,
            colour,
            width,
            self._targets.writes.get(texture),
            [len(data) for data, _ in buffers],
        )
        if manner != domain.manner or texture in self._targets.canvases:
            domain.manner, domain.pieces, domain.layer = manner, {}, None
            domain.data = [bytearray(data) for data, _ in buffers]
        for old, (data, attributes) in zip(domain.data, buffers):
            if old != data:
                new, size, domain.layer = bytes(data), attributes[0].stride, None
                domain.pieces = {
                    (a, n): found
                    for (a, n), found in domain.pieces.items()
                    if old[a * size : (a + n) * size] == new[a * size : (a + n) * size]
                }
                old[:] = new
        if not domain.layer:
            spans = sorted(entry[:2] for entry in domain.lists.values())
            domain.pieces = {span: domain.pieces.get(span) or read(*span) for span in spans}
            domain.layer = Layer([piece for found in domain.pieces.values() for piece in found])
        return domain.layer

    def _is_own(self, program: int) -> bool:
        """Whether a program is one of pyglet's own for sprites and shapes."""
        sources = self._targets.raw.sources.get(program, [])
        for source in sources:
            if source not in self._own_shaders:
                values = [v for name in _SHADER_MODULES for v in vars(sys.modules.get(name, struct)).values()]
                own = [bare(value) for value in values if isinstance(value, str)]
                self._own_shaders[source] = source in own
        return all(map(self._own_shaders.get, sources))

    def _current_colour(self) -> tuple[float, ...]:
        state = self._state
        return tuple(255 * c for c in state.floats(state.gl.GL_CURRENT_COLOR, 4)) if state.is_fixed else WHITE

    def _read(
        self, buffers: Any, mode: int, texture: int, colour: Any, width: float, start: int, count: int
    ) -> list[Piece]:
        values: dict[str, list[Any]] = {}
        for data, attributes in buffers:
            for attribute in attributes:
                name, kind, stride = _name(attribute), attribute.c_type._type_, attribute.stride
                first, form = getattr(attribute, "offset", 0) + start * stride, f"{attribute.count}{kind}"
                rows = [struct.unpack_from(form, data, first + at * stride) for at in range(count)]
                scaled = name == "colors" and kind in "fd"
                values[name] = [tuple(255 * level for level in row) for row in rows] if scaled else rows
        if not count:
            return []
        across, up = values.get("scale", [(1, 1)])[0]
        at = (values.get("translate") or values.get("translation") or [(0, 0)])[0]
        corners = [(p[0] * across, p[1] * up) for p in values.get("position") or values["vertices"]]
        points = turned(corners, -values.get("rotation", [(0,)])[0][0], at[0], at[1])
        colours = values.get("colors") or [colour] * count
        if not texture:
            return mesh(points, colours, mode, width)
        quads = [slice(first, first + 4) for first in range(0, count, 4)]
        return [p for q in quads for p in self._quad(texture, points[q], values["tex_coords"][q], colours[q])]

    def _quad(
        self, texture: int, corners: Sequence[Point], texels: Sequence[Point], colours: Sequence[Any]
    ) -> list[Piece]:
        """Returns the pieces of a part of the bound texture, drawn between four corners."""
        width, height = self._targets.texture_size()
        us, vs = [round(t[0] * width) for t in texels], [round(t[1] * height) for t in texels]
        left, bottom, across, up = min(us), min(vs), max(us) - min(us), max(vs) - min(vs)
        (ax, ay), (bx, by) = ((corners[i][0] - corners[0][0], corners[i][1] - corners[0][1]) for i in (1, 3))
        (au, av), (bu, bv) = ((us[i] - us[0], vs[i] - vs[0]) for i in (1, 3))
        if not (area := au * bv - av * bu):
            return []
        a, b, c, d = (
            n / area for n in (ax * bv - bx * av, bx * au - ax * bu, ay * bv - by * av, by * au - ay * bu)
        )
        found = []
        for look, x, y, w, _, _, h in self._part(texture, left, bottom, across, up):
            if len(set(colours)) > 1:
                look = pieces.stepped(look, "colours", *(pieces.colour_of(*colour) for colour in colours))
            if shown := tinted(look, (*colours[0], 255)[:4]):
                u, v = x - us[0], y - vs[0]
                centre = corners[0][0] + a * u + b * v, corners[0][1] + c * u + d * v
                found.append((shown, *centre, a * w, c * w, b * h, d * h))
        return found

    def _part(self, texture: int, left: int, bottom: int, width: int, height: int) -> list[Piece]:
        """Returns what a part of a texture holds, in the texture's pixels."""
        canvas = self._targets.canvases.get(texture)
        if canvas and canvas.layers:
            clip = left, -bottom - height, left + width, -bottom
            view = pieces.View((1, 0, 0, -1), (0, 0), clip, True)
            return pieces.as_pieces(Layer(pieces.as_pieces(canvas.items())).items(view, ""))
        look = None
        for image, x, y in reversed(self._targets.textures.get(texture, ())):
            across, down = left - x, y + image.height - bottom - height
            if -width < across < image.width and -height < down < image.height:  # The last that it touches.
                if 0 <= across <= image.width - width and 0 <= down <= image.height - height:
                    look = cropped(image, across, down, width, height)
                break
        if not look:
            content = f"{self._targets.texture_content(texture)} {left} {bottom}"
            look = pieces.unlisted("a texture", content, width, height)
        return [pieces.quad(look, left + width / 2, bottom + height / 2, width, height)]

    def _blit(self, real: Any, texture: Any, *args: Any, **options: Any) -> None:
        def layer(program: int, is_flat: bool) -> Layer | None:
            if not is_flat or texture.target != self._state.gl.GL_TEXTURE_2D:
                return None
            texels = [texture.tex_coords[at : at + 2] for at in range(0, 12, 3)]
            corners = _blitted(texture, *args, **options)
            return Layer(self._quad(texture.id, corners, texels, [self._current_colour()]))

        self._targets.claim(layer, real, texture, *args, **options)

    def _load(self, real: Any, filename: Any, file: Any = None, *args: Any, **options: Any) -> Any:
        """An image is its file, since each system has a decoder of its own."""
        asset = asset_of(self._targets.origins, file or filename)
        image = real(filename, file, *args, **options)
        if asset:
            name = asset.name or f"image {asset.content}"
            self._images.put(image, Look(IMAGE, name, (asset.content,), (), image.width, image.height))
            if _is_opaque(image):
                pieces.note_opaque(self._images[id(image)])
        return image

    def _cut(self, real: Any, image: Any, x: int, y: int, width: int, height: int) -> Any:
        region = real(image, x, y, width, height)
        if look := self._images.get(id(image)):
            self._images.put(region, cropped(look, x, look.height - y - height, width, height))
        return region

    def _repaint(self, real: Any, image: Any, *args: Any, **options: Any) -> None:
        self._images.put(image, None)
        real(image, *args, **options)

    def _upload(self, real: Any, image: Any, target: int, level: int, x: int, y: int, *rest: Any) -> None:
        real(image, target, level, x, y, *rest)
        if level or target != self._state.gl.GL_TEXTURE_2D:
            return
        look = self._images.get(id(image))
        if not look:
            content = digest(bytes(image._current_data) + repr([vars(image).get(at) for at in "xy"]).encode())
            look = Look(IMAGE, f"image {content}", (content,), (), image.width, image.height)
        place = look, x - image.anchor_x, y - image.anchor_y
        held = self._targets.textures.setdefault(
            self._state.integer(self._state.gl.GL_TEXTURE_BINDING_2D), []
        )
        held[:] = [*(one for one in held if (one[0][4:], one[1:]) != (look[4:], place[1:])), place]


def _name(attribute: Any) -> str:
    return str(getattr(attribute, "name", None) or getattr(attribute, "plural", ""))


def _blitted(texture: Any, x: float, y: float, z: float = 0, width: Any = None, height: Any = None) -> Any:
    left, bottom = x - texture.anchor_x, y - texture.anchor_y
    right, top = left + (width or texture.width), bottom + (height or texture.height)
    return (left, bottom), (right, bottom), (right, top), (left, top)


def _is_opaque(image: Any) -> bool:
    layout = getattr(image, "_current_format", "A")
    if "A" not in layout or not hasattr(image, "_current_data"):
        return "A" not in layout
    return not bytes(image._current_data)[layout.index("A") :: len(layout)].strip(b"\xff")

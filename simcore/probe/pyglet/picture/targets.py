"""Keeps the items that each window and framebuffer shows, by following OpenGL's clears and draw calls."""

from __future__ import annotations

import math
import re
import sys
from collections.abc import Callable, Iterable
from ctypes import Array
from functools import partial
from itertools import chain
from typing import Any

from ...imports import ImportHook
from ...picture.messages import Item, Look
from ...picture.origins import Origins, digest
from ..following import Notes, around
from .pieces import Box, Layer, colour_of, fill, is_opaque, summary, unlisted
from .raw import RawDraws, plain
from .state import State

RAW = "OpenGL drawing"
# Given the program, and whether the view is flat, it returns what a draw call shows. None leaves it unlisted.
Lister = Callable[[int, bool], "Layer | None"]

_DRAWS = re.compile(r"gl(Multi)?Draw(Range)?(Arrays|Elements|Pixels)\w*|glRect[dfis]|glEnd|glCallList")
_IMMEDIATE = re.compile(r"glBegin|gl(Vertex|Color|TexCoord|Normal)[1-4]\w+")
_GPU_WRITES = re.compile(r"gl((Map|Unmap|Copy|Clear)(Named)?Buffer|NamedBuffer|EndTransformFeedback)\w*")
_MOST_LEFT_OVER = 5000  # Items of earlier frames that nothing has cleared. The oldest go first.
_LARGE = 128 * 128  # Only an opaque item of this area is looked at for what it hides.
_FAR = 1 << 20


class Target:
    """A window, or a framebuffer of no size, whose y then runs down from 0 at its bottom."""

    def __init__(self) -> None:
        self.size, self.ratio = (0, 0), 1.0
        self.layers: list[list[Item]] = []
        self._settled: tuple[list[list[Item]], list[Item]] = [], []
        self._is_left_over = False  # Whether the layers hold a frame that was read, and not cleared since.

    def items(self) -> list[Item]:
        """Returns what shows, bottom first. It is the very same list as before if the layers are."""
        if self.layers != self._settled[0]:
            once = {item[:3]: item for item in reversed([*chain.from_iterable(self.layers)])}
            items: list[Item] = []
            for item in reversed(once.values()):
                look, x, y, _ = item
                if look.width * look.height >= self._large and is_opaque(look):
                    items = self._outside(items, (x, y, x + look.width, y + look.height))
                items.append(item)
            if self._is_left_over:
                self.layers = [items[-_MOST_LEFT_OVER:]]
            self._settled = list(self.layers), items
        self._is_left_over = True
        return self._settled[1]

    def clear(self, box: Box) -> None:
        if box == self.bounds:
            self.layers, self._is_left_over = [], False
        else:
            self.layers = [self._outside(chain.from_iterable(self.layers), box)]

    @property
    def bounds(self) -> Box:
        return (0, 0, *self.size) if self.size[0] else (0, -_FAR, _FAR, 0)

    @property
    def _large(self) -> int:
        return min(_LARGE, self.size[0] * self.size[1] or _LARGE)

    def _outside(self, items: Iterable[Item], box: Box) -> list[Item]:
        """Returns the items that show outside a box."""
        edges = zip(box, self.bounds, (-1, -1, 1, 1))
        left, top, right, bottom = (
            at if way * at < way * edge else way * math.inf for at, edge, way in edges
        )
        return [
            item
            for item in items
            for look, x, y, _ in [item]
            if x < left or y < top or x + look.width > right or y + look.height > bottom
        ]


class Targets:
    def __init__(self, origins: Origins, windows: Iterable[Any]) -> None:
        self.origins, self.state = origins, State()
        self.raw = RawDraws(self.state, self.texture_content)
        self.textures: dict[int, list[tuple[Look, int, int]]] = {}  # The images in each, and their corners.
        self.canvases: dict[int, Target] = {}  # The textures that are drawn to.
        self.writes: dict[int, int] = {}  # How often each texture was written.
        self._windows = windows
        self._targets = Notes()  # Each context's, by framebuffer.
        self._contents: dict[int, str] = {}  # Of textures.
        self._lister: Lister | None = None
        self._listed: list[Target] = []  # By the lister.

    def install(self, hook: ImportHook) -> None:
        hook.after("pyglet.gl.lib", lambda module: around(module, "link_GL", self._link))

    def claim(self, lister: Lister, real: Any, /, *args: Any, **options: Any) -> Any:
        """Calls a library's function, and takes what its draw calls show from a lister."""
        before, self._lister, self._listed = (self._lister, self._listed), lister, []
        try:
            return real(*args, **options)
        finally:
            self._lister, self._listed = before

    def target(self, framebuffer: int | None = None) -> Target:
        """Returns a target of the current context: by default, the one that is drawn to."""
        gl = self.state.gl
        targets = self._targets.get(id(gl.current_context)) or self._targets.put(gl.current_context, {})
        if framebuffer is None:
            framebuffer = self.state.integer(gl.GL_DRAW_FRAMEBUFFER_BINDING)
        target: Target = targets.get(framebuffer) or targets.setdefault(framebuffer, Target())
        for window in () if framebuffer else self._windows:
            if window.context is gl.current_context:
                target.size = window.get_size()
                target.ratio = window.get_framebuffer_size()[0] / max(target.size[0], 1) or 1
        return target

    def shown(self, window: Any) -> list[Item]:
        target = self._targets.get(id(window.context), {}).get(0)
        return target.items() if target else []

    def texture_content(self, texture: int) -> str:
        """Returns a hash of the texture that is bound."""
        if texture in self.canvases and self.canvases[texture].layers:
            return summary(self.canvases[texture].items())
        if texture not in self._contents:
            gl, flat = self.state.gl, self.state.gl.GL_TEXTURE_2D
            width, height = self.texture_size()
            data = (gl.GLfloat * (4 * width * height))()
            if width and self.state.ask(gl.glGetTexLevelParameteriv, flat, 0, gl.GL_TEXTURE_RED_SIZE):
                gl.glGetTexImage(flat, 0, gl.GL_RGBA, gl.GL_FLOAT, data)
            self._contents[texture] = digest(data)
        return self._contents[texture]

    def texture_size(self) -> list[int]:
        gl, ask = self.state.gl, self.state.ask
        sides = gl.GL_TEXTURE_WIDTH, gl.GL_TEXTURE_HEIGHT
        return [ask(gl.glGetTexLevelParameteriv, gl.GL_TEXTURE_2D, 0, side) for side in sides]

    def _link(self, real: Any, name: str, *args: Any, **options: Any) -> Any:
        """Has some of OpenGL's functions tell of each call, once it is made."""
        function, follow = real(name, *args, **options), self._follower(name.removesuffix("EXT"))
        self.state.gl = sys.modules["pyglet.gl"]

        def call(*args: Any) -> Any:
            result = function(*args)
            follow(*args)
            return result

        return call if follow else function

    def _follower(self, name: str) -> Any:
        if _DRAWS.fullmatch(name):
            return partial(self._draw, name)
        if _IMMEDIATE.fullmatch(name):
            return partial(self._note_immediate, name)
        if _GPU_WRITES.fullmatch(name):
            return self.raw.forget
        return {
            "glBufferData": self.raw.note_write,
            "glBufferSubData": self.raw.note_write,
            "glClear": self._clear,
            "glLinkProgram": self.raw.note_link,
            "glTexImage2D": partial(self._write_texture, True),
            "glTexSubImage2D": partial(self._write_texture, False),
            "glFramebufferTexture": lambda _, place, texture, level: self._attach(place, texture),
            "glFramebufferTexture2D": lambda _, place, kind, texture, level: self._attach(place, texture),
            "glDeleteFramebuffers": self._delete_framebuffers,
            "glBlitFramebuffer": self._copy_framebuffer,
            "glDispatchCompute": self._compute,
        }.get(name)

    def _draw(self, name: str, *args: Any) -> None:
        state, target = self.state, self.target()
        if self._lister and target in self._listed:
            return
        program = state.integer(state.gl.GL_CURRENT_PROGRAM)
        view, is_flat = state.view(program, target.size, target.ratio)
        is_flat = is_flat and not state.gl.glIsEnabled(state.gl.GL_DEPTH_TEST)
        if layer := self._lister and self._lister(program, is_flat):
            self._listed.append(target)
            target.layers.append(layer.items(view, self.origins.function()))
        else:
            self._add_raw(target, self.raw.content(name, args, program, view.blend), view.clip)

    def _add_raw(self, target: Target, content: str, box: Box) -> None:
        if box[0] < box[2] and box[1] < box[3]:
            look = unlisted(RAW, content, box[2] - box[0], box[3] - box[1])
            target.layers.append([Item(look, box[0], box[1], self.origins.function())])

    def _clear(self, mask: Any) -> None:
        state, gl = self.state, self.state.gl
        if plain(mask) & gl.GL_COLOR_BUFFER_BIT:
            target = self.target()
            left, top, right, bottom = box = state.scissor(target.bounds, target.size[1], target.ratio)
            colour = [255 * level for level in state.floats(gl.GL_COLOR_CLEAR_VALUE, 4)]
            target.clear(box)
            if (target.size[0] or colour[3]) and left < right and top < bottom:
                look = fill(colour_of(*colour[: 3 if target.size[0] else 4]), right - left, bottom - top)
                target.layers.append([Item(look, left, top, self.origins.function())])

    def _copy_framebuffer(self, *args: Any) -> None:
        source = self.target(self.state.integer(self.state.gl.GL_READ_FRAMEBUFFER_BINDING))
        target, content = self.target(), repr([summary(source.items()), *map(plain, args)])
        self._add_raw(target, digest(content.encode()), target.bounds)

    def _note_immediate(self, name: str, *args: Any) -> None:
        if name == "glBegin":
            self.raw.immediate.clear()
        self.raw.immediate.append([arg[:] if isinstance(arg, Array) else repr(plain(arg)) for arg in args])

    def _write_texture(self, is_whole: bool, *args: Any) -> None:
        texture = self.state.integer(self.state.gl.GL_TEXTURE_BINDING_2D)
        self._contents.pop(texture, None)
        self.writes[texture] = self.writes.get(texture, 0) + 1
        if is_whole:
            self.textures.pop(texture, None)
            self.canvases.pop(texture, None)

    def _compute(self, *groups: Any) -> None:
        self._contents.clear()
        self.raw.forget()

    def _attach(self, place: Any, texture: Any) -> None:
        if plain(place) != self.state.gl.GL_DEPTH_ATTACHMENT:
            self.canvases[plain(texture)] = self.target()

    def _delete_framebuffers(self, count: int, numbers: Any) -> None:
        """Their numbers will be used again."""
        numbers = getattr(numbers, "_obj", numbers)
        for number in [plain(numbers)] if isinstance(plain(numbers), int) else numbers[:count]:
            self._targets.get(id(self.state.gl.current_context), {}).pop(number, None)

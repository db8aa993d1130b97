"""Asks OpenGL where a draw call goes, so that any camera counts, whoever set it up. It changes no state."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from .pieces import Box, View

_IDENTITY = (1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
_ONE, _SRC_ALPHA, _ONE_MINUS_SRC_ALPHA = 1, 0x302, 0x303
_BLENDS = {(_SRC_ALPHA, _ONE_MINUS_SRC_ALPHA): "", (_SRC_ALPHA, _ONE): "add", (_ONE, 0): "off"}


class State:
    def __init__(self) -> None:
        self.gl: Any = None  # `pyglet.gl`, once it is imported.
        self._ints, self._floats = (ctypes.c_int * 4)(), (ctypes.c_float * 16)()

    @property
    def is_fixed(self) -> bool:
        """Whether this is OpenGL's fixed pipeline, as in pyglet 1.5."""
        return bool(sys.modules["pyglet"].version < "2")

    def ask(self, function: Any, *args: Any) -> int:
        function(*args, self._ints)
        return int(self._ints[0])

    def integer(self, name: int) -> int:
        return self.ask(self.gl.glGetIntegerv, name)

    def floats(self, name: int, count: int) -> tuple[float, ...]:
        self.gl.glGetFloatv(name, self._floats)
        return tuple(self._floats[:count])

    def read(self, buffer: int, start: int, size: int) -> bytes:
        """Returns a part of a buffer, or of the process's memory if the buffer is 0."""
        if not buffer:
            return ctypes.string_at(start, size)
        gl, target = self.gl, self.gl.GL_ARRAY_BUFFER
        bound = self.integer(gl.GL_ARRAY_BUFFER_BINDING)
        gl.glBindBuffer(target, buffer)
        size = min(size, self.ask(gl.glGetBufferParameteriv, target, gl.GL_BUFFER_SIZE) - start)
        data = ctypes.create_string_buffer(max(size, 0))
        if size > 0:
            gl.glGetBufferSubData(target, start, size, data)
        gl.glBindBuffer(target, bound)
        return data.raw

    def block(self, program: int, index: int) -> bytes:
        """Returns the content of one of a program's uniform blocks."""
        gl = self.gl
        binding = self.ask(gl.glGetActiveUniformBlockiv, program, index, gl.GL_UNIFORM_BLOCK_BINDING)
        size = self.ask(gl.glGetActiveUniformBlockiv, program, index, gl.GL_UNIFORM_BLOCK_DATA_SIZE)
        buffer = self.ask(gl.glGetIntegeri_v, gl.GL_UNIFORM_BUFFER_BINDING, binding)
        return self.read(buffer, 0, size) if buffer else b""

    def matrices(self, program: int) -> tuple[float, ...]:
        """Returns the projection and then the view, each by columns."""
        gl = self.gl
        if self.is_fixed:
            return self.floats(gl.GL_PROJECTION_MATRIX, 16) + self.floats(gl.GL_MODELVIEW_MATRIX, 16)
        has_block = program and self.ask(gl.glGetProgramiv, program, gl.GL_ACTIVE_UNIFORM_BLOCKS)
        found = tuple(memoryview(self.block(program, 0) if has_block else b"").cast("f"))
        return (*found, *_IDENTITY, *_IDENTITY)[:32]

    def view(self, program: int, size: tuple[int, int], ratio: float) -> tuple[View, bool]:
        """Returns the view, and whether it is flat. `size` is the window's, or zeros for a texture."""
        gl = self.gl
        viewport = self._box(gl.GL_VIEWPORT, size[1], ratio)
        clip = self.scissor(viewport, size[1], ratio)
        crops = not size[0] or max(clip[:2]) > 0 or clip[2] < size[0] or clip[3] < size[1]
        blend = "off"
        if gl.glIsEnabled(gl.GL_BLEND):
            factors = self.integer(gl.GL_BLEND_SRC_RGB), self.integer(gl.GL_BLEND_DST_RGB)
            blend = _BLENDS.get(factors, f"{factors[0]} {factors[1]}")
        linear, shift, is_flat = _transform(self.matrices(program), viewport)
        clip = common(clip, (0, 0, *size)) if size[0] else clip
        with self.texture_unit(0):
            growth = self.ask(gl.glGetTexParameteriv, gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER)
        return View(linear, shift, clip, crops, blend, growth == gl.GL_NEAREST), is_flat

    @contextmanager
    def texture_unit(self, unit: int) -> Iterator[None]:
        active = self.integer(self.gl.GL_ACTIVE_TEXTURE)
        self.gl.glActiveTexture(self.gl.GL_TEXTURE0 + unit)
        yield
        self.gl.glActiveTexture(active)

    def scissor(self, box: Box, height: int, ratio: float) -> Box:
        is_on = self.gl.glIsEnabled(self.gl.GL_SCISSOR_TEST)
        return common(box, self._box(self.gl.GL_SCISSOR_BOX, height, ratio)) if is_on else box

    def _box(self, name: int, height: int, ratio: float) -> Box:
        self.integer(name)
        x, y, across, up = self._ints if ratio == 1 else [round(side / ratio) for side in self._ints]
        return x, height - y - up, x + across, height - y


def common(a: Box, b: Box) -> Box:
    return max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])


@lru_cache(64)
def _transform(m: tuple[float, ...], viewport: Box) -> tuple[tuple[float, ...], tuple[float, float], bool]:
    def entry(row: int, column: int) -> float:
        return sum(m[4 * k + row] * m[16 + 4 * column + k] for k in range(4))

    left, top, right, bottom = viewport
    across, down = (right - left) / 2, (top - bottom) / 2
    linear = [across * entry(0, 0), across * entry(0, 1), down * entry(1, 0), down * entry(1, 1)]
    shift = left + across * (entry(0, 3) + 1), bottom + down * (entry(1, 3) + 1)
    is_flat = not any(entry(*at) for at in ((3, 0), (3, 1), (3, 2), (0, 2), (1, 2)))
    return tuple(float(f"{part:.6g}") for part in linear), shift, is_flat  # As exact as 32 bits are.

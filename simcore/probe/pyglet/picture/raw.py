"""Hashes all that goes into a draw call that nothing listed. Unlike its pixels, that is alike on any GPU."""

from __future__ import annotations

import ctypes
import re
from array import array
from collections.abc import Callable, Iterator
from typing import Any

from ...picture.origins import digest
from .state import State

_FORMATS = dict(zip(range(0x1400, 0x140C), "bBhHiIf   dH"))  # From `GL_BYTE` to `GL_HALF_FLOAT`.
_SIZES = {"b": 1, "B": 1, "h": 2, "H": 2, "d": 8}
_FIXED_ARRAYS = ("VERTEX", "COLOR", "TEXTURE_COORD", "NORMAL")
_SAMPLER_2D, _UNIFORM_BUFFER = 0x8B5E, 0x8A11
_LARGE = 1 << 16  # Bytes.
_RESTART = 2**32 - 1  # The index that starts a new strip.


class RawDraws:
    def __init__(self, state: State, texture: Callable[[int], str]) -> None:
        self.sources: dict[int, list[str]] = {}  # Each program's shaders.
        self.immediate: list[Any] = []  # The calls since `glBegin`.
        self._state, self._texture = state, texture
        self._uniforms: dict[int, list[tuple[int, int]]] = {}  # Each program's locations and types.
        self._large: dict[int, dict[int, tuple[Any, str]]] = {}  # Hashes of parts of buffers.

    def note_link(self, program: Any) -> None:
        gl, state, program = self._state.gl, self._state, plain(program)
        shaders, sources = (gl.GLuint * 8)(), []
        gl.glGetAttachedShaders(program, len(shaders), None, shaders)
        for shader in filter(None, shaders):
            text = ctypes.create_string_buffer(
                state.ask(gl.glGetShaderiv, shader, gl.GL_SHADER_SOURCE_LENGTH)
            )
            gl.glGetShaderSource(shader, len(text), None, text)
            sources.append(bare(text.value.decode(errors="replace")))
        self.sources[program] = sorted(sources)
        self._uniforms.pop(program, None)

    def note_write(self, target: Any, *args: Any) -> None:
        if self._large and plain(target) == self._state.gl.GL_ARRAY_BUFFER:
            self._large.pop(self._state.integer(self._state.gl.GL_ARRAY_BUFFER_BINDING), None)
        elif plain(target) != _UNIFORM_BUFFER:
            self.forget()

    def forget(self, *args: Any) -> None:
        self._large.clear()

    def content(self, name: str, args: tuple[Any, ...], program: int, viewed: Any) -> str:
        gl, state, args = self._state.gl, self._state, tuple(map(plain, args))
        parts: list[Any] = [viewed, gl.glIsEnabled(gl.GL_DEPTH_TEST), state.floats(gl.GL_LINE_WIDTH, 1)]
        if re.fullmatch(r"gl(Multi)?Draw(Arrays|Elements)(Instanced)?", name):
            parts += [args[0], *self._vertices(name, args, program)]
        elif name == "glEnd":
            parts += self.immediate
        else:
            parts += [name, *(arg for arg in args if isinstance(arg, float) or "Pixels" not in name)]
        if program:
            parts += [self.sources.get(program), *self._uniform_values(program)]
        if state.is_fixed:
            parts.append(state.matrices(program))
            if not gl.glIsEnabled(gl.GL_COLOR_ARRAY):
                parts.append(state.floats(gl.GL_CURRENT_COLOR, 4))
            if gl.glIsEnabled(gl.GL_TEXTURE_2D):
                parts.append(self._texture(state.integer(gl.GL_TEXTURE_BINDING_2D)))
        return digest(repr([part for part in parts if not hasattr(part, "_b_base_")]).encode())

    def _vertices(self, name: str, args: Any, program: int) -> Iterator[Any]:
        instances = args[-1] if "Instanced" in name else 1
        if "Elements" in name:
            runs = list(self._indices(args, "Multi" in name))
            spans = [(min(used), max(used) + 1 - min(used)) for used in runs]
            for used, (first, _) in zip(runs, spans):  # Where a library happens to keep them is no matter.
                yield [at - first for at in used]
        else:
            spans = list(zip(args[1][: args[3]], args[2])) if "Multi" in name else [args[1:3]]
        yield instances, sum(count for _, count in spans)
        for buffer, start, count, kind, stride, divisor in self._arrays(program):
            size = count * _SIZES.get(_FORMATS.get(kind, "f"), 4)
            stride = stride or size
            parts = [(0, -(-instances // divisor))] if divisor else spans
            if ends := [(first * stride, (first + n - 1) * stride + size) for first, n in parts if n]:
                yield self._hash(buffer, start, ends)

    def _hash(self, buffer: int, start: int, ends: list[tuple[int, int]]) -> str:
        """A large buffer is read again only when it has been written."""
        if (kept := self._large.get(buffer, {}).get(start)) and kept[0] == ends:
            return kept[1]
        low, high = min(ends)[0], max(end for _, end in ends)
        data = memoryview(self._state.read(buffer, start + low, high - low))
        content = digest(b"".join(data[first - low : end - low] for first, end in ends))
        if buffer and high - low >= _LARGE:
            self._large.setdefault(buffer, {})[start] = ends, content
        return content

    def _indices(self, args: Any, is_multiple: bool) -> Iterator[list[int]]:
        state, kind = self._state, _FORMATS[args[2]]
        buffer = state.integer(state.gl.GL_ELEMENT_ARRAY_BUFFER_BINDING)
        starts: Any = ctypes.cast(args[3], ctypes.POINTER(ctypes.c_size_t)) if is_multiple else args[3:]
        for count, start in zip(args[1][: args[4]] if is_multiple else args[1:2], starts):
            data = state.read(buffer, _address(start), count * _SIZES.get(kind, 4))
            if used := [index for index in array(kind, data) if index != _RESTART]:
                yield used

    def _arrays(self, program: int) -> Iterator[tuple[int, ...]]:
        gl, state, pointer = self._state.gl, self._state, ctypes.c_void_p()
        for use in _FIXED_ARRAYS if state.is_fixed else ():
            if gl.glIsEnabled(getattr(gl, f"GL_{use}_ARRAY")):
                gl.glGetPointerv(getattr(gl, f"GL_{use}_ARRAY_POINTER"), ctypes.byref(pointer))
                parts = ("BUFFER_BINDING", "SIZE", "TYPE", "STRIDE")
                names = [getattr(gl, f"GL_{use}_ARRAY_{part}", None) for part in parts]
                buffer, *layout = [state.integer(name) if name else 3 for name in names]  # Normals have 3.
                yield buffer, pointer.value or 0, *layout, 0
        for index in range(16 if program else 0):
            if state.ask(gl.glGetVertexAttribiv, index, gl.GL_VERTEX_ATTRIB_ARRAY_ENABLED):
                gl.glGetVertexAttribPointerv(index, gl.GL_VERTEX_ATTRIB_ARRAY_POINTER, ctypes.byref(pointer))
                parts = ("BUFFER_BINDING", "SIZE", "TYPE", "STRIDE")
                names = [getattr(gl, f"GL_VERTEX_ATTRIB_ARRAY_{part}") for part in parts]
                buffer, *layout = [state.ask(gl.glGetVertexAttribiv, index, name) for name in names]
                divisor = state.ask(gl.glGetVertexAttribiv, index, 0x88FE)  # pyglet 1.5 has no name for it.
                yield buffer, pointer.value or 0, *layout, divisor

    def _uniform_values(self, program: int) -> list[str]:
        """They go by name, since each driver has its own order."""
        gl, state, values = self._state.gl, self._state, []
        if program not in self._uniforms:
            self._uniforms[program] = list(self._find_uniforms(program))
        for location, kind in self._uniforms[program]:
            value = (gl.GLfloat * 16)()
            gl.glGetUniformfv(program, location, value)
            if kind == _SAMPLER_2D:
                with state.texture_unit(int(value[0])):
                    values.append(self._texture(state.integer(gl.GL_TEXTURE_BINDING_2D)))
            else:
                values.append(digest(value))
        blocks = 0 if state.is_fixed else state.ask(gl.glGetProgramiv, program, gl.GL_ACTIVE_UNIFORM_BLOCKS)
        return values + sorted(digest(state.block(program, index)) for index in range(blocks))

    def _find_uniforms(self, program: int) -> Iterator[tuple[int, int]]:
        gl, found = self._state.gl, []
        name, size, kind = ctypes.create_string_buffer(256), gl.GLint(), gl.GLenum()
        for index in range(self._state.ask(gl.glGetProgramiv, program, gl.GL_ACTIVE_UNIFORMS)):
            gl.glGetActiveUniform(program, index, len(name), None, size, kind, name)
            stem = name.value.removesuffix(b"[0]")
            found += [(stem + b"[%d]" % at if at else stem, kind.value) for at in range(size.value)]
        for text, its_kind in sorted(found):
            if (location := gl.glGetUniformLocation(program, ctypes.create_string_buffer(text))) >= 0:
                yield location, its_kind


def bare(source: str) -> str:
    """Returns a shader without its comments and spaces."""
    return "".join(re.sub(r"//.*", "", source).split())


def plain(argument: Any) -> Any:
    """Returns the number in one of ctypes' numbers."""
    return argument.value if isinstance(argument, ctypes._SimpleCData) else argument


def _address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0

"""Keeps the window's picture, and saves the time of filling pixels that nobody will see.

The game's drawing code always runs, since it may change state.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from ..imports import ImportHook
from ..session import Session

_READS_WINDOW = re.compile(
    rb"\b(get_pixel|get_image|get_color_buffer|get_depth_buffer|screen\.read|copy_framebuffer"
    rb"|glReadPixels|glCopyTex\w+|glBlitFramebuffer)\("
)


class Pixels:
    def __init__(self, session: Session) -> None:
        self.shown = (1, 1, bytes(3))
        self._session = session
        self._gl: Any = None
        self._searched: set[str] = set()
        self._always = False  # The game reads its window, or a picture may show an earlier tick's drawing.
        self._filling = True
        self._has_drawn = False  # In this tick.

    def install(self, hook: ImportHook) -> None:
        hook.after("pyglet.gl", self._patch_gl)
        hook.after("pyglet.window", self._patch_window)
        if self._session.job["pictures"]:
            hook.after("arcade", self._follow_camera)

    def start_tick(self) -> None:
        session = self._session
        if len(session.source.files) > len(self._searched):
            for file in session.source.files.keys() - self._searched:
                self._searched.add(file)
                self._always |= bool(_READS_WINDOW.search(Path(file).read_bytes()))
        self._always |= bool(session.job["pictures"]) and not self._has_drawn
        self._filling, self._has_drawn = self._always or session.wants_pixels, False
        self._apply()

    def keep_frame(self, window: Any) -> None:
        self._has_drawn = True
        if self._filling and (self._session.job["screen"] or self._session.job["pictures"]):
            gl, (width, height) = self._gl, window.get_framebuffer_size()
            buffer = (gl.GLubyte * (4 * width * height))()
            gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, buffer)
            rgba = bytearray(buffer)
            del rgba[3::4]
            rows = (rgba[3 * width * row : 3 * width * (row + 1)] for row in reversed(range(height)))
            self.shown = (width, height, b"".join(rows))

    def _apply(self) -> None:
        """Discards only what is drawn to a window. A texture may be drawn once and shown much later."""
        gl = self._gl
        if gl and gl.current_context and not self._session.playing:
            target = gl.GLint()
            gl.glGetIntegerv(gl.GL_DRAW_FRAMEBUFFER_BINDING, target)
            (gl.glDisable if self._filling or target.value else gl.glEnable)(gl.GL_RASTERIZER_DISCARD)

    def _then_apply(self, real: Any) -> Any:
        def call(*args: Any) -> None:
            real(*args)
            self._apply()

        return call

    def _patch_gl(self, gl: Any) -> None:
        self._gl = gl
        for name in vars(gl).keys() & {"glBindFramebuffer", "glBindFramebufferEXT"}:
            setattr(gl, name, self._then_apply(getattr(gl, name)))

    def _patch_window(self, module: Any) -> None:
        module.Window.switch_to = self._then_apply(module.Window.switch_to)

    def _follow_camera(self, arcade: Any) -> None:
        """Takes the camera that draws the most sprites for the one that shows the world."""
        session, real_draw = self._session, arcade.SpriteList.draw
        largest = [-1, 0]  # The tick, and the most sprites that one list has drawn in it.

        def draw(sprites: Any, **options: Any) -> None:
            if [session.tick, len(sprites)] > largest:
                largest[:] = session.tick, len(sprites)
                session.view = tuple(arcade.get_window().current_camera.unproject((0, 0)))[:2]
            real_draw(sprites, **options)

        if hasattr(arcade.Window, "current_camera"):
            arcade.SpriteList.draw = draw

"""The keys of a script, by pygame's names for them, with what SDL and pyglet call each.

Those in brackets are on the keypad, as are `enter` and `equals`.
"""

from __future__ import annotations

from string import ascii_lowercase, digits
from typing import NamedTuple


class Key(NamedTuple):
    sdl: str  # pygame's constant, after `K_`.
    pyglet: str  # The constant in `pyglet.window.key`.
    scancode: int  # The key's USB usage number, which SDL uses.


def _same(constant: str, scancode: int) -> Key:
    return Key(constant, constant, scancode)


KEYS = {
    **{letter: Key(letter, letter.upper(), 4 + number) for number, letter in enumerate(ascii_lowercase)},
    **{digit: Key(digit, f"_{digit}", 30 + (int(digit) - 1) % 10) for digit in digits},
    **{f"[{digit}]": Key(f"KP{digit}", f"NUM_{digit}", 89 + (int(digit) - 1) % 10) for digit in digits},
    **{f"f{number}": _same(f"F{number}", 57 + number) for number in range(1, 13)},
    **{f"f{number}": _same(f"F{number}", 91 + number) for number in range(13, 16)},
    "return": _same("RETURN", 40),
    "escape": _same("ESCAPE", 41),
    "backspace": _same("BACKSPACE", 42),
    "tab": _same("TAB", 43),
    "space": _same("SPACE", 44),
    "-": _same("MINUS", 45),
    "=": Key("EQUALS", "EQUAL", 46),
    "[": Key("LEFTBRACKET", "BRACKETLEFT", 47),
    "]": Key("RIGHTBRACKET", "BRACKETRIGHT", 48),
    "\\": _same("BACKSLASH", 49),
    ";": _same("SEMICOLON", 51),
    "'": Key("QUOTE", "APOSTROPHE", 52),
    "`": Key("BACKQUOTE", "GRAVE", 53),
    ",": _same("COMMA", 54),
    ".": _same("PERIOD", 55),
    "/": _same("SLASH", 56),
    "caps lock": _same("CAPSLOCK", 57),
    "print screen": Key("PRINTSCREEN", "PRINT", 70),
    "scroll lock": _same("SCROLLLOCK", 71),
    "break": _same("PAUSE", 72),
    "insert": _same("INSERT", 73),
    "home": _same("HOME", 74),
    "page up": _same("PAGEUP", 75),
    "delete": _same("DELETE", 76),
    "end": _same("END", 77),
    "page down": _same("PAGEDOWN", 78),
    "right": _same("RIGHT", 79),
    "left": _same("LEFT", 80),
    "down": _same("DOWN", 81),
    "up": _same("UP", 82),
    "numlock": _same("NUMLOCK", 83),
    "[/]": Key("KP_DIVIDE", "NUM_DIVIDE", 84),
    "[*]": Key("KP_MULTIPLY", "NUM_MULTIPLY", 85),
    "[-]": Key("KP_MINUS", "NUM_SUBTRACT", 86),
    "[+]": Key("KP_PLUS", "NUM_ADD", 87),
    "enter": Key("KP_ENTER", "NUM_ENTER", 88),
    "[.]": Key("KP_PERIOD", "NUM_DECIMAL", 99),
    "application": Key("APPLICATION", "MENU", 101),  # A PC's menu key.
    "equals": Key("KP_EQUALS", "NUM_EQUAL", 103),
    "help": _same("HELP", 117),
    "menu": _same("MENU", 118),
    "sys req": _same("SYSREQ", 154),
    "clear": _same("CLEAR", 156),
    "left ctrl": _same("LCTRL", 224),
    "left shift": _same("LSHIFT", 225),
    "left alt": _same("LALT", 226),
    "left meta": Key("LMETA", "LWINDOWS", 227),
    "right ctrl": _same("RCTRL", 228),
    "right shift": _same("RSHIFT", 229),
    "right alt": _same("RALT", 230),
    "right meta": Key("RMETA", "RWINDOWS", 231),
    "alt gr": Key("MODE", "MODESWITCH", 257),
}

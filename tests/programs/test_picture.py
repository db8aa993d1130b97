"""What the probe says of a pygame game's picture and sound. Each frame of a game here is one case."""

import random
import shutil
import wave
import zlib
from functools import cache
from importlib.util import find_spec
from itertools import combinations
from textwrap import dedent

import pytest
from PIL import Image, ImageOps

from programs.games import START, scenario
from simcore.probe.picture.messages import UNJUDGED, ListReader, Sound, differences, draws_alike
from simcore.subjects.program.jobs import job_for
from simcore.subjects.program.process import GameProcess

SETUP = """
import numpy
from pygame import Surface, SRCALPHA, draw, transform, gfxdraw, freetype, mixer
sheet, same_sheet = pygame.image.load("sheet.png").convert(), pygame.image.load("copy.png").convert()
ghost = pygame.image.load("ghost.png").convert_alpha()
tile, font = sheet.subsurface(16, 0, 16, 16), pygame.font.SysFont("no such font", 20)
def filled(size, colour, flags=0):
    surface = Surface(size, flags)
    surface.fill(colour)
    return surface
"""
SOUNDS = "beep, boom, music = mixer.Sound('beep.wav'), mixer.Sound('boom.wav'), mixer.music\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    Image.frombytes("RGB", (64, 32), random.Random(1).randbytes(64 * 32 * 3)).save(folder / "sheet.png")
    shutil.copy(folder / "sheet.png", folder / "copy.png")
    ghost = Image.new("RGBA", (16, 16), (0, 90, 0, 0))
    ghost.paste((200, 40, 40, 255), (0, 0, 8, 12))
    ghost.save(folder / "ghost.png")
    for name, level in (("beep", 1), ("same", 1), ("boom", 2)):
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes([level]) * 2 * 800)  # A tenth of a second, which is five frames.
    return folder


def play(folder, frames, setup="", fork=False, **job):
    """Returns the message of each frame, whose code is given."""
    source = START + SETUP + dedent(setup)
    source += "".join(f"\n{dedent(frame)}\npygame.display.flip()\nclock.tick(50)" for frame in frames)
    game = scenario(folder, source)
    job = job_for(game) | {"pixels": True, "sound": True, "drawn": True, "capture": False} | job
    process = started = GameProcess.start(game.program, job)
    try:
        messages = [process.receive()]
        process = process.fork() if fork else process
        process.send({"play": [], "until": len(frames)})
        while "end" not in messages[-1]:
            messages.append(process.receive())
    finally:
        process.close()
        started.close()
    assert messages[-1]["end"] == "exit", messages[-1]
    return messages[:-1]


def scenes(folder, drawings, **keys):
    return play(folder, [f"screen.fill('navy')\n{dedent(drawing)}" for drawing in drawings], **keys)


def lists(messages):
    return list(map(ListReader().read, messages))


def hashes(messages):
    last = None
    return [last := message.get("pixels", last) for message in messages]


def fact(messages, name):
    return [message["facts"][name] for message in messages if name in message.get("facts", {})][-1]


def sounds(messages):
    return [
        (tick, *Sound(*sound)[:2], *sound[3:5])
        for tick, m in enumerate(messages)
        for sound in m.get("sounds", ())
    ]


# The drawings of a row give the same picture, and no two rows do.
ALIKE = [
    [
        "",
        "screen.blit(tile, (160, 0)); screen.blit(tile, (-16, 5))",
        "screen.blit(ghost, (5, 5)); screen.fill('navy', (0, 0, 9, 40)); screen.fill('navy', (9, 0, 30, 40))",
        "screen.blit(ghost, (5, 5), (8, 0, 8, 16)); screen.blit(Surface((9, 9), SRCALPHA), (5, 5))",
        "screen.blit(font.render(' ', True, 'red'), (5, 5))",
    ],
    [
        "screen.blit(tile, (5, 6))",
        "screen.blit(same_sheet, (5.5, 6.5), (16, 0, 16, 16))",
        "screen.blits([(tile.copy(), pygame.Rect(5, 6, 1, 1))])",
        "screen.blits((tile, place) for place in [(5, 6), (5, 6)])",
        "s = Surface((16, 16)); s.blit(sheet, (-16, 0)); screen.subsurface(2, 2, 50, 50).blit(s, (3, 4))",
        "screen.blit(transform.flip(transform.flip(tile, True, False), True, False), (5, 6))",
        "screen.set_clip((5, 6, 16, 16)); screen.blit(sheet, (-11, 6)); screen.set_clip(None)",
        "class Own(Surface): get_rect = 0\ns = Own((16, 16)); s.blit(tile, (0, 0)); screen.blit(s, (5, 6))",
        "screen.blit(tile, (9, 6)); screen.scroll(-4, 0)",
        "screen.blit(tile, (5, 6)); pygame.surfarray.array3d(screen); screen.get_buffer().raw",
    ],
    ["screen.blit(tile, (6, 6))"],
    ["screen.blit(sheet, (5, 6), (17, 0, 16, 16))"],
    ["screen.blit(transform.flip(tile, True, False), (5, 6))"],
    [
        "screen.blit(transform.rotate(ghost, 90), (5, 6))",
        "screen.blit(transform.rotate(ghost, numpy.int64(-270)), (5, 6))",
    ],
    ["screen.blit(transform.rotate(ghost, 180), (5, 6))"],
    [
        "screen.blit(transform.scale(tile, (32, 32)), (10, 12))",
        "low = filled((80, 60), 'navy'); low.blit(tile, (5, 6)); transform.scale(low, (160, 120), screen)",
    ],
    ["screen.blit(transform.smoothscale(tile, (32, 32)), (10, 12))"],
    ["screen.blit(ghost, (5, 6))"],
    ["screen.blit(ghost.convert(), (5, 6))"],
    ["screen.blit(ghost, (5, 6), None, pygame.BLEND_ADD)"],
    ["faint = ghost.copy(); faint.set_alpha(100); screen.blit(faint, (5, 6))"],
    ["dark = ghost.copy(); dark.fill((99, 99, 99), None, pygame.BLEND_MULT); screen.blit(dark, (5, 6))"],
    ["screen.blit(ghost, (5, 6)); screen.blit(tile, (9, 9))"],
    ["screen.blit(tile, (9, 9)); screen.blit(ghost, (5, 6))"],
    [
        "screen.fill('red', (5, 6, 7, 8))",
        "draw.rect(screen, (255, 0, 0, 9), pygame.Rect(5, 6, 7, 8))",
        "screen.blit(filled((7, 8), 0xFF0000), (5, 6))",
        "box = filled((30, 30), 'pink'); box.fill('red', (5, 6, 7, 8));"
        "box.set_colorkey('pink'); screen.blit(box, (0, 0))",
    ],
    [
        "draw.rect(screen, 'red', (5, 6, 7, 8), 1)",
        "draw.rect(surface=screen, color='red', rect=(5, 6, 7, 8), width=1)",
    ],
    ["draw.rect(screen, 'red', (5, 6, 7, 8), border_radius=3)"],
    ["draw.rect(screen, 'red', (5, 6, 7, 8), border_top_left_radius=3)"],
    ["draw.rect(screen, 'red', (5, 6, 7, 8), border_top_right_radius=3)"],
    ["draw.circle(screen, 'red', (20, 20), 9)"],
    ["draw.circle(screen, 'red', (20, 20), 9, draw_top_left=True)"],
    ["draw.arc(screen, 'red', (5, 6, 30, 30), 0, 2)"],
    ["draw.arc(screen, 'red', (5, 6, 30, 30), 0, 3)"],
    ["draw.line(screen, 'red', (1, 2), (30, 9))", "draw.lines(screen, 'red', False, [(1, 2), (30, 9)])"],
    ["draw.line(screen, 'red', (1, 9), (30, 2))"],
    ["draw.polygon(screen, 'red', [(1, 2), (30, 9), (4, 40)])"],
    ["gfxdraw.filled_circle(screen, 30, 30, 9, (255, 0, 0, 99))"],
    ["gfxdraw.aatrigon(screen, 1, 2, 30, 9, 4, 40, (255, 0, 0))"],
    ["screen.set_at((3, 4), 'red')", "screen.fill('red', (3, 4, 1, 1))"],
    ["pygame.surfarray.pixels3d(screen)[3, 5] = 9", "pygame.PixelArray(screen)[3, 5] = (9, 9, 9)"],
    ["pygame.surfarray.pixels3d(screen)[3, 6] = 9"],
    ["for x in range(99): screen.set_at((x, 4), 'red')"],
    ["for x in range(100): screen.set_at((x, 4), 'red')"],
    ["pygame.surfarray.blit_array(screen, pygame.surfarray.array3d(screen) // 2)"],
    ["screen.blit(pygame.mask.from_surface(ghost).to_surface(), (5, 6))"],
    ["screen.blit(font.render('Score: 10', True, 'red'), (5, 6))"],
    ["screen.blit(font.render('Score: 0', True, 'red'), (5, 6))"],
    ["screen.blit(font.render('Score: 0', True, 'red', 'white'), (5, 6))"],
    ["screen.blit(pygame.font.SysFont('no such font', 20, True).render('Score: 0', True, 'red'), (5, 6))"],
    ["freetype.init(); freetype.Font(None, 20).render_to(screen, (5, 6), 'Score: 0', 'red')"],
]


def test_lists_are_alike_just_where_pixels_are_and_making_them_changes_no_pixel(folder):
    rows, drawings = zip(*((number, one) for number, row in enumerate(ALIKE) for one in row), strict=True)
    messages = scenes(folder, drawings)
    pixels, items = hashes(messages), lists(messages)
    for a, b in combinations(range(len(drawings)), 2):
        assert (pixels[a] == pixels[b]) == (rows[a] == rows[b]), (drawings[a], drawings[b])
        assert (differences(items[a], items[b]) == ([], [])) == (rows[a] == rows[b]), (
            drawings[a],
            drawings[b],
        )
    quick = scenes(folder, drawings, drawn=False)
    assert hashes(quick) == pixels
    assert not any("drawn" in message for message in quick)


def test_an_item_is_in_the_games_own_terms(folder):
    setup = """
        class Hud:
            load = pygame.image.load
            def draw(self):
                screen.blit(transform.flip(self.load("sheet.png").subsurface(16, 0, 8, 9), 1, 0), (-3, 6))
                screen.blit(font.render("Score: 10", True, "red"), (50, 8))
    """
    ((_, image, text),) = lists(scenes(folder, ["Hud().draw()"], setup=setup))
    assert (image.look.name, image.x, image.y, image.by) == ("sheet.png", -3, 6, "main.py:Hud.draw")
    assert image.look.steps == (("crop", 16, 0, 8, 9), ("flip", 1, 0))
    assert (text.look.name, *text.look.source[:4]) == ("Score: 10", "nosuchfont", 20, "", "#ff0000")


@cache
def opened(file):
    return Image.open(file).convert("RGBA")


def redrawn(folder, items):
    screen = Image.new("RGBA", (160, 120), "white")
    for look, x, y, _ in items:
        if look.kind == "fill":
            image = Image.new("RGBA", (look.width, look.height), look.name)
        else:
            image = opened(folder / look.name)
        for name, a, b, *size in look.steps:
            image = ImageOps.mirror(image) if name == "flip" else image.crop((a, b, a + size[0], b + size[1]))
        screen.paste(image, (x, y), image)
    return f"{zlib.crc32(screen.convert('RGB').tobytes()):08x}"


def test_the_list_of_a_screen_that_is_never_cleared_redraws_it_exactly(folder):
    chance, frames = random.Random(3), []
    for _ in range(120):
        target, source = chance.sample(["screen", "spare", "screen.subsurface(9, 7, 99, 88)"], 2)
        box = [chance.randint(0, 70) for _ in range(4)]
        x, y = chance.randint(-30, 100), chance.randint(-30, 100)
        calls = [
            f"fill({tuple(chance.randbytes(3))}, {box})",
            f"blit({chance.choice(['sheet', 'tile', 'ghost'])}, {x, y})",
            f"blit({source}.copy(), {x, y}, {box})",
            f"blit(transform.flip({source}, 1, 0), {x, y}, {box})",
            f"scroll({x // 9}, {y // 9})",
        ]
        frames.append(f"{target}.{chance.choice(calls)}")
    messages = play(folder, frames, "spare = Surface((90, 90))", screen=True)
    assert [redrawn(folder, items) for items in lists(messages)] == [m["vars"][-1][2] for m in messages]


def test_lists_stay_short_under_trails_and_mended_backgrounds_and_still_tell_frames_apart(folder):
    setup = "veil, ground = filled((160, 120), (0, 0, 0, 9), SRCALPHA), transform.scale(sheet, (160, 120))"
    trail = [f"screen.blit(veil, (0, 0)); screen.blit(ghost, ({x}, 5))" for x in range(40)]
    fade = ["screen.fill('white')", *["screen.blit(veil, (0, 0))"] * 20]
    mend = [
        f"screen.blit(ground, ({x}, 5), ({x}, 5, 16, 16)); screen.blit(ghost, ({x + 1}, 5))"
        for x in range(40)
    ]
    items = lists(play(folder, [*trail, *fade, "screen.blit(ground, (0, 0))", *mend], setup))
    assert max(map(len, items)) <= 5
    assert all(differences(a, b) != ([], []) for a, b in combinations(items, 2))
    assert [item.look.name for item in items[-1]] == ["sheet.png", "ghost.png"]


def test_a_view_that_scrolls_over_a_background_leaves_no_strips_of_it(folder):
    view = "screen.blit(sheet, ({0}, 0), ({0}, 0, 30, 32)); screen.blit(ghost, ({0} + 8, 5))"
    messages = play(folder, [view.format(x) for x in range(1, 34, 2)], screen=True)
    assert [redrawn(folder, items) for items in lists(messages)] == [m["vars"][-1][2] for m in messages]
    assert max(map(len, lists(messages))) <= 3


def test_a_fork_goes_on_as_its_parent_would(folder):
    frames = [
        f"screen.blit(font.render('{n}', True, 'red'), ({n}, 5)); beep.stop(); beep.play()" for n in range(4)
    ]
    assert play(folder, frames, SOUNDS, fork=True)[1:] == play(folder, frames, SOUNDS)[1:]


def test_padding_bytes_are_no_part_of_the_picture(folder):
    first, second, third = hashes(
        scenes(folder, ["", *(f"screen.get_buffer().write(b'x', {n})" for n in (7, 4))])
    )
    assert first == second != third


def test_a_game_is_given_the_goldens_text_sizes(folder):
    drawing = """
        text = font.render("Game over", True, "red")
        screen.blit(text, text.get_rect(right=150, bottom=font.get_linesize() + font.size("Wide")[0]))
    """
    other_font = "pygame.sysfont.Sysfonts['nosuchfont'] = {(True, False): 'other.ttf'}\n"
    other_font += "font = pygame.font.SysFont('no such font', 20)"
    shutil.copy(
        f"{find_spec('pygame').submodule_search_locations[0]}/examples/data/sans.ttf", folder / "other.ttf"
    )
    golden = scenes(folder, [drawing])
    plain = scenes(folder, [drawing], setup=other_font)
    given = scenes(folder, [drawing], setup=other_font, text_sizes=golden[0]["text_sizes"])
    assert lists(given) == lists(golden) != lists(plain)
    assert hashes(given) != hashes(golden)
    assert draws_alike(fact(given, "canary"), fact(plain, "canary"))
    assert not draws_alike(fact(given, "canary"), fact(golden, "canary"))


def test_another_blitter_changes_the_canary_and_not_the_list(folder, monkeypatch):
    drawing = """
        screen.blit(filled((50, 50), (250, 130, 70, 99), SRCALPHA), (0, 0))
        sprite = Surface((64, 32))
        sprite.blit(transform.smoothscale(ghost, (64, 32)), (0, 0))
        sprite.set_colorkey("black")
        screen.blit(sprite, (30, 30))
    """
    golden = scenes(folder, [drawing])
    monkeypatch.setenv("PYGAME_BLEND_ALPHA_SDL2", "1")
    other = scenes(folder, [drawing])
    assert lists(other) == lists(golden)
    assert hashes(other) != hashes(golden)
    assert not draws_alike(fact(other, "canary"), fact(golden, "canary"))


def test_masked_text_is_not_sent_and_its_frames_are_left_to_the_list(folder, monkeypatch):
    setup = "import os; key = os.environ['GAME_API_KEY']"
    drawings = [
        "",
        "text = font.render(f'Key: {key}', True, 'red'); screen.blit(text, text.get_rect(right=150))",
        "font.size(f'Key: {key[:9]}'); font.size(key[4:])",
    ]
    monkeypatch.setenv("GAME_API_KEY", "sk-1234567890")
    golden = scenes(folder, drawings, setup=setup)
    assert [pixels == UNJUDGED for pixels in hashes(golden)] == [False, True, False]
    assert lists(golden)[1][-1].look.name == "Key: <masked>"
    assert "3456" not in str([message | {"secrets": 0} for message in golden])
    monkeypatch.setenv("GAME_API_KEY", "sk-abcdefgh-and-much-longer")
    assert lists(scenes(folder, drawings, setup=setup, text_sizes=golden[1]["text_sizes"])) == lists(golden)


def test_a_renderer_is_judged_by_its_pixels_and_the_run_says_so(folder):
    setup = """
        from pygame._sdl2.video import Renderer, Window
        renderer = Renderer(Window(size=(40, 30)))
        pygame.display.flip = renderer.present
    """
    frames = [f"renderer.draw_color = ({red}, 0, 0, 255); renderer.clear()" for red in (1, 1, 2)]
    messages = play(folder, frames, setup)
    for first, second, third in (hashes(messages), lists(messages)):
        assert first == second != third
    assert "only its pixels" in fact(messages, "unseen")[0]


def test_sounds_and_music_start_and_stop(folder):
    frames = [""] * 24
    frames[0] = "music.load('boom.wav'); music.play(-1); music.set_volume(0.5)"
    frames[1] = "beep.play()"
    frames[3] = "beep.stop(); music.pause()"
    frames[4] = "music.unpause(); beep.play(-1)"
    frames[5] = "music.set_volume(0.25); beep.fadeout(50)"
    frames[10] = "mixer.Channel(3).play(beep); mixer.Channel(3).queue(boom)"
    frames[21] = "music.rewind()"
    frames[22] = "mixer.quit()"
    heard = sounds(play(folder, frames, SOUNDS))
    repeats = [one for one in heard if one[1] == "start" and not one[4]]
    assert [(tick, name) for tick, _, name, *_ in repeats] == [(tick, "boom.wav") for tick in (6, 11, 16, 21)]
    assert [one for one in heard if one not in repeats] == [
        (0, "start", "boom.wav", 50, -1),
        (1, "start", "beep.wav", 100, 1),
        (3, "pause", "boom.wav", 50, 0),
        (3, "stop", "beep.wav", 0, 0),
        (4, "resume", "boom.wav", 50, 0),
        (4, "start", "beep.wav", 100, -1),
        (5, "volume", "boom.wav", 25, 0),
        (8, "stop", "beep.wav", 0, 0),
        (10, "start", "beep.wav", 100, 1),
        (15, "start", "boom.wav", 100, 1),
        (21, "start", "boom.wav", 25, -1),
        (21, "stop", "boom.wav", 0, 0),
        (22, "stop", "boom.wav", 0, 0),
    ]


def test_code_that_sounds_alike_reports_alike(folder):
    ways = [
        "beep.play(); boom.play()",
        "boom.play(); mixer.Channel(5).play(mixer.Sound(file='same.wav'))",
        "beep.play(); beep.stop(); beep.play(); mixer.Sound(open('boom.wav', 'rb')).play()",
        "beep.play(); music.load('boom.wav'); music.play();"
        "mute = mixer.Sound('beep.wav'); mute.set_volume(0); mute.play()",
        "mixer.Sound(buffer=bytes([7]) * 400).play()",
    ]
    frames = [frame for way in ways for frame in (way, *[""] * 6, "mixer.stop(); music.stop()")]
    messages = play(folder, frames, SOUNDS)
    heard = {tick: [Sound(*one) for one in m["sounds"]] for tick, m in enumerate(messages) if "sounds" in m}
    assert list(heard) == [0, 8, 16, 24, 32]
    assert len({tuple(one.identity for one in heard[tick]) for tick in (0, 8, 16, 24)}) == 1
    assert heard[32][0].name == f"sound {zlib.crc32(bytes([7]) * 400):08x}"

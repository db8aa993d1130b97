"""What the probe says of pyglet's and Arcade's picture and sound. Each frame of a game here is one case.

A case is a list of ways to draw one picture. They must list alike, and unlike every other case. The pixels
that OpenGL really draws check that the cases are true, and that the items are where they say.
"""

import random
import wave
from itertools import combinations
from textwrap import dedent

import pytest
from PIL import Image, ImageChops

from programs.games import ARCADE_PYTHON, needs_arcade, scenario
from programs.test_pyglet import each_pyglet
from simcore.probe.picture.messages import ListReader, Sound, differences
from simcore.subjects.program.jobs import job_for
from simcore.subjects.program.process import GameProcess

pytestmark = pytest.mark.slow
SIZE = (160, 120)


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(("hero", "coin")):
        Image.frombytes("RGB", (32, 16), random.Random(seed).randbytes(32 * 16 * 3)).save(
            tmp_path / f"{name}.png"
        )
    for level, name in enumerate(("beep", "boom")):
        with wave.open(str(tmp_path / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(bytes([level + 1]) * 2 * 720)  # 0.09 s is 5.4 frames.
    return tmp_path


def play(folder, python, setup, frames, **job):
    """Returns the message of each frame, whose code is given."""
    source = dedent(setup) + "\nwindow.flip()\n" + "".join(f"{code}\nwindow.flip()\n" for code in frames)
    game = scenario(folder, source, len(frames), python=str(python))
    process = GameProcess.start(
        game.program, job_for(game) | {"drawn": True, "sound": True, "capture": False} | job
    )
    try:
        messages = []
        for tick in range(len(frames)):
            if tick:
                process.send({"play": [], "until": tick})
            messages.append(process.receive())
            assert "end" not in messages[-1], messages[-1]
            if job.get("pictures"):
                messages[-1]["picture"] = process.picture()["bytes"]
    finally:
        process.close()
    return messages


def check(folder, python, setup, cases):
    """Returns each case's items without the background, and the run's messages."""
    ways = [(name, way) for name, case in cases.items() for way in case]
    frames = [f"window.clear()\n{way}" for _, way in ways]
    messages = play(folder, python, setup, frames, pictures=True)
    lists = list(map(ListReader().read, messages))
    shots = [Image.frombytes("RGB", SIZE, message["picture"]) for message in messages]
    wrong = []
    for a, b in combinations(range(len(ways)), 2):
        alike = ways[a][0] == ways[b][0]
        if (differences(lists[a], lists[b]) == ([], [])) != alike:
            wrong.append(("list", ways[a], ways[b], differences(lists[a], lists[b])))
        changed = ImageChops.difference(shots[a], shots[b]).point(lambda level: 255 * (level > 2)).getbbox()
        if (changed is None) != alike:
            wrong.append(("pixels", ways[a], ways[b]))
    for way, items, shot in zip(ways, lists, shots, strict=True):
        if len(items) == 2 and items[1].look.kind != "pixels":
            look, x, y, _ = items[1]
            box = max(x, 0), max(y, 0), min(x + look.width, SIZE[0]), min(y + look.height, SIZE[1])
            ink, slack = shot.getbbox(), 8 if look.kind == "text" else 1.5
            if not ink or max(abs(a - b) for a, b in zip(box, ink, strict=True)) > slack:
                wrong.append(("place", way, box, ink))
    assert not wrong, "\n".join(map(str, wrong))
    return {name: items[1:] for (name, _), items in zip(ways, lists, strict=True)}, messages


ARCADE = """
    import arcade, arcade.gui as gui, pyglet, struct
    from arcade import LBWH, XYWH, Sprite, SpriteList, Text, draw_sprite, draw_text, shape_list
    from arcade.gl.geometry import quad_2d
    window = arcade.Window(160, 120, antialiasing=False)
    RED, BLUE, texture = (255, 0, 0), (0, 0, 255), arcade.load_texture("hero.png")
    def hero(x=50, y=40, image="hero.png", **changes):
        sprite = Sprite(image, center_x=x, center_y=y)
        for name, value in changes.items():
            setattr(sprite, name, value)
        return sprite
    def sharp(sprite):
        draw_sprite(sprite, pixelated=True)
    def listed(*sprites):
        group = SpriteList()
        group.extend(sprites)
        return group
    def seen(sprite, **options):
        with arcade.Camera2D(**options).activate():
            listed(sprite).draw()
    def shapes(*parts):
        group = shape_list.ShapeElementList()
        for part in parts:
            group.append(part)
        group.draw()
    def menu(text):
        manager = gui.UIManager()
        manager.add(gui.UIFlatButton(x=20, y=30, text=text))
        return manager
    kept, coin, buttons = listed(hero()), hero(60, 44, "coin.png"), menu("Play")
    program = window.ctx.program(
        vertex_shader="#version 330\\nin vec2 in_vert; void main() {gl_Position = vec4(in_vert,0,1);}",
        fragment_shader="#version 330\\nuniform float red; out vec4 c; void main() {c = vec4(red,0,0,1);}",
    )
    crowd = window.ctx.buffer(data=bytes(8 * 9000))
    mesh = window.ctx.geometry([arcade.gl.BufferDescription(crowd, "2f", ["in_vert"])])
    def rewritten(x):
        crowd.write(struct.pack("6f", 0, 0, x, 0, 0, 1))
        mesh.render(program, mode=window.ctx.TRIANGLES)
    def shaded(red, size):
        program["red"] = red
        quad_2d((size, size)).render(program)
"""
ARCADE_CASES = {
    "nothing": [
        "pass",
        "listed(hero(-40), hero(visible=False), hero(alpha=0)).draw()",
        "kept.draw(); window.clear()",
        "kept.draw(); arcade.draw_rect_filled(window.rect, (0, 0, 0))",
    ],
    "hero": [
        "kept.draw()",
        "draw_sprite(hero())",
        "arcade.draw_texture_rect(texture, XYWH(50, 40, 32, 16))",
        "seen(hero(1050, 540), position=(1080, 560))",
        "seen(hero(65, 50, scale=0.5), zoom=2)",
        "sheet = arcade.Texture.create_empty('sheet', (160, 120)); window.ctx.default_atlas.add(sheet)\n"
        "with window.ctx.default_atlas.render_into(sheet): kept.draw()\n"
        "sharp(hero(80, 60, sheet))",
    ],
    "moved": ["kept[0].center_x += 1; kept.draw()", "kept.draw()"],
    "tinted": ["kept[0].color = RED; kept.draw()", "draw_sprite(hero(51, color=RED))"],
    "faded": [
        "kept[0].color = 255, 255, 255; kept.alpha = 99; kept.draw()",
        "draw_sprite(hero(51, alpha=99))",
    ],
    "coin": ["kept.alpha = 255; kept[0].texture = coin.texture; kept.draw()"],
    "flipped": ["sharp(hero(scale_x=-1))", "sharp(hero(image=texture.flip_left_right()))"],
    "upright": ["sharp(hero(angle=90))", "sharp(hero(texture=texture.rotate_90()))"],
    "blurred": ["draw_sprite(hero(scale=3))"],
    "pixelated": ["sharp(hero(scale=3))", "listed(hero(scale=3)).draw(pixelated=True)"],
    "tilted": ["draw_sprite(hero(angle=30))"],
    "over": ["listed(hero(), coin).draw()", "draw_sprite(hero()); draw_sprite(coin)"],
    "under": ["listed(coin, hero()).draw()"],
    "apart": ["listed(hero(120), coin).draw()", "listed(coin, hero(120)).draw()"],
    "block": [
        "arcade.draw_lbwh_rectangle_filled(10, 20, 30, 40, RED)",
        "draw_sprite(arcade.SpriteSolidColor(30, 40, 25, 40, RED))",
        "arcade.draw_polygon_filled([(10, 20), (40, 20), (40, 60), (10, 60)], RED)",
        "shapes(shape_list.create_rectangle_filled(25, 40, 30, 40, RED))",
        "pyglet.shapes.Rectangle(10, 20, 30, 40, RED).draw()",
    ],
    "blue block": ["arcade.draw_lbwh_rectangle_filled(10, 20, 30, 40, BLUE)"],
    "frame": ["arcade.draw_lbwh_rectangle_outline(10, 20, 30, 40, RED, 4)"],
    "disc": ["arcade.draw_circle_filled(50, 50, 20, RED)", "arcade.draw_ellipse_filled(50, 50, 40, 40, RED)"],
    "ring": ["arcade.draw_circle_outline(50, 50, 20, RED, 3)"],
    "line": ["arcade.draw_line(9, 9, 90, 50, RED, 2)", "arcade.draw_lines([(9, 9), (90, 50)], RED, 2)"],
    "text": [
        "draw_text('Score 10', 80, 50, RED, anchor_x='center')",
        "Text('Score 10', 80, 50, RED, anchor_x='center').draw()",
        "b = pyglet.graphics.Batch(); t = Text('', 0, 0, RED, anchor_x='center', batch=b)\n"
        "t.text, t.position = 'Score 10', (80, 50); b.draw()",
    ],
    "other text": ["draw_text('Score 11', 80, 50, RED, anchor_x='center')"],
    "blue text": ["draw_text('Score 10', 80, 50, BLUE, anchor_x='center')"],
    "text sprite": ["s = arcade.create_text_sprite('Go'); s.position = 50, 50; draw_sprite(s)"],
    "button": ["buttons.draw()", "buttons.draw()", "menu('Play').draw()"],
    "other button": ["buttons.children[0][0].text = 'Quit'; buttons.draw()", "menu('Quit').draw()"],
    "shader": ["shaded(1, 1)", "shaded(1, 1)"],
    "other uniform": ["shaded(0.5, 1)"],
    "other vertices": ["shaded(1, 0.5)"],
    "large mesh": ["rewritten(1)", "mesh.render(program, mode=window.ctx.TRIANGLES)"],
    "changed mesh": ["rewritten(0.5)"],
    "resource": ["draw_sprite(hero(image=':resources:images/tiles/boxCrate.png', scale=0.25))"],
}


@needs_arcade
def test_arcade_lists_a_picture_alike_however_it_is_drawn(folder):
    found, messages = check(folder, ARCADE_PYTHON, ARCADE, ARCADE_CASES)
    names = {name: [item.look.name for item in items] for name, items in found.items()}
    assert [(item.look.name, item.x, item.y, item.by) for item in found["hero"]] == [
        ("hero.png", 34, 72, "main.py:sharp")
    ]
    assert found["tilted"][0].look.steps == (("rotate", -30),)
    assert names["resource"] == [":resources:images/tiles/boxCrate.png"]
    assert (names["block"], names["text sprite"], names["other button"][-1]) == (["#ff0000"], ["Go"], "Quit")
    assert found["text"][0].look.source[:4] == ("calibri, arial", 16, "", "#ff0000")
    (unseen,) = [message["facts"]["unseen"] for message in messages if "unseen" in message.get("facts", {})]
    assert "main.py:shaded" in unseen[0]


PYGLET = """
    import pyglet
    from pyglet import gl, shapes
    from pyglet.sprite import Sprite
    from pyglet.text import Label
    window, is_old = pyglet.window.Window(160, 120), pyglet.version < "2"
    window.dispatch_event("on_resize", 160, 120); window.dispatch_pending_events()
    image, coin, RED = pyglet.image.load("hero.png"), pyglet.resource.image("coin.png"), (255, 0, 0)
    Group = pyglet.graphics.OrderedGroup if is_old else pyglet.graphics.Group
    batch, words = pyglet.graphics.Batch(), pyglet.graphics.Batch()
    kept = Sprite(image, 30, 20, batch=batch, group=Group(1))
    def shifted(sprite, x):
        if is_old:
            gl.glTranslatef(x, 0, 0); sprite.draw(); gl.glLoadIdentity()
        else:
            window.view = pyglet.math.Mat4.from_translation(pyglet.math.Vec3(x, 0, 0))
            sprite.draw(); window.view = pyglet.math.Mat4()
    def raw(x):
        if is_old:
            pyglet.graphics.draw(3, gl.GL_TRIANGLES, ("v2i", (0, 0, x, 0, 0, 50)), ("c3B", RED * 3))
        else:
            program = pyglet.graphics.get_default_shader()
            data = dict(position=("f", (0, 0, 0, x, 0, 0, 0, 50, 0)), colors=("f", (1, 0, 0, 1) * 3))
            with program:
                program.vertex_list_indexed(3, gl.GL_TRIANGLES, (0, 1, 2), **data).draw(gl.GL_TRIANGLES)
"""
PYGLET_CASES = {
    "nothing": ["pass", "Sprite(image, 200, 20).draw()", "kept.visible = False; batch.draw()"],
    "hero": [
        "kept.visible = True; batch.draw()",
        "Sprite(image, 30, 20).draw()",
        "Sprite(pyglet.resource.image('hero.png'), 30, 20).draw()",
        "image.blit(30, 20)",
        "shifted(Sprite(image, 530, 20), -500)",
    ],
    "over": ["other = Sprite(coin, 40, 24, batch=batch, group=Group(2)); batch.draw()"],
    "under": ["other.group = Group(0); batch.draw()", "other.draw(); kept.draw()"],
    "moved": ["other.delete(); kept.x += 1; batch.draw()", "batch.draw()"],
    "tinted": ["kept.color = RED; batch.draw()"],
    "turned": ["kept.rotation = 30; batch.draw()"],
    "left half": ["Sprite(image.get_region(0, 0, 16, 16), 30, 20).draw()"],
    "right half": [
        "Sprite(image.get_region(16, 0, 16, 16), 30, 20).draw()",
        "Sprite(pyglet.image.ImageGrid(image, 1, 2).get_texture_sequence()[1], 30, 20).draw()",
    ],
    "flipped": [
        "Sprite(coin.get_transform(flip_x=True), 62, 20).draw()",
        "s = Sprite(coin, 62, 20); s.scale_x = -1; s.draw()",
    ],
    "block": ["shapes.Rectangle(10, 20, 30, 40, color=RED).draw()"],
    "disc": ["shapes.Circle(50, 50, 20, color=RED).draw()"],
    "text": [
        "Label('Score 10', x=80, y=50, anchor_y='center').draw()",
        "label = Label('0', anchor_y='center', batch=words)\n"
        "label.text, label.x, label.y = 'Score 10', 80, 50; words.draw()",
    ],
    "other text": ["label.text = 'Score 11'; words.draw()"],
    "red text": ["label.color = (*RED, 255); words.draw()"],
    "spaced text": ["label.set_style('kerning', 2); words.draw()"],
    "raw": ["raw(50)", "raw(50)"],
    "other raw": ["raw(90)"],
}


@each_pyglet
def test_pyglet_lists_a_picture_alike_however_it_is_drawn(folder, python):
    found, _ = check(folder, python, PYGLET, PYGLET_CASES)
    assert [(item.look.name, item.x, item.y) for item in found["under"]] == [
        ("coin.png", 40, 80),
        ("hero.png", 30, 84),
    ]
    assert found["right half"][0].look.steps == (("crop", 16, 0, 16, 16),)
    assert [found[name][0].look.name for name in ("block", "other text", "raw")] == [
        "#ff0000",
        "Score 11",
        "OpenGL drawing",
    ]


@each_pyglet
def test_a_shape_that_the_game_drops_is_gone_at_once_though_its_state_is_read(folder, python):
    setup = dedent(PYGLET) + "\nown, held = pyglet.graphics.Batch(), []"
    code = "held[:] = [pyglet.shapes.Rectangle({}, 0, 4, 4, batch=own)]; window.clear(); own.draw()"
    messages = play(folder, python, setup, [code.format(x) for x in (0, 10, 20)], capture=True)
    lists = map(ListReader().read, messages)
    assert [[item.x for item in items if item.look.width == 4] for items in lists] == [[0], [10], [20]]


@each_pyglet
def test_sounds_are_heard_and_text_has_the_goldens_size(folder, python):
    setup = """
        import pyglet
        window = pyglet.window.Window(160, 120)
        window.dispatch_event("on_resize", 160, 120); window.dispatch_pending_events()
        beep, player = pyglet.media.load("beep.wav", streaming=False), pyglet.media.Player()
        player.queue(pyglet.resource.media("boom.wav"))
    """
    frames = [
        "label = pyglet.text.Label('Hi', x=80, y=50, anchor_x='center'); label.draw()\n"
        "pyglet.shapes.Rectangle(0, 0, label.content_width, label.content_height).draw()",
        "beep.play()",
        "player.play(); player.volume = 0.5",
        "player.pause()",
        "player.play()",
        "player.delete()",
        *["pass"] * 4,
    ]
    sizes = [["default 16.0", "Hi", 60, 30, 24, -6, 1]]
    messages = play(folder, python, setup, frames, text_sizes=sizes)
    assert messages[0]["text_sizes"] == sizes
    boxes = [(item.x, item.y, item.look.width, item.look.height) for item in ListReader().read(messages[0])]
    assert boxes == [(50, 46, 60, 30), (0, 90, 60, 30)]
    heard = [
        (tick, Sound(*sound)) for tick, message in enumerate(messages) for sound in message.get("sounds", ())
    ]
    assert [(tick, sound.event, sound.name, sound.volume) for tick, sound in heard] == [
        (1, "start", "beep.wav", 100),
        (2, "start", "boom.wav", 50),
        (3, "pause", "boom.wav", 50),
        (4, "resume", "boom.wav", 50),
        (5, "stop", "boom.wav", 0),
    ]

"""What a handler is given: the world and its bodies, to read and to change."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from simcore.engine import bodies, world
from simcore.engine.character.body import CharacterBody
from simcore.engine.raycast import raycast
from simcore.engine.tiles import Cell
from simcore.geometry.maths import DEGREES, Point, distance
from simcore.model.inputs import meaning_of
from simcore.model.names import LevelNames
from simcore.model.variables import Value
from simcore.rng import SeededRandom
from simcore.subjects.game.actions import check_declared, known_key, massive, point


class Running(Protocol):
    """The game whose handler is running."""

    world: world.World
    hero: CharacterBody | None
    names: LevelNames
    random: SeededRandom
    tick: int

    def give(self, action: str, body: bodies.Body | None, key: str | None, value: Any) -> None: ...


class Contact(NamedTuple):
    """How two bodies met."""

    normal: Point  # A unit vector, from the second body to the first.


class Hit(NamedTuple):
    """What a ray met first."""

    body: "Body"
    point: Point
    normal: Point
    distance: float


class _Constants(Mapping[str, Any]):
    """A table of declared names. Asking for any other is an error that suggests one."""

    _what = "tuning value"

    def __init__(self, table: Mapping[str, Value]) -> None:
        self._fixed = table

    @property
    def _table(self) -> Mapping[str, Value]:
        return self._fixed

    def __getitem__(self, name: str) -> Any:
        table = self._table
        if name not in table:
            check_declared(name, table, self._what)
        return table[name]

    def __contains__(self, name: object) -> bool:
        return name in self._table

    def __iter__(self) -> Iterator[str]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return repr(self._table)

    def get(self, name: str, default: Any = None) -> Any:
        return self._table.get(name, default)


class _Variables(_Constants, MutableMapping[str, Any]):
    _what = "variable"

    def __init__(self, game: Running, body: bodies.Body | None) -> None:
        self._game, self._body = game, body

    @property
    def _table(self) -> Mapping[str, Value]:
        return (self._body or self._game.world.scene).vars

    def __setitem__(self, name: str, value: Any) -> None:
        self._game.give("var", self._body, name, value)

    def __delitem__(self, name: str) -> None:
        raise TypeError("a variable cannot be deleted")


class Body:
    """A body, or one tile. It is good for the handler's call; to find it again later, keep its `id`."""

    __slots__ = ("_body", "_cell", "_collider", "_game")

    def __init__(
        self, game: Running, body: bodies.Body, collider: bodies.Collider, cell: Cell | None
    ) -> None:
        self._game, self._body, self._collider, self._cell = game, body, collider, cell

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Body) and (self.id, self.cell) == (other.id, other.cell)

    def __hash__(self) -> int:
        return hash(self.cell or self._collider.body.colliders[0].number)

    def __repr__(self) -> str:
        return f"<{self.id}{f' {self.cell}' if self.cell else ''}>"

    @property
    def id(self) -> str:
        return self._body.id

    @property
    def names(self) -> frozenset[str]:
        """Its id, role and tags, with its prefab's name."""
        return self._collider.names

    @property
    def cell(self) -> tuple[int, int] | None:
        """A tile's column and row, from the top left; None for any other body."""
        return self._cell

    @property
    def removed(self) -> bool:
        return self._collider.gone if self._cell else self._body.gone

    @property
    def vars(self) -> MutableMapping[str, Any]:
        return _Variables(self._game, self._body)

    @property
    def position(self) -> Point:
        if self._cell:
            return self._game.world.tiles.centre_of(self._collider.address["layer"], self._cell)
        x, y, _, _, _, _ = self._body.state()
        return x, y

    @position.setter
    def position(self, position: Point) -> None:
        self._game.give("set", self._body, "position", position)

    @property
    def x(self) -> float:
        return self.position[0]

    @x.setter
    def x(self, x: float) -> None:
        self._game.give("set", self._body, "x", x)

    @property
    def y(self) -> float:
        return self.position[1]

    @y.setter
    def y(self, y: float) -> None:
        self._game.give("set", self._body, "y", y)

    @property
    def vx(self) -> float:
        return self._body.current_velocity()[0]

    @vx.setter
    def vx(self, vx: float) -> None:
        self._game.give("set", self._body, "vx", vx)

    @property
    def vy(self) -> float:
        return self._body.current_velocity()[1]

    @vy.setter
    def vy(self, vy: float) -> None:
        self._game.give("set", self._body, "vy", vy)

    @property
    def angle(self) -> float:
        """In degrees, counter-clockwise."""
        return self._body.state()[2] * DEGREES

    @angle.setter
    def angle(self, angle: float) -> None:
        self._game.give("set", self._body, "angle", angle)

    @property
    def spin(self) -> float:
        """In degrees a second, counter-clockwise."""
        return self._body.current_spin()

    @spin.setter
    def spin(self, spin: float) -> None:
        self._game.give("set", self._body, "spin", spin)

    @property
    def mass(self) -> float:
        """Of a dynamic body or a character."""
        return massive(self._body).mass

    def push(self, impulse: Point) -> None:
        """Changes its velocity by the impulse over its mass."""
        self._game.give("push", self._body, None, impulse)


class Settings:
    """A character's settings, with the keys of a level's `hero`. They can be changed."""

    __slots__ = ("_body", "_game")

    size: tuple[float, float]
    max_speed: float
    acceleration: float
    gravity: float
    jump_speed: float
    max_fall_speed: float
    climb_speed: float | None
    coyote_ticks: int
    jump_buffer_ticks: int
    jump_cut: float
    max_slope: float
    mass: float | None
    air_jumps: int | None
    air_acceleration: float | None
    wall_slide_speed: float | None
    wall_jump: tuple[float, float] | None
    _game: Running
    _body: CharacterBody

    def __init__(self, game: Running, body: CharacterBody) -> None:
        object.__setattr__(self, "_game", game)
        object.__setattr__(self, "_body", body)

    if not TYPE_CHECKING:  # So that an editor still flags a name that is not above.

        def __getattr__(self, name: str) -> Any:
            return getattr(self._body.settings, name)

        def __setattr__(self, name: str, value: Any) -> None:
            self._game.give("setting", self._body, name, (value,))


class Character(Body):
    """The hero, or another body that moves by its keys."""

    __slots__ = ()

    _body: CharacterBody

    @property
    def grounded(self) -> bool:
        return self._body.grounded

    @property
    def on_wall(self) -> bool:
        """Whether a wall stopped its last move."""
        return self._body.wall != 0

    @property
    def facing(self) -> int:
        """-1 or 1: the way that it was last steered; 1 at first."""
        return self._body.keys.facing

    @property
    def settings(self) -> Settings:
        return Settings(self._game, self._body)

    def holds(self, key: str) -> bool:
        return meaning_of(known_key(self._game.world, key)) in self._body.keys.meanings

    def press(self, key: str) -> None:
        self._game.give("key", self._body, key, True)

    def release(self, key: str) -> None:
        self._game.give("key", self._body, key, False)

    def steer(self, direction: int) -> None:
        """Holds `left` for -1, `right` for 1, or neither for 0, until it is steered again."""
        self._game.give("steer", self._body, None, direction)


def view_of(
    game: Running, body: bodies.Body, collider: bodies.Collider | None = None, cell: Cell | None = None
) -> Body:
    kind = Character if isinstance(body, CharacterBody) else Body
    return kind(game, body, collider or body.colliders[0], cell)


class World:
    """The world, as a handler sees it."""

    __slots__ = ("_game", "_tuning", "_vars")

    def __init__(self, game: Running) -> None:
        self._game = game
        self._vars, self._tuning = _Variables(game, None), _Constants(game.world.level.tuning or {})

    @property
    def tick(self) -> int:
        """The frame being made, from 1."""
        return self._game.tick

    @property
    def vars(self) -> MutableMapping[str, Any]:
        return self._vars

    @property
    def tuning(self) -> Mapping[str, Any]:
        return self._tuning

    @property
    def random(self) -> SeededRandom:
        """Chance that follows the scenario's `seed`, and is rewound with the world."""
        return self._game.random

    @property
    def hero(self) -> Character:
        """The hero, even once it has been removed."""
        if (hero := self._game.hero) is None:
            raise LookupError("the level has no hero")
        return Character(self._game, hero, hero.collider, None)

    def holds(self, key: str) -> bool:
        """Tells whether the player holds a key. In a level with a hero, that is `hero.holds`."""
        world = self._game.world
        return world.commands.holds(meaning_of(known_key(world, key)))

    def body(self, id: str) -> Body | None:
        """Returns the body with this id, or None if it has been removed or is yet to come."""
        body = self._game.world.scene.bodies.get(id)
        if body is None or body.kind is bodies.Kind.TILES:
            if not self._game.names.comes_later(id) and id != "hero":
                check_declared(id, self._game.world.scene.bodies.keys() - {"tiles"}, "body")
            return None
        return None if body.gone else view_of(self._game, body)

    def bodies(self, name: str) -> list[Body]:
        """Returns the bodies with this id, tag, role or prefab, in the order of creation. Tiles are not."""
        found = self._game.world.scene.bodies_named(name)
        return [view_of(self._game, body) for body in found if body.kind is not bodies.Kind.TILES]

    def spawn(
        self,
        prefab: str,
        position: Point,
        velocity: Point | None = None,
        angle: float | None = None,
        vars: Mapping[str, Any] | None = None,
    ) -> Body:
        """Adds a copy of a prefab, and returns it. What is not given is the prefab's own."""
        keys = {"position": position, "velocity": velocity, "angle": angle, "vars": vars}
        self._game.give("spawn", None, prefab, keys)
        return view_of(self._game, self._game.world.scene.colliders[-1].body)

    def remove(self, body: Body | str) -> None:
        """Removes a body or a tile; or all that has a name, and the joint with that id."""
        if not isinstance(body, Body):
            self._game.give("remove", None, self._name(body), None)
        elif body.cell:
            layer = body._collider.address["layer"]
            self.set_tile(body.cell, self._game.world.tiles.empty_character(layer), layer)
        else:
            self._game.give("remove", body._body, None, None)

    def wake(self, body: Body | str) -> None:
        """Sets a waiting body going, or all those with a name."""
        self._game.give("wake", None, body.id if isinstance(body, Body) else self._name(body), None)

    def set_tile(self, cell: tuple[int, int], character: str, layer: int = 0) -> None:
        """Puts the tile that a character of the legend stands for in a cell: its column and row."""
        self._game.give("tile", None, character, (*cell, layer))

    def raycast(self, start: Point, end: Point, name: str | None = None) -> Hit | None:
        """Returns the first thing with this name on a line; by default, the first that blocks.

        What the line starts inside is passed over.
        """
        world, start = self._game.world, point(start, "start")
        if found := raycast(world.scene, start, point(end, "end"), name):
            collider, at, normal = found
            tile = collider.body.kind is bodies.Kind.TILES
            cell = world.tiles.cell_at(collider.address["layer"], at, normal) if tile else None
            return Hit(view_of(self._game, collider.body, collider, cell), at, normal, distance(start, at))
        return None

    def emit(self, type: str, **values: Any) -> None:
        """Makes an event. Its values are those that a variable may hold, or bodies, which stand as ids."""
        plain = {key: value.id if isinstance(value, Body) else value for key, value in values.items()}
        self._game.give("emit", None, type, plain)

    def win(self) -> None:
        """Ends the run, won, with this tick; unless it is also lost."""
        self._game.give("end", None, "won", None)

    def lose(self) -> None:
        """Ends the run, lost, with this tick."""
        self._game.give("end", None, "lost", None)

    def _name(self, name: object) -> str:
        if not isinstance(name, str):
            raise TypeError(f"takes a body or a name, not {name!r}")
        if not self._game.names.can_match(name):
            check_declared(name, self._game.names.known | self._game.names.joints, "body, tag or joint")
        return name

"""Checks that every name in a scenario can match something."""

import re
from collections.abc import Collection, Iterable, Mapping

from simcore import limits
from simcore.errors import suggest
from simcore.model.base import ROLES, each
from simcore.model.bodies import Body, Joint
from simcore.model.character import Hero
from simcore.model.conditions import Condition, Rule
from simcore.model.problems import Location, Problem
from simcore.model.tiles import TileLayer
from simcore.model.variables import Value, full_name, type_name

_NUMBERED_ID = re.compile(r"(.+)-[1-9][0-9]*")

_Filter = tuple[str | None, list[str] | None]  # A `group`, and `collides_with`.


class LevelNames:
    """The names that a level offers, by what each can be used for."""

    def __init__(
        self,
        bodies: list[Body],
        joints: list[Joint],
        layers: list[TileLayer],
        hero: Hero | None,
        prefabs: Mapping[str, Body],
    ) -> None:
        self.known = {*ROLES, "stroke", "tiles"}
        self.moving = {"stroke", "solid"}
        self.pickups: set[str] = set()
        self.waiting: set[str] = set()
        self.dynamic = {body.id for body in bodies if body.id and body.dynamic}
        self.characters = {body.id for body in bodies if body.id and body.character}
        self.joints = {joint.id for joint in joints if joint.id}
        self.actions: list[str] = []
        self._placeable: list[str] = []
        self.variables: dict[str, Value] = {}  # By full name, with their first values.
        self._prefabs = prefabs
        for body in bodies:
            self._add_body(body, body.id or "", bool(body.dynamic or body.character or body.is_mover))
            self._add_variables(body.id, body.vars)
        for name, prefab in prefabs.items():
            self._add_body(prefab, name, moves=True)  # A copy can be spawned with a velocity.
        has_hero = hero is not None
        for layer in layers:
            for tile in layer.tiles().values():
                has_hero = has_hero or tile.role == "spawn"
                for role, tags in [(s.role, s.tags) for s in each(tile.shape)] or [(None, [])]:
                    self._add(role or tile.role, "tiles", *tile.tags, *tags)
        if has_hero:
            for offered in (self.known, self.moving, self.characters):
                offered.add("hero")
            self._add_variables("hero", hero.vars if hero else None)

    def add_declared(self, actions: list[str], variables: Mapping[str, Value], placeable: list[str]) -> None:
        self.actions, self._placeable = actions, placeable
        self._add_variables(None, variables)

    def _add_variables(self, body: str | None, variables: Mapping[str, Value] | None) -> None:
        if variables:
            self.variables |= {full_name(body, name): value for name, value in variables.items()}

    def _add_body(self, body: Body, name: str, moves: bool) -> None:
        for role, tags in [(shape.role, shape.tags) for shape in each(body.shape)] or [(None, [])]:
            names = self._add(role or body.role, name, *body.tags, *tags)
            if moves:
                self.moving |= names
            if body.waiting:
                self.waiting |= names

    def _prefab_of(self, name: str) -> Body | None:
        """Returns the prefab of which a later copy could have this id."""
        match = _NUMBERED_ID.fullmatch(name)
        return self._prefabs.get(match[1]) if match else None

    def comes_later(self, name: str) -> bool:
        """Tells whether a stroke or a spawned copy could have this id."""
        match = _NUMBERED_ID.fullmatch(name)
        return match is not None and (match[1] == "stroke" or match[1] in self._prefabs)

    def _add(self, role: str, *others: str) -> set[str]:
        names = {role, *others}
        self.known |= names
        if role == "pickup":
            self.pickups |= names
        return names

    def can_match(self, name: str) -> bool:
        return name in self.known or self.comes_later(name)

    def check_known(self, name: str, *place: str | int) -> None:
        if not self.comes_later(name):
            _require(name, self.known, "nothing", place)

    def check_removable(self, name: str, *place: str | int) -> None:
        if name not in self.joints:
            self.check_known(name, *place)

    def check_waiting(self, name: str, *place: str | int) -> None:
        _require(name, self.waiting, "no waiting body", place)

    def check_dynamic(self, name: str, *place: str | int) -> None:
        if not self.comes_later(name):
            _require(name, self.dynamic | self.characters, "no dynamic body", place)

    def check_placeable(self, name: str, *place: str | int) -> None:
        _require(name, self._placeable, "no prefab in the level's `place`", place)

    def check_character(self, name: str, *place: str | int) -> None:
        if not ((prefab := self._prefab_of(name)) and prefab.character):
            _require(name, self.characters, "no character", place)

    def check_variable(self, name: str, compared_with: Iterable[Value | None], *place: str | int) -> None:
        """Checks that a variable is declared, and that it has the type of what it is compared with."""
        body = name.rpartition(".")[0]
        prefab = self._prefab_of(body)
        known = self.variables | {
            full_name(body, key): value for key, value in ((prefab and prefab.vars) or {}).items()
        }
        _require(name, known, "no variable", place)
        for value in compared_with:
            if value is not None and type_name(value) != type_name(known[name]):
                raise Problem(
                    f"{name!r} is {type_name(known[name])}, and is compared with {type_name(value)}", *place
                )

    def check_level(
        self,
        bodies: list[Body],
        pen: _Filter,
        joints: list[Joint],
        rules: list[Rule],
        conditions: Iterable[tuple[Location, Condition]],
    ) -> None:
        _check_unique(bodies, joints)
        self._check_groups(bodies, pen)
        ids = {"world", *(body.id for body in bodies if body.id and not body.character)}
        for number, joint in enumerate(joints):
            for name in joint.bodies:
                _require(name, ids, "no body", ("joints", number, "bodies"))
            if self.dynamic.isdisjoint(joint.bodies):
                raise Problem("at least one of the two must be dynamic", "joints", number, "bodies")
        for number, rule in enumerate(rules):
            for name in each(rule.remove):
                self.check_removable(name, "rules", number, "remove")
            for name in each(rule.wake):
                self.check_waiting(name, "rules", number, "wake")
        for place, condition in conditions:
            self.check_condition(condition, place)

    def _check_groups(self, bodies: list[Body], pen: _Filter) -> None:
        specs: dict[Location, Body] = {("prefabs", name): prefab for name, prefab in self._prefabs.items()}
        specs |= {("bodies", number): body for number, body in enumerate(bodies)}
        lists: dict[Location, list[str] | None] = {("pen", "collides_with"): pen[1]}
        for place, spec in specs.items():
            lists |= {(*place, "collides_with"): spec.collides_with, (*place, "affects"): spec.affects}
        known = {*self.known, "default", *filter(None, (pen[0], *(spec.group for spec in specs.values())))}
        listed: set[str] = set()
        for place, names in lists.items():
            for name in names or []:
                _require(name, known, "no group or thing", place)
                listed.add(name)
            if len(listed) > limits.GROUP_NAMES:
                message = f"a level's lists hold too many different names; the limit is {limits.GROUP_NAMES}"
                raise Problem(message, *place)

    def check_condition(self, condition: Condition, place: Location) -> None:
        if condition.var:
            bounds = condition.at_least, condition.at_most, condition.equals
            self.check_variable(condition.var, bounds, *place, "var")
        for key, pair in (("touch", condition.touch), ("inside", condition.inside)):
            for name in pair or ():
                self.check_known(name, *place, key)
        for key, moved in (("tilted", condition.tilted), ("out", condition.out)):
            if moved and not self.comes_later(moved):
                _require(moved, self.moving, "nothing that moves", (*place, key))
        if condition.collected is not None and not self.pickups:
            raise Problem("the level has no pickup", *place, "collected")
        if isinstance(condition.collected, str) and condition.collected != "all":
            _require(condition.collected, self.pickups, "no pickup", (*place, "collected"))


def _require(name: str, known: Collection[str], nothing: str, place: Location) -> None:
    if name not in known:
        raise Problem(f"{nothing} is named {name!r}{suggest(name, known)}", *place)


def _check_unique(bodies: list[Body], joints: list[Joint]) -> None:
    seen = set()
    for key, ids in (("bodies", [body.id for body in bodies]), ("joints", [joint.id for joint in joints])):
        for number, name in enumerate(ids):
            if name in seen:
                raise Problem(f"the id {name!r} is used twice", key, number, "id")
            seen.add(name)

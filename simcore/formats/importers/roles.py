"""Decides each imported object's role: as the user says, or else by its names and properties."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from simcore.errors import ScenarioError, suggest
from simcore.formats.importers.vocabulary import flag_meaning, meaning_of, names_only_a_start

_KIND_KEYS = ("role", "type", "class", "kind", "collision")  # Properties whose value says what a thing is.
_BODY_TYPES = {"static": "collision", "kinematic": "collision", "dynamic": "dynamic"}
_LEFT_OUT = {
    "decor": "decoration",
    "foreground": "decoration",
    "art": "decoration",  # Unless a tile says more.
    "enemy": "an enemy, which the game's code moves",
    "route": "a mover's route",
    "door": "a door, which the game's code opens",
    "portal": "a portal, whose other end only the game's code knows",
    "empty": "not solid",
}
_ROLE_OF = {
    "door": "solid",
    "collision": "solid",
    "dynamic": "solid",
    "player": "spawn",
    "entrance": "spawn",
}
_MAX_OTHERS = 6
_DECOR = ("decor", "foreground")
_PLAIN_SOLID = ("solid", "collision")


class Guess(NamedTuple):
    meaning: str
    reason: str


class RoleDecision(NamedTuple):
    role: str
    why: str
    dynamic: bool = False
    given: bool = False
    meaning: str = ""  # The vocabulary's meaning that it was guessed from, if any.


def role_flag(name: str, role: str) -> str:
    """Returns the option that gives this role, quoted for a shell."""
    return f"--role {shlex.quote(f'{name}={role}')}"


def role_choices(names: Iterable[str], role: str) -> str:
    """Returns the end of a warning: the flag for the first name, and some of the other names."""
    first, *others = dict.fromkeys(names)
    listed = ", ".join(map(repr, others[:_MAX_OTHERS])) + (", …" if len(others) > _MAX_OTHERS else "")
    return f"{role_flag(first, role)}{f' (or {listed})' if others else ''}"


@dataclass(frozen=True)
class Metadata:
    """The names of an object or a layer, the most specific first, and its properties."""

    names: tuple[str, ...] = ()
    properties: Mapping[str, object] = field(default_factory=dict)

    def property_names(self) -> Iterator[str]:
        """Yields the ways in which `roles` can name its properties."""
        for key, value in self.properties.items():
            if isinstance(value, str | int | float):
                yield f"{key}={str(value).lower() if isinstance(value, bool) else value}"
                if as_flag(value) is None and isinstance(value, str) and value:
                    yield value
                if value and as_flag(value) is not False:
                    yield key

    def by_properties(self) -> list[Guess]:
        found = []
        for key, value in sorted(self.properties.items()):
            state, meaning = as_flag(value), None
            if state is not None:
                meaning = flag_meaning(key)
                meaning = meaning if state else "empty" if meaning == "collision" else None
            elif isinstance(value, str) and key.lower().replace("_", "") == "bodytype":
                meaning = _BODY_TYPES.get(value.lower())
            elif isinstance(value, str) and key.lower() in _KIND_KEYS:
                meaning = meaning_of(value)
            if meaning:
                found.append(Guess(meaning, f"property {key!r}"))
        return found

    def by_names(self) -> list[Guess]:
        found = [Guess(meaning, f"name {name!r}") for name in self.names if (meaning := meaning_of(name))]
        if meaning_of(joined := " ".join(self.names[:2])) == "entrance":  # The `door` named "main".
            return [Guess("entrance", f"name {joined!r}")]
        return found

    def guess(self) -> Guess | None:
        """Returns the best guess: a spike that `collides` is a hazard; a wall that does not, empty."""
        guesses = self.by_properties() + self.by_names()
        order = {"spawn": 1, "door": 1, "portal": 1, "empty": 2, "collision": 3, "solid": 4}
        return min(guesses, key=lambda guess: order.get(guess.meaning, 0), default=None)

    @property
    def flagged(self) -> bool:
        return any(guess.meaning == "collision" for guess in self.by_properties())


def as_flag(value: object) -> bool | None:
    """Reads a property as a boolean, or else returns None. Old files hold every value as text."""
    return {"true": True, "1": True, "false": False, "0": False}.get(str(value).lower())


@dataclass
class LayerContext:
    """A layer's metadata, and the role that it suggests for what the layer holds."""

    metadata: Metadata
    guess: Guess | None
    has_flagged_items: bool = False  # Some of its things are marked as solid, so the others are not.

    @classmethod
    def of(cls, metadata: Metadata, items: Iterable[Metadata] = ()) -> "LayerContext":
        """Guesses a layer's role. The names are the layer's own, then those of its groups."""
        named = metadata.by_names()
        if named and named[0].meaning != "collision":
            named = [guess for guess in named if guess.meaning in _DECOR] or named
        guess = Metadata((), metadata.properties).guess()
        if named and (
            not guess or (guess.meaning in _PLAIN_SOLID and named[0].meaning not in (*_PLAIN_SOLID, *_DECOR))
        ):
            guess = Guess(named[0].meaning, f"layer {named[0].reason}")
        return cls(metadata, guess, any(item.flagged for item in items))


class Roles:
    """The user's `roles`, and the guesses for all that they do not name."""

    def __init__(self, given: Mapping[str, str], is_grid: bool) -> None:
        self._given, self._is_grid = given, is_grid
        self._folded = {self._fold(name): role for name, role in given.items()}
        self._offered: set[str] = set()

    def _fold(self, name: str) -> str:
        """Folds letter case and composes accents, except for the cells of a text grid."""
        return name if self._is_grid and len(name) == 1 else normalize("NFC", name).casefold()

    def offer(self, names: Iterable[str]) -> None:
        self._offered.update(name for name in names if name)

    def named(self, names: Iterable[str]) -> RoleDecision | None:
        """Returns the role that the user gives to the first of these names that has one."""
        self.offer(names := list(names))
        for name in names:
            if role := self._folded.get(self._fold(name)):
                return RoleDecision(role, f"the role given to {name!r}", given=True)
        return None

    def given(self, own: Metadata, layer: Metadata) -> RoleDecision | None:
        by_name, by_property = self.named(own.names), self.named(own.property_names())
        by_layer = self.named([*layer.names, *layer.property_names()])
        if by_layer and by_layer.role == "empty":
            by_property = None
        return by_name or by_property or by_layer

    def decide(
        self, own: Metadata, layer: LayerContext, *, shaped: bool = False, placed: bool = False
    ) -> RoleDecision:
        """Decides a role. `shaped` marks a tile with collision shapes, and `placed` an object."""
        if decision := self.given(own, layer.metadata):
            loose = any(guess.meaning == "dynamic" for guess in own.by_properties())
            return decision._replace(dynamic=loose and decision.role == "solid")
        guess = _guess(own, layer, shaped, placed)
        if guess is None:
            return RoleDecision("empty", "no name or property says what it is")
        meaning, reason = guess
        if meaning in _LEFT_OUT and (placed or meaning != "door"):  # A door of tiles blocks the way.
            return RoleDecision("empty", f"{_LEFT_OUT[meaning]}, by {reason}", meaning=meaning)
        kinds = [str(value) for key, value in own.properties.items() if key.lower() in _KIND_KEYS]
        names = own.names or kinds or layer.metadata.names[:1]
        if meaning == "spawn" and not all(map(names_only_a_start, names)):
            meaning = "spawner"  # Perhaps of something other than the hero.
        return RoleDecision(
            _ROLE_OF.get(guess.meaning, guess.meaning), reason, meaning == "dynamic", False, meaning
        )

    def check_used(self) -> None:
        folded = set(map(self._fold, self._offered))
        for name in self._given:
            if self._fold(name) not in folded:
                hint = suggest(name, {name for name in self._offered if "=" not in name})
                raise ScenarioError(f"roles: no layer, class, property or value is named {name!r}{hint}")


def _guess(own: Metadata, layer: LayerContext, shaped: bool, placed: bool) -> Guess | None:
    mine, around = own.guess(), layer.guess
    if mine and mine.meaning == "dynamic" and not placed and not own.by_properties():
        mine = mine._replace(meaning="solid")  # A crate painted into a layer stays where it is.
    if mine and around and around.meaning in _PLAIN_SOLID:
        # A "back wall" among the walls is one of them, and a collision layer's "fg" is solid.
        if mine.meaning == "foreground" or (placed and mine.meaning in ("decor", "door")):
            mine = None
    if around and around.meaning == "art":
        return mine or around
    if around and around.meaning in (*_DECOR, "empty"):
        return mine if placed and mine and mine.meaning not in (*_PLAIN_SOLID, "dynamic") else around
    if around and around.meaning not in _PLAIN_SOLID:
        return mine if mine and mine.meaning not in (*_PLAIN_SOLID, "empty") else around
    if mine:
        return mine
    if around and around.meaning == "solid" and layer.has_flagged_items and not shaped:
        return Guess("empty", "the lack of the property that marks its solid neighbours")
    return around or (Guess("solid", "its collision shapes") if shaped else None)

"""What the usual names of layers, classes and properties mean.

A meaning is a role, or one of these: `collision` (surely solid), `dynamic` (solid and loose), `player` and
`entrance` (a stronger and a weaker sign of the start), `door`, `portal`, `enemy`, `route`, `decor` and
`foreground`.
"""

import re
from functools import lru_cache
from itertools import pairwise

# The first meaning with a word in the name wins. Two words in a row count as one: "One Way".
_VOCABULARY = {
    "empty": "nocollision nocollide noncolliding noncollidable nonsolid notsolid",
    "decor": "background bg backdrop back deco decor decoration decorative decal parallax overlay scenery",
    "scenery": "shadow shading sky cloud light lighting detail text label",
    "foreground": "foreground fg front",
    "hazard": "hazard spike lava death deadly lethal die kill killer killing damage damaging danger "
    "dangerous bomb mine pit trap acid saw hurt harmful donttouch gameover ofbound",
    "one_way": "oneway oneside onesided jumpthrough jumpthru passthrough dropthrough semisolid solidtop",
    "ladder": "ladder climb climbable vine",
    "no_draw": "nodraw",
    "enemy": "enemy enemie mob monster npc slime boss",
    "route": "route path movement waypoint patrol",
    "dynamic": "dynamic pushable movable moveable crate",
    "pickup": "pickup pickupable coin gem collectible collectable item star diamond key gold fruit "
    "treasure loot powerup",
    "goal": "goal exit finish end success win winner victory flag celebration levelentity nextlevel "
    "finalpoint",
    "collision": "collision collide collider collidable colliding solid blocking blocked blocker barrier "
    "bound boundary boundarie border impassable",
    "solid": "platform ground wall block terrain obstacle floor ceiling slope ramp brick surface "
    "lift elevator pipe land",
    "player": "player hero birthpoint",
    "spawn": "spawn spawnpoint start starting begin",
    "entrance": "entrance enter entry maindoor",
    "door": "door doorway gate",
    "portal": "portal",
    "zone": "zone sensor trigger area region water checkpoint",
}
_WORDS = {meaning: frozenset(words.split()) for meaning, words in _VOCABULARY.items()}
_BLOCKS = frozenset({"block", "brick"})
_FILLERS = frozenset(
    {"is", "can", "has", "tile", "layer", "main", "point", "position", "pos", "level", "location"}
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words_of(name: str) -> list[str]:
    """Splits a name into singular lower-case words: "mainPlayers" is main and player."""
    found = [word.lower() for word in _WORD.findall(re.sub("['’]", "", name))]
    return [word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word for word in found]


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> str | None:
    words = words_of(name)
    terms = {*words, *(a + b for a, b in pairwise(words)), *(word.removesuffix("point") for word in words)}
    found = [meaning for meaning, known in _WORDS.items() if not known.isdisjoint(terms)]
    if "collision" in found:  # "Foreground Collision"
        found = [meaning for meaning in found if meaning not in ("decor", "scenery", "foreground")]
    # A "Light Wall" is solid, and so is a "Brick Coin": a block that holds one.
    if words and (words[-1] in _WORDS["solid"] or not _BLOCKS.isdisjoint(words)):
        found = [meaning for meaning in found if meaning not in ("pickup", "goal", "enemy", "scenery")]
    return next(("decor" if meaning == "scenery" else meaning for meaning in found), None)


@lru_cache(maxsize=4096)
def flag_meaning(name: str) -> str | None:
    """Returns what a true property means. Its whole name must match: `isSpike` does, `dropsCoins` not."""
    word = "".join(word for word in words_of(name) if word not in _FILLERS)
    meaning = next(
        (meaning for meaning, known in _WORDS.items() if word in known and meaning != "route"), None
    )
    if meaning == "solid":  # `floor` marks where one can walk in a top-down map.
        return None if word == "floor" else "collision"
    return "decor" if meaning == "scenery" else meaning


def names_only_a_start(name: str) -> bool:
    """Tells "Spawn Point 2" from "Potion Spawn"."""
    return all(word in _FILLERS or word in _WORDS["spawn"] for word in words_of(name))


def declares_collision(name: str) -> bool:
    """Tells whether a layer's name says that it holds all that is solid, as "Collisions" does."""
    return meaning_of(name) == "collision" and any(
        word.startswith(("colli", "solid")) for word in words_of(name)
    )

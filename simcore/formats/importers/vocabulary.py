"""What the usual names of layers, classes and properties mean.

A meaning is a role, or `collision` (surely solid), `dynamic` (solid and loose), `decor` or `enemy`.
"""

import re
from functools import lru_cache
from itertools import pairwise

# The first meaning with a word in the name wins. Two words in a row count as one: "One Way".
_VOCABULARY = {
    "empty": "nocollision nocollide noncolliding noncollidable nonsolid notsolid",
    "decor": "background bg backdrop back foreground fg front deco decor decoration decorative decal "
    "parallax shadow shading sky cloud light lighting overlay scenery detail",
    "hazard": "hazard spike lava death deadly lethal kill killer damage damaging danger dangerous bomb "
    "trap acid saw hurt harmful donttouch",
    "one_way": "oneway oneside onesided jumpthrough jumpthru passthrough dropthrough semisolid solidtop",
    "ladder": "ladder climb climbable vine",
    "no_draw": "nodraw",
    "enemy": "enemy enemie mob monster npc slime boss",
    "dynamic": "dynamic pushable movable moveable crate",
    "pickup": "pickup pickupable coin gem collectible collectable item star diamond key gold fruit "
    "treasure loot powerup",
    "goal": "goal exit finish end success win victory flag celebration levelentity",
    "collision": "collision collide collider collidable colliding solid blocking blocked blocker barrier "
    "bound boundary boundarie impassable",
    "solid": "platform ground wall block terrain obstacle floor ceiling slope ramp brick",
    "spawn": "spawn spawnpoint start player hero",
    "zone": "zone sensor trigger area region water checkpoint",
}
_WORDS = {meaning: frozenset(words.split()) for meaning, words in _VOCABULARY.items()}
_FILLERS = frozenset({"is", "can", "has", "tile", "layer", "main", "point"})
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words_of(name: str) -> list[str]:
    """Splits a name into singular lower-case words: "mainPlayers" is main and player."""
    found = [word.lower() for word in _WORD.findall(re.sub("['’]", "", name))]
    return [word[:-1] if len(word) > 3 and word[-1] == "s" and word[-2] != "s" else word for word in found]


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> str | None:
    words = words_of(name)
    terms = {*words, *(a + b for a, b in pairwise(words))}
    found = [meaning for meaning, known in _WORDS.items() if not known.isdisjoint(terms)]
    if "collision" in found and "decor" in found:  # "Foreground Collision"
        found.remove("decor")
    if words and words[-1] in _WORDS["solid"]:  # A "Coin Block" is a block.
        found = [meaning for meaning in found if meaning not in ("pickup", "goal", "enemy")]
    return found[0] if found else None


@lru_cache(maxsize=4096)
def flag_meaning(name: str) -> str | None:
    """Returns what a true property means. Its whole name must match: `isSpike` does, `dropsCoins` not."""
    word = "".join(word for word in words_of(name) if word not in _FILLERS)
    meaning = next((meaning for meaning, known in _WORDS.items() if word in known), None)
    if meaning == "solid":  # `floor` marks where one can walk in a top-down map.
        return None if word == "floor" else "collision"
    return meaning

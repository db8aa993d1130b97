"""Levels of the corpus, as scenarios to solve."""

from support.paths import CORPUS
from support.scenarios import scenario

HERO = {"jump_speed": 780, "max_fall_speed": 900}


def mario(name):
    """Enemies are left out. The hero starts on the left, and the last column is the goal."""
    rows = (CORPUS / "ascii" / "vglc-smb" / f"mario-{name}.txt").read_text("utf-8").split()
    rows = [row[:-1] + ("G" if row[-1] in "-E" else row[-1]) for row in rows]
    legend = {**dict.fromkeys("XS?Q<>[]Bb", "solid"), "-": "empty", "E": "empty"}
    level = {"hero": {**HERO, "position": [80, 47]}, "tiles": {"rows": rows, "legend": legend}}
    return scenario({**level, "bounds": [0, -32, 32 * len(rows[0]), 1000]}, ticks=6000)


def icarus(number, goal_row):
    """Doors are open, and moving platforms stand along their whole track. The sides do not wrap round."""
    rows = (CORPUS / "ascii" / "vglc-kid-icarus" / f"kidicarus_{number}.txt").read_text("utf-8").split()
    rows[goal_row] = rows[goal_row].replace("-", "G")
    floor = max(n for n, row in enumerate(rows) if row[8] == "-")
    rows[floor] = rows[floor][:8] + "@" + rows[floor][9:]
    legend = {"-": "empty", "D": "empty", "T": "one_way", "M": "one_way", "H": "hazard"}
    return scenario(
        {"hero": HERO, "tiles": {"rows": [f"#{row}#" for row in rows], "legend": legend}}, ticks=20_000
    )

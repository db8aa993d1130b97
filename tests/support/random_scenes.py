"""Random levels that hold some of everything, and random play for them."""

from support.scenarios import ball, box, mover

ROWS = [
    "#..................#",
    "#..................#",
    "#..o.H==o......BB..#",
    "#.o..H.........D..o#",
    "#.k@oH/\\..CC...D...#",
    "####################",
]
REMOVABLE = ["door", "brick", "crumb", "stroke", "stroke-1", "stroke-2", "pad", "lift", "pickup"]


def random_level(rng):
    """A hero among tiles and movers; most have rigid bodies and joints too."""
    bodies = [
        mover("lift", 36, 90, 76, 98, by=(20, 50), speed=45, repeat="ping_pong", waiting=True),
        mover("leaver", 100, 170, 130, 178, by=(0, 900), speed=150, spin=90),
        box("pad", 90, 32, 150, 60, role="zone"),
    ]
    rules = [
        {"when": {"touch": ["hero", "pad"], "ticks": 25}, "wake": "lift"},
        {"when": {"all": [{"once": {"event": "jump"}}, {"collected": "key"}]}, "remove": "door"},
        {"when": {"all": [{"out": "leaver"}, {"collected": 2}], "ticks": 40}, "remove": "pad"},
    ]
    joints = []
    if rng.random() < 0.8:
        octagon = [[12, 5], [5, 12], [-5, 12], [-12, 5], [-12, -5], [-5, -12], [5, -12], [12, -5]]
        bodies += [
            box("post", 400, 150, 410, 160),
            box("arm", 410, 150, 460, 156, dynamic=True),
            box("hand", 460, 146, 474, 160, dynamic=True),
            ball("bob", 330, 140, 8, waiting=rng.random() < 0.5),
            ball("weight", 300, 130, 7, bounce=0.5),
            {"id": "rock", "shape": {"polygon": octagon}, "position": [420, 60], "dynamic": True},
        ]
        for n in range(rng.randint(1, 14)):
            x, y = 262 + n % 3 * 17 + rng.uniform(-2, 2), 34 + n // 3 * 16
            bodies.append(box(f"crate{n}", x, y, x + 12, y + 12, dynamic=True, tags=["crate"]))
        motor = {"speed": rng.uniform(-200, 200), "max_torque": 1e8}
        joints = [
            {"id": "hinge", "type": "pivot", "bodies": ["post", "arm"], "anchors": [410, 153]}
            | {"motor": motor, "limits": [-80, 80]},
            {"id": "wrist", "type": "weld", "bodies": ["arm", "hand"]},
            {"id": "rod", "type": "rod", "bodies": ["world", "bob"], "anchors": [[360, 180], [330, 140]]},
            {"id": "rope", "type": "rope", "bodies": ["bob", "weight"]},
        ]
        bodies += [
            box(
                "fan", 250, 30, 330, 120, role="zone", force=[30, 200], attract=90, affects=["crate", "hero"]
            ),
            box("plunger", 520, 100, 550, 110, dynamic=True),
        ]
        joints += [
            {
                "id": "rail",
                "type": "slider",
                "bodies": ["world", "plunger"],
                "axis": [1, 3],
                "limits": [-9, 20],
            }
            | {"motor": {"speed": 15, "max_force": 2e5}},
            {"id": "coil", "type": "spring", "bodies": ["plunger", "rock"], "frequency": 1, "length": 90},
        ]
        rules.append({"when": {"touch": ["crate", "stroke"], "ticks": 3}, "remove": "wrist"})
        rules.append({"when": {"tilted": "arm", "beyond": 60}, "remove": "crumb"})
    legend = {"k": {"role": "pickup", "tags": ["key"]}}
    legend |= {"D": {"tags": ["door"]}, "B": {"tags": ["brick"]}, "C": {"tags": ["crumb"]}}
    return {
        "hero": {"coyote_ticks": 4, "jump_buffer_ticks": 5, "jump_cut": 0.5, "max_speed": 220},
        "pen": {"width": 6, "spacing": 8, "dynamic": rng.random() < 0.6},
        "tiles": {"legend": legend, "rows": ROWS},
        "bodies": bodies,
        "joints": joints,
        "bounds": [0, -50, 640, 400],
        "rules": rules,
        "win": {"any": []},
        "lose": {"any": []},
    }


def random_inputs(rng, level):
    """Up to three inputs of any kind, and a count of ticks to run after them."""

    def point():
        return [rng.uniform(40, 600), rng.uniform(100, 260)]

    def one():
        kind, (x, y) = rng.random(), point()
        if kind < 0.4:
            key = rng.choice(["left", "right", "right", "jump", "jump", "up", "down"])
            return {"hold": key, "ticks": rng.randint(1, 40)}
        if kind < 0.72:
            return {
                "pen": rng.choice(["down", "down", "move", "move", "move", "up", "abort"]),
                "at": [x, y],
            }
        if kind < 0.8:
            return {"stroke": [[x + 12 * n, y + rng.uniform(-9, 9)] for n in range(rng.randint(2, 6))]}
        if kind < 0.83:
            return {"curve": [[x, y], point(), point()]}
        if kind < 0.9:
            return {"set": rng.choice(["hero", "stroke-1", *dynamic]), "velocity": [x - 320, y]}
        if kind < 0.93:
            return {"wake": rng.choice([body["id"] for body in level["bodies"] if body.get("waiting")])}
        return {"remove": rng.choice(["hero", *REMOVABLE, *dynamic, *(j["id"] for j in level["joints"])])}

    dynamic = [body["id"] for body in level["bodies"] if body.get("dynamic")]
    return rng.randint(1, 12), [one() for _ in range(rng.randint(0, 3))]

"""Seeded changes to the examples' tuning, of the kind that breaks a recorded script."""

from random import Random

import simcore
from simcore.model.character import Hero
from support.paths import EXAMPLES


def knobs(level):
    """Each number that a designer might tune, as its table and its key."""
    hero = ("max_speed", "acceleration", "gravity", "jump_speed") if "hero" in level else ()
    found = [(level["hero"], key) for key in hero]
    for body in level["bodies"]:
        if "speed" in body.get("path", {}):
            found.append((body["path"], "speed"))
        if body["dynamic"]:
            found += [(body, "density"), (body, "friction"), (level["gravity"], 1)]
    found += [(joint["motor"], "speed") for joint in level["joints"] if "motor" in joint]
    return found + [(level["pen"], "width")] * ("hero" not in level)


def breaking_changes(seed):
    """Endlessly: an example with one number changed by 3 to 10%, such that it breaks its `expect`."""
    share, examples = Random(seed).random, [(path, simcore.load_scenario(path)) for path in EXAMPLES]
    while True:
        path, example = examples[int(share() * len(examples))]
        data = example.to_data()
        if example.level.hero_start() and not example.level.hero:
            data["level"]["hero"] = Hero().to_data()
        choices = knobs(data["level"])
        table, key = choices[int(share() * len(choices))]
        change = (0.03 + 0.07 * share()) * (1 if share() < 0.5 else -1)
        table[key] *= 1 + change
        tuned = simcore.Scenario.model_validate(data)
        if simcore.check(simcore.run(tuned)):
            yield f"{path.name}, {'gravity' if key == 1 else key} {change:+.1%}", tuned

"""The example platformer with bugs planted in its rules."""

import shutil

from support.paths import ROOT

BUGS = {
    "crash": ('world.vars["score"] += 50', 'world.vars["score"] += slime.vars["bounty"]'),
    "broken_always": (
        'hero.vars["health"] -= 1\n        hero.vars["safe',
        'hero.vars["health"] -= 2\n        hero.vars["safe',
    ),
    "unrepeatable": (
        'world.vars["score"] += world.tuning["stomp_score"]',
        'STOMPED.append(slime.id)\n        world.vars["score"] += 100 * len(STOMPED)',
    ),
}


def meadow_with(kinds, folder):
    """Copies the example, and returns a scenario of it with no script, so that no play points at a bug."""
    shutil.copytree(ROOT / "replays" / "meadow", folder, dirs_exist_ok=True)
    rules = (folder / "rules.py").read_text() + "\nSTOMPED = []\n"
    for old, new in map(BUGS.get, kinds):
        assert rules.count(old) == 1
        rules = rules.replace(old, new)
    (folder / "rules.py").write_text(rules)
    expect = 'expect.always = [{ var = "hero.health", at_least = 0 }]'
    (folder / "bare.sim.toml").write_text(f'game = "rules.py"\nlevel = "level.toml"\n{expect}\n')
    return folder / "bare.sim.toml"

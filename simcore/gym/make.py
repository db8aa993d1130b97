"""`make_env`, which needs the `gym` extra only when it is called."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from simcore.errors import SimcoreError
from simcore.files import FilePath
from simcore.model.scenario import Scenario

if TYPE_CHECKING:
    from simcore.gym.env import Environment


def make_env(
    scenario: Scenario | FilePath,
    *,
    actions: Literal["keys", "stroke", "place"] | None = None,
    observations: Literal["state", "pixels"] = "state",
    reward: str = "outcome",
    ticks_per_step: int = 4,
    points: int = 4,
    size: tuple[int, int] = (128, 96),
    render_mode: Literal["rgb_array"] | None = None,
) -> "Environment":
    """Returns a Gymnasium environment for a scenario, or for a scenario or level file.

    The scenario's script is not played. `reward` is "outcome", or the name of a variable.
    """
    if not find_spec("gymnasium"):
        raise SimcoreError('make_env needs Gymnasium; install simcore with its extra: pip install ".[gym]"')
    from simcore.gym.env import Environment

    return Environment(scenario, actions, observations, reward, ticks_per_step, points, size, render_mode)

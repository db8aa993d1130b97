"""The settings of the hero, which every character shares."""

from typing import Annotated

from pydantic import Field

from simcore.model.base import Amount, Count, Mass, Pair, Point, Size, Table, Tick
from simcore.model.variables import Variables


class Hero(Table):
    """A platformer character: an upright box under its own controller."""

    position: Point | None = Field(None, description="Its centre; on the first spawn cell if absent.")
    size: Pair[Size] = (24.0, 30.0)
    max_speed: Amount = 400.0
    acceleration: Amount = 1500.0
    gravity: Amount = 2000.0
    jump_speed: Amount = 600.0
    max_fall_speed: Amount = 600.0
    climb_speed: Amount | None = Field(None, description="On a ladder; half of `max_speed` if absent.")
    coyote_ticks: Tick = Field(0, description="For how long after leaving a floor it can still jump.")
    jump_buffer_ticks: Tick = Field(0, description="For how long a press in the air waits for a floor.")
    jump_cut: Annotated[Amount, Field(le=1)] = Field(1.0, description="The rising speed kept on release.")
    max_slope: Annotated[Amount, Field(lt=90)] = Field(50.0, description="The steepest floor, in degrees.")
    mass: Mass | None = Field(None, description="Its area if absent.")
    air_jumps: Count | None = Field(None, description="How many more jumps it has in the air.")
    air_acceleration: Amount | None = Field(None, description="`acceleration` if absent.")
    wall_slide_speed: Amount | None = Field(None, description="The fastest fall while pushing at a wall.")
    wall_jump: Pair[Amount] | None = Field(None, description="The speeds away and up of a jump off a wall.")
    vars: Variables | None = Field(None, description="The hero's variables, with their first values.")

from array import array

from simcore.engine.physics.loop import run as run

FUNCTIONS: str

def bind(addresses: array[int]) -> None: ...

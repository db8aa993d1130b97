"""Copies Chipmunk's memory, and writes it back to the same addresses, so that no pointer needs mending.

Bodies alone are not enough for an exact rewind: cached contacts and the shape of the broad-phase trees
decide the order in which contacts are solved. The sizes and offsets are those of pymunk 7.4.0 on a 64-bit
machine, and `check_space_layout` tests them once.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simcore.engine.physics.chipmunk import address, ffi, lib, unknown_layout
from simcore.engine.snapshot import Part

BODY_BYTES, CIRCLE_BYTES, SEGMENT_BYTES, POLYGON_BYTES = 272, 232, 328, 600
_SPACE_BYTES, _TREE_BYTES = 568, 120
_BUFFER_BYTES = 32760  # All that is used of any of Chipmunk's 32 kB buffers.
_INLINE_CORNERS, _CORNER_BYTES = 6, 64  # A polygon with more corners keeps them in a block of their own.

# The offsets of pointers: in a cpSpace, a cpBBTree, a cpHashSet and a cpPolyShape.
_MOVING_BODIES, _STATIC_BODIES, _STATIC_TREE, _MOVING_TREE, _CONSTRAINTS = 96, 104, 136, 144, 152
_ARBITERS, _CACHED_ARBITERS, _POOLED_ARBITERS, _SPACE_BUFFERS = 160, 176, 184, 192
_LEAF_SET, _LEAF_ARRAY, _TREE_BUFFERS = 40, 48, 80
_TABLE, _SET_BUFFERS = 24, 48
_CORNERS = 208


class Block:
    """A struct that never moves. If the pointer owns the memory, the block keeps it alive."""

    def __init__(self, pointer: Any, size: int) -> None:
        self._view = ffi.buffer(pointer, size)

    def save(self) -> Any:
        return self._view[:]

    def restore(self, saved: bytes) -> None:
        self._view[:] = saved


def shape_blocks(shape: Any, corners: int) -> list[Block]:
    """Returns the memory of a circle, a segment or a polygon, by the number of its points."""
    blocks = [Block(shape, {1: CIRCLE_BYTES, 2: SEGMENT_BYTES}.get(corners, POLYGON_BYTES))]
    if corners > _INLINE_CORNERS:
        blocks.append(Block(_pointer_at(shape, _CORNERS), corners * _CORNER_BYTES))
    return blocks


class ConstraintStruct(NamedTuple):
    size: int  # In bytes.
    impulse_at: int  # The slot, of eight bytes, in which its impulses start.
    impulses: int = 1


CONSTRAINT_STRUCTS = {
    "PivotJoint": ConstraintStruct(232, 25, 2),
    "PinJoint": ConstraintStruct(216, 25),
    "SlideJoint": ConstraintStruct(224, 26),
    "GearJoint": ConstraintStruct(152, 18),
    "RotaryLimitJoint": ConstraintStruct(144, 17),
    "SimpleMotor": ConstraintStruct(128, 15),
}


def constraint_struct(constraint: Any) -> ConstraintStruct:
    kind = next(kind for kind in CONSTRAINT_STRUCTS if getattr(lib, f"cpConstraintIs{kind}")(constraint))
    return CONSTRAINT_STRUCTS[kind]


class _Array:
    """A cpArray. Its items move when it grows, but it never shrinks, so any earlier contents fit."""

    def __init__(self, pointer: Any) -> None:
        self._array = ffi.cast("cpArray *", pointer)

    def save(self) -> Any:
        return ffi.buffer(self._array.arr, 8 * self._array.num)[:]

    def restore(self, saved: bytes) -> None:
        ffi.memmove(self._array.arr, saved, len(saved))
        self._array.num = len(saved) // 8


class _HashSet:
    """A cpHashSet, less its bins. Its table moves when it grows, and the live address is kept."""

    def __init__(self, pointer: Any) -> None:
        self._counts, self._pointers = ffi.cast("unsigned int *", pointer), ffi.cast("void **", pointer)
        self._view = ffi.buffer(self._pointers, _SET_BUFFERS)

    def save(self) -> Any:
        return self._view[:], ffi.buffer(self._pointers[_TABLE // 8], 8 * self._counts[1])[:]

    def restore(self, saved: tuple[bytes, bytes]) -> None:
        fields, table = saved
        if len(table) > 8 * self._counts[1]:  # An array lends a table from Chipmunk's own allocator.
            spare = lib.cpArrayNew(len(table) // 8)
            spare.arr, self._pointers[_TABLE // 8] = self._pointers[_TABLE // 8], spare.arr
            lib.cpArrayFree(spare)
        ffi.memmove(self._pointers[_TABLE // 8], table, len(table))
        self._view[:_TABLE], self._view[_TABLE + 8 :] = fields[:_TABLE], fields[_TABLE + 8 :]


_Changes = tuple[NDArray[np.intp], NDArray[np.uint64]]  # Which words of a buffer, and their values.


class _Buffer:
    """One buffer of a pool, now owned by Python. It is mostly unused, so only changed words are saved."""

    def __init__(self, pointer: Any) -> None:
        self.pointer = ffi.gc(ffi.cast("cpBody *", pointer), lib.cpBodyFree)  # Which is a plain `free`.
        self._words = np.frombuffer(ffi.buffer(self.pointer, _BUFFER_BYTES), np.uint64)
        self._base = self._words.copy()

    def save(self) -> _Changes:
        (changed,) = (self._words != self._base).nonzero()
        return changed, self._words[changed]

    def restore(self, saved: _Changes) -> None:
        self._words[:] = self._base
        self._words[saved[0]] = saved[1]


class _Pool:
    """The buffers from which Chipmunk takes its nodes, pairs, bins, arbiters and contacts.

    Those that a snapshot has seen belong to Python, and live as long as the space or any such snapshot.
    """

    def __init__(self, pointer: Any) -> None:
        self._list = ffi.cast("cpArray *", pointer)
        self._owned: tuple[_Buffer, ...] = ()  # The first of the list.

    def save(self) -> Any:
        for number in range(len(self._owned), self._list.num):
            self._owned += (_Buffer(self._list.arr[number]),)
        return self._owned, [buffer.save() for buffer in self._owned]

    def restore(self, saved: tuple[tuple[_Buffer, ...], list[_Changes]]) -> None:
        buffers, changes = saved
        if buffers is not self._owned or self._list.num != len(buffers):
            self.clear()
            self._owned = buffers
            for number, buffer in enumerate(buffers):
                self._list.arr[number] = buffer.pointer
            self._list.num = len(buffers)
        for buffer, change in zip(buffers, changes, strict=True):
            buffer.restore(change)

    def clear(self) -> None:
        """Empties the list, and frees the buffers that are still Chipmunk's."""
        count, self._list.num = self._list.num, 0
        for number in range(len(self._owned), count):
            lib.cpBodyFree(self._list.arr[number])


class SpaceMemory:
    """The memory of a cpSpace itself, without its bodies, shapes and constraints."""

    def __init__(self, space: Any) -> None:
        self._space = space
        self._pools: list[_Pool] = []
        static, moving = _pointer_at(space, _STATIC_TREE), _pointer_at(space, _MOVING_TREE)
        arrays = _MOVING_BODIES, _STATIC_BODIES, _CONSTRAINTS, _ARBITERS, _POOLED_ARBITERS
        self.static = self._leaves(static)  # These change only when a static shape comes or goes.
        self.stepped: list[Part] = [
            Block(space, _SPACE_BYTES),
            *(_Array(_pointer_at(space, offset)) for offset in arrays),
            self._pool(space, _SPACE_BUFFERS),
            *self._set(_pointer_at(space, _CACHED_ARBITERS)),
            *(Block(tree, _TREE_BYTES) for tree in (static, moving)),
            *(self._pool(tree, _TREE_BUFFERS) for tree in (static, moving)),
            *self._leaves(moving),
        ]

    def release_buffers(self) -> None:
        """Keeps `cpSpaceFree` from freeing the buffers that belong to Python."""
        for pool in self._pools:
            pool.clear()

    def _leaves(self, tree: Any) -> list[Part]:
        return [*self._set(_pointer_at(tree, _LEAF_SET)), _Array(_pointer_at(tree, _LEAF_ARRAY))]

    def _set(self, pointer: Any) -> list[Part]:
        return [_HashSet(pointer), self._pool(pointer, _SET_BUFFERS)]

    def _pool(self, owner: Any, offset: int) -> _Pool:
        self._pools.append(_Pool(_pointer_at(owner, offset)))
        return self._pools[-1]


def free_space(space: Any) -> None:
    """Frees a space without its visit to each body, since the bodies may have been freed first."""
    for offset in (_MOVING_BODIES, _STATIC_BODIES):
        ffi.cast("cpArray *", _pointer_at(space, offset)).num = 0
    lib.cpSpaceFree(space)


def _pointer_at(struct: Any, offset: int) -> Any:
    return ffi.cast("char **", struct)[offset // 8]


@cache
def check_space_layout() -> None:
    """Refuses a pymunk whose cpSpace is not laid out as this module reads it."""
    space, body = lib.cpSpaceNew(), lib.cpBodyNew(1.0, 1.0)
    shape = lib.cpCircleShapeNew(lib.cpSpaceAddBody(space, body), 1.0, (0.0, 0.0))
    lib.cpSpaceAddShape(space, shape)

    def only_item(owner: Any, offset: int) -> Any:
        items = ffi.cast("cpArray *", _pointer_at(owner, offset))
        return items.num == 1 and items.arr[0]

    # The space's own body is its last field. Only if that is in place is it safe to follow pointers.
    fits = (
        address(lib.cpSpaceGetStaticBody(space)) - address(space) == _SPACE_BYTES - BODY_BYTES
        and only_item(space, _MOVING_BODIES) == body
        and _pointer_at(only_item(_pointer_at(space, _MOVING_TREE), _LEAF_ARRAY), 0) == shape
    )
    lib.cpSpaceFree(space)
    lib.cpShapeFree(shape)
    lib.cpBodyFree(body)
    if not fits:
        raise unknown_layout("spaces")

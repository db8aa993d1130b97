"""Sets and folders have one order, and what the probe adds to the game's code stays out of its way."""

from programs.games import last, loop, run, write


def test_sets_and_folders_have_the_same_order_everywhere(tmp_path):
    for name in "dbeac":
        write(tmp_path, "", f"levels/{name}.txt")
    setup = """
        import os, pathlib
        class Cell:
            __slots__ = ("x",)
            def __init__(self, x): self.x = x
        cells = [Cell(x) for x in range(5)]
        slotted = "".join(str(cell.x) for cell in set(reversed(cells)))
        kept = set(cells)
        kinds = {type(name, (), {}) for name in "dbeacgf"}
        named = "".join(kind.__name__ for kind in [*tuple(kinds), kinds.pop()])
        for x in range(10_000): hash(Cell(x))
        still_found = all(cell in kept for cell in cells)
        none, moves = hash(None), " ".join(str(move[0]) for move in {(x, None) for x in range(8)})
        import gc, types
        functions = [one for one in gc.get_objects() if isinstance(one, types.FunctionType)]
        constants = [one for function in functions for one in function.__code__.co_consts]
        old_sets_work = all(key in one for one in constants if isinstance(one, frozenset) for key in one)
        del functions, constants
        folder = pathlib.Path("levels")
        listings = [folder.iterdir(), folder.glob("*"), os.scandir(folder), next(os.walk(folder))[2]]
        files = " ".join("".join(pathlib.Path(one).stem for one in found) for found in listings)
    """
    found = last(run(tmp_path, loop(setup), 1)).vars
    assert (found["slotted"], found["still_found"], found["files"]) == (
        "43210",
        True,
        " ".join(["abcde"] * 4),
    )
    assert (found["none"], found["moves"]) == (0xFCA86420, "7 2 3 5 6 1 4 0")  # As Python 3.12 gives them.
    assert found["named"] == "abcdefga"
    assert found["old_sets_work"]  # Those of modules that were imported before the probe started.


def test_only_a_compilers_decorator_keeps_a_function_as_it_is(tmp_path):
    setup = """
        jitter = njit = lambda function: function
        @jitter
        def shake(): pass
        @njit
        def solve(): pass
        marked = str([bool(function.__code__.co_names) for function in (shake, solve)])
    """
    assert last(run(tmp_path, loop(setup), 1)).vars["marked"] == "[True, False]"

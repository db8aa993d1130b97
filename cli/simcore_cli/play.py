"""The `play` command."""

from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from simcore.errors import SimcoreError
from simcore_cli.browser import Open, open_browser
from simcore_cli.options import Host, Legend, LevelName, Port, Python, RoleList, Token, parse_import_options
from simcore_cli.output import FAILED, echo, echo_now

if TYPE_CHECKING:
    from simcore.formats.importers.convert import ImportOptions


def play(
    level: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="Your game's main Python or HTML file, a level or a scenario."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Save tests here; by default, next to FILE."),
    ] = None,
    python: Python = None,
    saves: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Start the game from these saved files.")
    ] = None,
    keep_saves: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keep the files that the game writes, for --saves.")
    ] = None,
    port: Port = 0,
    host: Host = "127.0.0.1",
    token: Token = None,
    opens: Open = True,
    name: LevelName = None,
    role: RoleList = None,
    legend: Legend = None,
) -> None:
    """Play a game or a level, and save your play as a test.

    A Python game or a web page opens in its own window; close the window to save the test. A level or a
    scenario opens in the browser; click "Save as test" there.

    Example: simcore play main.py -o tests
    """
    from simcore.starter.programs import address_of, is_program_file

    if output and output.exists() and not output.is_dir():
        raise SimcoreError(f"{output}: is not a folder")
    if is_program_file(level):
        if name or role or legend or host != "127.0.0.1":
            raise SimcoreError(
                f"--name, --role, --legend and --host are for a level, and {level} is a program"
            )
        _play_program(
            level, output or (Path() if address_of(level) else level.parent), python, saves, keep_saves
        )
    elif python or saves or keep_saves:
        option = "--python" if python else "--saves" if saves else "--keep-saves"
        raise SimcoreError(f"{option} is for a program, and {level} is not one")
    else:
        _play_level(level, output, host, port, token, opens, parse_import_options(name, role, legend))


def _play_program(
    file: Path, folder: Path, python: str | None, saves: Path | None, keep: Path | None
) -> None:
    from simcore.golden.cases import golden_of
    from simcore.runner.expectations import ending
    from simcore.starter.programs import program_scenario, record_play

    scenario = program_scenario(file, python, saves)
    echo_now(f"playing {file}; close its window to save the test")
    saved = record_play(scenario, file, folder, keep, echo_now)
    echo("\n".join([f"saved {saved.test} and {golden_of(saved.test)}: {ending(saved.golden)}", *saved.notes]))
    if not saved.repeats:
        raise typer.Exit(FAILED)


def _play_level(
    level: Path,
    output: Path | None,
    host: str,
    port: int,
    token: str | None,
    opens: bool,
    options: "ImportOptions",
) -> None:
    from simcore.play.app import create_play_app
    from simcore.service.server import Server
    from simcore_cli.level_files import check_import

    options = check_import(level, options, needs_hero=True)
    app = create_play_app(
        level, output or level.parent, lambda *files: echo_now("saved {} and {}".format(*files)), options
    )
    server = Server(host, port, token, token_in_link=True)
    echo_now(f"playing {level} at {server.url} (Ctrl-C stops)")
    if server.is_public:
        import segno

        code = StringIO()
        segno.make_qr(server.url).terminal(code, compact=True)
        echo_now(f"{code.getvalue()}scan this with a phone on the same network")
    if opens and not token:  # The machine's other users could read it in the browser's command line.
        open_browser(server.url, wait=False)
    server.run(app)

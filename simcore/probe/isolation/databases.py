"""Opens SQLite's databases in the layer, and opens them again after a fork."""

from __future__ import annotations

import os
import sys
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from ..imports import ImportHook
from .overlay import Overlay

_COMPANIONS = ("-journal", "-wal", "-shm")
_URI_POSITION = 6  # Among the arguments that follow the database.
_ATTRIBUTES = ("row_factory", "text_factory", "isolation_level")
_PRAGMAS = ("foreign_keys", "recursive_triggers", "journal_mode", "synchronous", "query_only", "busy_timeout")
_SETTERS = ("create_function", "create_aggregate", "create_collation", "create_window_function")
_SETTERS += ("set_authorizer", "set_progress_handler", "set_trace_callback")  # type: ignore[assignment]

# The open connections to files. Each has the calls that made it what it is.
_connections: weakref.WeakKeyDictionary[Any, list[Callable[[Any], object]]] = weakref.WeakKeyDictionary()


def install(overlay: Overlay, hook: ImportHook) -> None:
    hook.after("sqlite3", partial(_patch, overlay))


def why_busy() -> str | None:
    """Returns why a connection could not be closed and opened again unnoticed."""
    for connection in list(_connections):
        native = sys.modules["_sqlite3"]
        if connection.in_transaction:
            return "a SQLite transaction is open"
        try:
            for _ in range(2):  # SQLite refuses to replace a function while a statement has rows left.
                native.Connection.create_function(connection, "simcore_idle", 0, int)
        except native.Error:
            return "a SQLite query is unfinished, or belongs to another thread"
        others = "SELECT count(*) FROM pragma_database_list WHERE name NOT IN ('main', 'temp')"
        if _ask(connection, others) or _ask(connection, "SELECT count(*) FROM sqlite_temp_master"):
            return "a SQLite connection has temporary tables or attached databases"
    return None


def suspend() -> Callable[[], None]:
    """Closes every connection, since SQLite's must not cross a fork. Returns a function that reopens them."""
    saved = []
    for connection, calls in list(_connections.items()):
        attributes = {name: getattr(connection, name) for name in _ATTRIBUTES}
        connection.text_factory = str
        saved.append(
            (connection, calls, attributes, {name: _ask(connection, f"PRAGMA {name}") for name in _PRAGMAS})
        )
        sys.modules["_sqlite3"].Connection.close(connection)

    def resume() -> None:
        for connection, calls, attributes, pragmas in saved:
            for call in calls:
                call(connection)
            for name, value in pragmas.items():
                _ask(connection, f"PRAGMA {name} = {value}")
            for name, value in attributes.items():
                setattr(connection, name, value)

    return resume


def _ask(connection: Any, query: str) -> Any:
    rows = sys.modules["_sqlite3"].Cursor(connection).execute(query).fetchall()
    return rows[0][0] if rows else None


def _file_of(database: str, uri: bool) -> tuple[str | None, str]:
    """Returns a database's path, or None if it is in memory, and the options of its URI."""
    query = ""
    if uri and database.startswith("file:"):
        from urllib.parse import unquote, urlsplit

        parts = urlsplit(database)
        database, query = unquote(parts.path), parts.query
        database = database.lstrip("/") if os.sep != "/" and ":" in database else database
    return None if database in ("", ":memory:") or "mode=memory" in query else database, query


def _patch(overlay: Overlay, sqlite3: Any) -> None:
    from urllib.parse import quote

    original, connect = sqlite3.Connection, sqlite3.connect

    def in_layer(file: str, query: str) -> str:
        try:
            path = overlay.find(file).path
            for companion in (path + suffix for suffix in _COMPANIONS):
                if overlay.find(companion).mode:
                    overlay.to_write(companion)
                    overlay.hide(companion)  # SQLite deletes it behind the overlay's back.
            actual = overlay.to_write(path)
        except OSError:
            raise sqlite3.OperationalError("unable to open database file") from None
        return f"file:{quote(os.fsencode(actual))}?{query}" if query else actual

    class Connection(original):  # type: ignore[misc, valid-type]
        def __init__(self, database: Any, *args: Any, **options: Any) -> None:
            uri = args[_URI_POSITION] if len(args) > _URI_POSITION else options.get("uri", False)
            file, query = _file_of(os.fsdecode(database), uri)
            if file is None:
                super().__init__(database, *args, **options)
                return
            file = os.path.join(overlay.getcwd(), file)
            calls = [lambda this: original.__init__(this, in_layer(file, query), *args, **options)]
            calls[0](self)
            _connections[self] = calls

        def close(self) -> None:
            super().close()
            _connections.pop(self, None)

    def remembering(method: Any) -> Any:
        def call(self: Any, *args: Any, **options: Any) -> None:
            method(self, *args, **options)
            _connections.get(self, []).append(lambda this: method(this, *args, **options))

        return call

    for name in _SETTERS:
        if hasattr(original, name):
            setattr(Connection, name, remembering(getattr(original, name)))
    Connection.__module__, Connection.__qualname__ = "sqlite3", "Connection"
    for module in (sqlite3, sqlite3.dbapi2):
        module.Connection = Connection
        module.connect = lambda *args, **options: connect(
            *args, **options if len(args) > 5 else {"factory": Connection} | options
        )

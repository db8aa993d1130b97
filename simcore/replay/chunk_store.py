"""Storage for the encoded chunks of a run that may be rewound."""

from simcore.replay.spool import Spool

_PAGE_BYTES = 1024


class ChunkStore:
    """Holds chunks in the pages of one spool, and reuses the pages of those that nothing refers to."""

    def __init__(self) -> None:
        self.spool = Spool()
        self.free_pages: list[int] = []  # As offsets in the spool.

    def add(self, data: bytes) -> "StoredChunk":
        chunk = StoredChunk(self, len(data))
        start = 0
        while self.free_pages and start < len(data):
            chunk.pages.append(self.free_pages.pop())
            self.spool.overwrite(chunk.pages[-1], data[start : start + _PAGE_BYTES])
            start += _PAGE_BYTES
        if rest := data[start:]:
            end = self.spool.size
            self.spool.append(rest + bytes(-len(rest) % _PAGE_BYTES))
            chunk.pages += range(end, self.spool.size, _PAGE_BYTES)
        return chunk


class StoredChunk:
    """One chunk in a store. Its pages are freed when the last reference to it goes."""

    __slots__ = ("_store", "pages", "size")

    def __init__(self, store: ChunkStore, size: int) -> None:
        self._store, self.size = store, size
        self.pages: list[int] = []

    def read(self) -> bytes:
        return b"".join(self._store.spool.read(page, page + _PAGE_BYTES) for page in self.pages)[: self.size]

    def __del__(self) -> None:
        self._store.free_pages += self.pages

"""Read the sources again when they change, and give the new model to the workers."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ..errors import OptionError
from ..read.catalogs import CATALOG
from ..read.documents import Document
from .limits import ENDPOINT_INTERVAL
from .snapshot import Outcome, Snapshot
from .workers import Workers

# Files must rest for this many seconds before we read them, since saving can take several steps.
_REST = 0.5
# File systems take their times from a clock that lags by up to this many seconds.
_CLOCK_LAG = 0.05
# After a failure we wait at least this many seconds to try again, and longer if that troubles another machine.
_RETRY, _RETRY_OVER_NETWORK = 2, 30


class Watcher:
    def __init__(
        self,
        workers: Workers,
        read: Callable[[], Snapshot],
        first: Outcome,
        interval: float | None,
        say: Callable[[str], None],
    ) -> None:
        for pipe in filter(Path.is_fifo, first.files):
            raise OptionError(f"--watch cannot read {pipe} again, because it is a pipe. Save it as a file.")
        self._workers, self._read, self._say = workers, read, say
        self._interval = interval or (ENDPOINT_INTERVAL if first.has_endpoint else math.inf)
        self._least_pause = _RETRY_OVER_NETWORK if first.uses_network else _RETRY
        self._due = time.monotonic() + self._interval
        self._reading: Snapshot | None = None
        self._said: Sequence[str] = first.lines
        self._files: dict[Path, Document] = {}
        # Whether a file has changed since the last reading began.
        self._has_changed = False
        # Whether the last reading failed, so that an older model is serving.
        self.is_behind = False
        self._follow(first.files, workers.snapshot.started)

    def tick(self) -> None:
        """The server calls this several times a second. It waits for nothing."""
        is_read = self._reading is not None and self._reading.has_news()
        for path, file in self._files.items():
            if file.has_changed():
                self._files[path] = Document(file.name, path)
                self._note_change()
        if self._reading and is_read:
            snapshot, self._reading = self._reading, None
            self._take(snapshot)
        elif not self._reading and time.monotonic() >= self._due:
            self._has_changed = False
            try:
                self._reading = self._read()
            except OSError as error:
                self._fail(f"Cannot start a process to read the sources: {error.strerror}.", 0)

    def close(self) -> None:
        if self._reading:
            self._reading.end()

    def _note_change(self) -> None:
        self._has_changed, self._due, self._said = True, time.monotonic() + _REST, ()

    def _follow(self, files: Iterable[Path], started: float) -> None:
        """Watch the files that a reading has used, and any catalog that may appear beside them."""
        known = self._files
        paths = {path for file in files for path in (file, file.with_name(CATALOG))}
        self._files = {path: known.get(path) or Document(str(path), path) for path in paths}
        # We learn of a new file only after it was read, and it may have changed in between.
        for path in paths - known.keys():
            with suppress(OSError):
                if path.stat().st_ctime > started - _CLOCK_LAG:
                    self._note_change()

    def _take(self, snapshot: Snapshot) -> None:
        outcome = snapshot.outcome()
        if not outcome.problem:
            self._follow(outcome.files, snapshot.started)
        if self._has_changed:
            # A file may have been read while it was half written.
            snapshot.end()
        elif outcome.problem:
            snapshot.end()
            self._fail(outcome.problem, time.time() - snapshot.started)
        else:
            self._workers.switch_to(snapshot)
            self.is_behind, self._due = False, time.monotonic() + self._interval
            self._tell(outcome.lines, f"Reloaded at {time.strftime('%X')}.")

    def _fail(self, problem: str, seconds: float) -> None:
        # The fix may come in a file that we do not know yet, such as a new import. So we keep trying.
        pause = min(self._interval, max(self._least_pause, 10 * seconds))
        self.is_behind, self._due = True, time.monotonic() + pause
        since = time.strftime("%X", time.localtime(self._workers.snapshot.started))
        self._tell([f"Error: {problem}"], f"Still serving the data as it was at {since}.")

    def _tell(self, lines: Sequence[str], result: str) -> None:
        """Say nothing if no file has changed, and the reading went as the one before."""
        if lines != self._said:
            self._said = lines
            self._say("\n".join([*lines, result]))

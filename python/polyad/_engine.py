"""One exchange of messages with the engine. internal/capi describes them."""

from __future__ import annotations

import itertools
import json
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Part, load, pointers_to
from ._types import Json

# Python handles signals only between waits.
_PATIENCE_MS = 50

_call_numbers = itertools.count(1)


class Message:
    """A JSON head, which is part 0, and the parts that it refers to by number."""

    def __init__(self) -> None:
        self.head: Json = {}
        self.parts: list[Part] = [b""]

    def add(self, part: Part) -> int:
        self.parts.append(part)
        return len(self.parts) - 1

    def add_array(self, array: NDArray[Any]) -> Json:
        """Lend an array in C order, with no copy if it lies so in memory."""
        usable = np.require(array, array.dtype.newbyteorder("="), ["C_CONTIGUOUS", "ALIGNED"])
        return {"part": self.add(usable), "type": usable.dtype.name.partition("[")[0]}

    def array(self, reference: Json) -> NDArray[Any]:
        return np.frombuffer(self.parts[reference["part"]], reference["type"])

    def bytes(self, part: int) -> bytes:
        return bytes(self.parts[part])


class Call:
    """A request that the engine works on, in threads of its own."""

    def __init__(self, request: Message) -> None:
        self._library = load()
        self._number = next(_call_numbers)
        self._request = request
        self._done = False

    def start(self) -> None:
        self._request.parts[0] = json.dumps(self._request.head, allow_nan=False).encode()
        self._library.polyad_start(self._number, *pointers_to(self._request.parts))

    def wait(self, show: Callable[[Json], None] | None = None) -> Message:
        """Return the reply, and until then pass on the progress."""
        while not self._library.polyad_wait(self._number, _PATIENCE_MS):
            if show:
                show(self._read().head)
        self._done = True
        return self._read()

    def cancel(self) -> bool:
        """Ask the engine to stop, and report whether its reply is worth waiting for."""
        return bool(self._library.polyad_cancel(self._number))

    def close(self) -> None:
        """Let go of the call. If the engine may still read the lent arrays, a thread keeps them."""
        if self._done:
            self._library.polyad_release(self._number)
        else:
            threading.Thread(target=self._close_when_done, name="polyad", daemon=True).start()

    def _close_when_done(self) -> None:
        self.wait()
        self.close()

    def _read(self) -> Message:
        message = Message()
        message.parts = []
        while (size := self._library.polyad_size(self._number, len(message.parts))) >= 0:
            part = np.empty(size, np.uint8)
            self._library.polyad_read(self._number, len(message.parts), part.ctypes.data)
            message.parts.append(part)
        if message.parts:
            message.head = json.loads(message.bytes(0))
        return message

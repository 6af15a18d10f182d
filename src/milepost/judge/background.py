"""The event loop on which judges are asked. It has its own thread, so callers may have a running loop or none."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

_LOOPS: dict[int, asyncio.AbstractEventLoop] = {}
"""By process: a forked child inherits the loop but not its thread."""


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    if os.getpid() not in _LOOPS:
        loop = asyncio.new_event_loop()
        if _LOOPS.setdefault(os.getpid(), loop) is loop:
            threading.Thread(target=loop.run_forever, name="milepost-judge", daemon=True).start()
        else:  # Another thread was quicker.
            loop.close()
    return asyncio.run_coroutine_threadsafe(work, _LOOPS[os.getpid()])

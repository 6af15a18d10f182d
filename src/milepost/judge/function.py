"""A caller's own function as the judge."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable
from concurrent.futures import Future

from milepost.decoding import plain
from milepost.judge.exchange import Failure, Reply, Sender
from milepost.judge.options import Judge, JudgeFunction
from milepost.judge.request import Request
from milepost.result import JudgeUsage


def sender_of(judge: Judge, caller: asyncio.AbstractEventLoop | None) -> Sender:
    """What the function gives to await is awaited on the `caller`'s loop, to which its clients may be bound."""
    function = judge.model
    assert callable(function)

    async def send(request: Request) -> Reply:
        try:
            text = await asyncio.wrap_future(_in_thread(function, request))
            if inspect.isawaitable(text):
                loop = caller or asyncio.get_running_loop()
                text = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(_awaited(text), loop))
        except Exception as error:
            raise Failure(plain(f"the judge raised {type(error).__name__}: {error}")) from error
        if not isinstance(text, str):
            raise Failure(f"the judge returned {type(text).__name__}, not the reply's text")
        return Reply(plain(text), JudgeUsage(model=judge.label, requests=1))

    return send


async def _awaited(pending: Awaitable[object]) -> object:
    return await pending


def _in_thread(function: JudgeFunction, request: Request) -> Future[object]:
    """Not a pool's thread: a pool has few, and one that hangs keeps the program from ending."""
    future: Future[object] = Future()

    def call() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(request))
            except StopIteration:  # A future cannot carry it, and would never finish.
                future.set_exception(RuntimeError("StopIteration"))
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future

"""A loaded function, its limits, and the calls that are not over yet."""

import asyncio
import time
from collections.abc import Mapping
from typing import Literal

from ..load.function import Function
from ..protocol import FUNCTION_UID_HEADER
from ..specialization import Specialization
from .call import Call
from .followers import Followers
from .workers import MAX_THREADS, Workers

Refusal = Literal["busy", "gone"]

# No thread can be ended from outside. With this many still waiting past their timeout, the instance gives itself up.
MAX_OVERDUE_THREADS = 128
# A thread that takes this much of a core's time within one sample is computing, even on a crowded machine.
SAMPLE_SECONDS = 0.1
BUSY_SECONDS = 0.003


class Instance:
    def __init__(self, function: Function, terms: Specialization, workers: Workers) -> None:
        self.loop = asyncio.get_running_loop()
        self.function = function
        self.terms = terms
        self.workers = workers
        self.free_slots = terms.slots
        self.followers = Followers()
        self.working: set[Call] = set()
        """The calls that have a thread, which may outlast their end."""
        self._calls: dict[Call, None] = {}
        self._is_idle = asyncio.Event()
        self._is_idle.set()
        self._was_called = False

    def admit(self, headers: Mapping[str, str], *, is_socket: bool) -> Call | Refusal:
        uid = headers.get(FUNCTION_UID_HEADER)
        if (uid and self.terms.uid and uid != self.terms.uid) or (self.terms.once_only and self._was_called):
            return "gone"
        if self.free_slots < 1:
            self._reclaim_overdue_slots()
        if self.free_slots < 1 or max(self.workers.running, len(self._calls)) >= MAX_THREADS:
            return "busy"
        self._was_called = True
        self.free_slots -= 1
        call = Call(self, headers, open_ended=is_socket or self.terms.streaming)
        self.track(call)
        return call

    def track(self, call: Call) -> None:
        self._calls[call] = None
        self._is_idle.clear()
        self.followers.track(call.scope.call_id)

    def forget(self, call: Call) -> None:
        if call in self._calls:
            del self._calls[call]
            self.followers.forget(call.scope.call_id)
        if not self._calls:
            self._is_idle.set()

    async def drain(self) -> None:
        for call in self._calls:
            call.stop_at_deadline()
        await self._is_idle.wait()

    async def until_unstuck(self) -> None:
        """
        The platform replaces an instance that leaves its probe unanswered, as an endless loop makes Node do. Here the
        event loop would answer all the same, so it waits for as long as a call that nobody awaits keeps computing.
        With one slot it waits for any such call, as the next would overlap it in code that expects a single thread.
        """
        is_single_threaded = self.terms.slots == 1 and not self.terms.streaming
        while before := self._cpu_seconds_of_unwanted_calls():
            await asyncio.sleep(SAMPLE_SECONDS)
            after = self._cpu_seconds_of_unwanted_calls()
            overdue = sum(call.deadline <= self.loop.time() for call in after)
            used = sum(seconds - before.get(call, seconds) for call, seconds in after.items())
            if not is_single_threaded and used < BUSY_SECONDS and overdue < MAX_OVERDUE_THREADS:
                return

    def _cpu_seconds_of_unwanted_calls(self) -> dict[Call, float]:
        now = self.loop.time()
        return {
            call: _cpu_seconds(thread_id)
            for call in self.working
            if (thread_id := call.thread_id) and not call.is_open_ended
            if call.is_abandoned or call.deadline <= now
        }

    def _reclaim_overdue_slots(self) -> None:
        """Looking only when the slots have run out spares every call a timer."""
        now = self.loop.time()
        for call in self._calls:
            if call.deadline <= now and not call.is_open_ended:
                call.release_slot()


def _cpu_seconds(thread_id: int) -> float:
    # macOS has no clock for another thread.
    if not hasattr(time, "pthread_getcpuclockid"):
        return time.process_time()
    return time.clock_gettime(time.pthread_getcpuclockid(thread_id))

"""Answers suggestion requests. A model call costs far more than a photo, so small requests share one.

That call runs on the event loop: in a thread, the two would hand each other the interpreter all the time.
"""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeAlias

from tagwright.photo import Suggestion, to_batch
from tagwright.web.service.intake import asked_photos, known_users
from tagwright.web.service.live import LiveModel, Served
from tagwright.web.service.schema import SuggestRequest

Answer: TypeAlias = list[list[Suggestion]]

_SMALL_PHOTOS = 16
_SHARED_REQUESTS = 128
_ROUNDS_BETWEEN_CALLS = 5
"""Of the event loop: enough to send the last call's answers, and to accept and read what came meanwhile."""


@dataclass(frozen=True, eq=False)
class _Job:
    request: SuggestRequest
    answer: asyncio.Future[Answer] = field(default_factory=asyncio.Future)

    @property
    def kind(self) -> tuple[int, bool]:
        """What a method settles once for a whole call."""
        return self.request.k, any(row.vector for row in self.request.photos)


class Suggester:
    def __init__(self, live: LiveModel) -> None:
        self._live = live
        self._waiting: list[_Job] = []
        self._caller: asyncio.Task[None] | None = None
        self.slow = ThreadPoolExecutor(2, "slow")
        """For batches, histories and pictures, which must not hold up the rest nor all be decoded at once."""

    async def suggest(self, request: SuggestRequest) -> Answer:
        if self._may_take_long(request):
            return await asyncio.wrap_future(self.slow.submit(self._answer_alone, request))
        self._waiting.append(job := _Job(request))
        if self._caller is None or self._caller.done():
            self._caller = asyncio.create_task(self._take_turns())
        return await job.answer

    def _may_take_long(self, request: SuggestRequest) -> bool:
        """Given a vector, a model with an encoder may have to embed the user's keywords first."""
        photos, encoder = request.photos, self._live.served.encoder
        embeds = any(row.image_base64 or (row.vector and encoder) for row in photos)
        return embeds or bool(request.history) or len(photos) > _SMALL_PHOTOS

    def _answer_alone(self, request: SuggestRequest) -> Answer:
        served = self._live.current()
        photos, history = asked_photos(request, served)
        model = served.model
        if history:
            model = model.fork()
            model.observe(to_batch(history))
        return model.suggest(to_batch(photos), request.k)

    async def _take_turns(self) -> None:
        """Each turn is one model call, for the oldest request and those that may join it."""
        while self._waiting:
            for _ in range(_ROUNDS_BETWEEN_CALLS):
                await asyncio.sleep(0)
            if jobs := [job for job in self._waiting if not job.answer.cancelled()]:
                try:
                    served = self._live.current()
                    _answer_together(_companions(jobs, served), served)
                except Exception as error:
                    for job in jobs:
                        job.answer.set_exception(error)
            self._waiting = [job for job in jobs if not job.answer.done()]


def _companions(jobs: Sequence[_Job], served: Served) -> list[_Job]:
    """Those of the first one's kind, and one for each user, as two would be taken for one shoot.

    So a user who sends many requests at once delays only their own.
    """
    chosen, users, kind = [], set[str](), jobs[0].kind
    for job in jobs:
        askers = known_users(job.request, served)
        if job.kind == kind and users.isdisjoint(askers):
            chosen.append(job)
            users |= askers
    return chosen[:_SHARED_REQUESTS]


def _answer_together(jobs: Sequence[_Job], served: Served) -> None:
    try:
        photos = [photo for job in jobs for photo in asked_photos(job.request, served)[0]]
        lists = iter(served.model.suggest(to_batch(photos), jobs[0].request.k))
    except Exception as error:
        if len(jobs) == 1:
            jobs[0].answer.set_exception(error)
        else:  # by halves, until only the request at fault fails
            _answer_together(jobs[::2], served)
            _answer_together(jobs[1::2], served)
    else:
        for job in jobs:
            job.answer.set_result(list(islice(lists, len(job.request.photos))))

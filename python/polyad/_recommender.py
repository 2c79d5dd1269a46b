"""A recommender that is prepared once, and stays in the engine."""

from __future__ import annotations

import itertools
import json
import os
import weakref
from collections.abc import Iterable, Mapping
from typing import NamedTuple, NoReturn

from . import _values
from ._engine import Call, Message
from ._errors import exception_for, warn
from ._result import Model
from ._types import Json

Label = str | int

_numbers = itertools.count(1)


class Suggestion(NamedTuple):
    """An item of a list. Its title is its label, if the model has no titles."""

    label: str
    title: str
    score: float


class Recommender:
    """Makes lists from a model, at a cost that does not grow with the log. Threads may share one.

    `user` and `item` are modes, by name or from 0. By default they are the first two that are not times.

    >>> import polyad
    >>> tastes = polyad.Recommender(polyad.cp("example:ratings", rank=2))
    >>> len(tastes.recommend("U042", context={"context": "family"}, top=3))
    3
    """

    __module__ = "polyad"

    def __init__(self, model: Model, *, user: Label | None = None, item: Label | None = None) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"`model` takes a Model, not {type(model).__name__}; polyad.load reads one")
        self._number = next(_numbers)
        message = Message()
        options = {"user": _mode(user), "item": _mode(item)}
        _exchange(message, {"number": self._number, "options": options, **_values.describe(message, model)})
        weakref.finalize(self, _drop, self._number, os.getpid()).atexit = False

    def recommend(
        self,
        user: Label | None = None,
        *,
        context: Mapping[Label, Label] | None = None,
        rated: Mapping[Label, float] | None = None,
        only: Iterable[Label] | None = None,
        except_: Iterable[Label] | None = None,
        top: int = 10,
        include_seen: bool = False,
    ) -> list[Suggestion]:
        """Return the best items for a known user, or for a new one who has `rated` some.

        `context` gives labels by mode. A known user's `rated` are values that the model has not seen.
        """
        request = {
            **_limits(only, except_, top),
            "user": "" if user is None else str(user) or "NA",
            "context": {_mode(mode): str(label) for mode, label in dict(context or {}).items()},
            "rated": {str(label): float(value) for label, value in dict({} if rated is None else rated).items()},
            "includeSeen": bool(include_seen),
        }
        return self._list({"request": request})

    def similar(
        self,
        item: Label,
        *,
        only: Iterable[Label] | None = None,
        except_: Iterable[Label] | None = None,
        top: int = 10,
    ) -> list[Suggestion]:
        """Return the items that are nearest to one, with cosines for scores."""
        return self._list({"like": str(item), "request": _limits(only, except_, top)})

    def _list(self, question: Json) -> list[Suggestion]:
        reply = _exchange(Message(), {"number": self._number, **question})
        answer = json.loads(reply.bytes(reply.head["facts"]))
        if answer["ContextsAssumed"]:
            warn("the model does not say which contexts occur, so scores are averaged over all that could")
        return [Suggestion(s["Label"], s["Title"], s["Score"]) for s in answer["Suggestions"] or []]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Recommender lives in the engine: save its model, and prepare another")


def _mode(mode: Label | None) -> str:
    """Return a mode as the engine takes it, which counts from 1."""
    if mode is None:
        return ""
    return mode if isinstance(mode, str) else str(mode + 1)


def _limits(only: Iterable[Label] | None, except_: Iterable[Label] | None, top: int) -> Json:
    if top < 1:
        raise ValueError(f"`top` must be at least 1, not {top}")
    return {"only": _labels(only), "except": _labels(except_), "top": int(top)}


def _labels(labels: Iterable[Label] | None) -> list[str] | None:
    if labels is None:
        return None
    return [labels] if isinstance(labels, str) else [str(label) for label in labels]


def _exchange(message: Message, question: Json) -> Message:
    json.dumps(question, allow_nan=False)  # which JSON cannot hold
    message.head = {"recommender": question}
    call = Call(message)
    try:
        call.start()
        reply = call.wait()
    finally:
        call.close()
    if "failure" in reply.head:
        raise exception_for(reply.head["failure"])
    return reply


def _drop(number: int, process: int) -> None:
    if os.getpid() == process:  # the engine does not outlive a fork
        _exchange(Message(), {"number": number, "drop": True})

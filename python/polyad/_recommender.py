"""A recommender that is prepared once, and stays in the engine."""

from __future__ import annotations

import itertools
import json
import operator
import os
import weakref
from collections.abc import Iterable, Mapping
from typing import NamedTuple, NoReturn

from . import _frames, _values
from ._engine import Call, Message
from ._errors import exception_for, warn
from ._result import Model
from ._types import Json

Label = str | int
Labels = Label | Iterable[Label]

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
        if model._had_overrides and not model._records:
            warn("the model lacks its records with the forecasts of single cells, so only its components are used")
        self._number = next(_numbers)
        weakref.finalize(self, _drop, self._number, os.getpid()).atexit = False  # type: ignore[misc]
        message = Message()
        options = {"user": _mode(user), "item": _mode(item)}
        _exchange(message, {"number": self._number, "options": options, **_values.describe(message, model)})

    def recommend(
        self,
        user: Label | None = None,
        *,
        context: Mapping[Label, Label] | None = None,
        rated: Mapping[Label, float] | None = None,
        only: Labels | None = None,
        except_: Labels | None = None,
        top: int | None = None,
        include_seen: bool = False,
    ) -> list[Suggestion]:
        """Return the best items for a known user, or for a new one who has `rated` some.

        `context` gives labels by mode. A known user's `rated` are values that the model has not seen.
        """
        request = {
            "only": _labels(only),
            "except": _labels(except_),
            "user": "" if user is None else str(user) or "NA",
            "context": {_mode(mode): str(label) for mode, label in dict(context or {}).items()},
            "rated": _ratings(rated),
            "includeSeen": bool(include_seen),
        }
        return self._list({"request": request}, top)

    def similar(
        self,
        item: Label,
        *,
        only: Labels | None = None,
        except_: Labels | None = None,
        top: int | None = None,
    ) -> list[Suggestion]:
        """Return the items that are nearest to one, with cosines for scores."""
        request = {"only": _labels(only), "except": _labels(except_)}
        return self._list({"like": str(item), "request": request}, top)

    def _list(self, question: Json, top: int | None) -> list[Suggestion]:
        length = None if top is None else operator.index(top)
        reply = _exchange(Message(), {"number": self._number, "top": length, **question})
        for warning in reply.head.get("warnings", []):
            warn(warning)
        suggestions = json.loads(reply.bytes(reply.head["facts"])) or []
        return [Suggestion(item["Label"], item["Title"], item["Score"]) for item in suggestions]

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Recommender lives in the engine: save its model, and prepare another")


def _mode(mode: Label | None) -> str:
    """Return a mode as the engine takes it, which counts from 1, or back from -1."""
    if mode is None:
        return ""
    return str(mode) if isinstance(mode, str) or mode < 0 else str(mode + 1)


def _ratings(rated: Mapping[Label, float] | None) -> dict[str, float]:
    values = {} if rated is None else dict(_frames.by_label(rated))
    return {str(label): float(value) for label, value in values.items()}


def _labels(labels: Labels | None) -> list[str] | None:
    if labels is None:
        return None
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return [str(labels)]
    return [str(label) for label in labels]


def _exchange(message: Message, question: Json) -> Message:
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

"""MNE's epochs and continuous recordings, as the engine's recordings."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._types import Floats, Json

_MICROVOLTS_IN_A_VOLT = 1e6


def recording(source: Any) -> tuple[Floats, list[Json], Json]:
    """Return the values as channel × time (× trial), their axes, and what else is known."""
    # Reading lazy epochs drops the bad ones, which must not change the caller's object.
    if not source.preload:
        source = source.copy()
    values = source.get_data() * _MICROVOLTS_IN_A_VOLT
    epoched = values.ndim == 3
    axes: list[Json] = [{"name": "channel", "labels": source.ch_names}, {"name": "time"}]
    if epoched:
        values = np.ascontiguousarray(np.moveaxis(values, 0, -1))
        axes.append({"name": "trial"})
    known = {
        "rate": float(source.info["sfreq"]),
        "start": 1000 * float(source.times[0]),
        "unit": "µV",
        "channels": _channels(source),
        "events": _trial_events(source) if epoched else _annotations(source),
    }
    return values, axes, known


def _channels(source: Any) -> list[Json]:
    """A channel that is bad, or of another sensor, gets a type that the engine leaves out."""
    channels = []
    for channel, kind in zip(source.info["chs"], source.get_channel_types(), strict=True):
        usable = kind in ("eeg", "csd", "ecog", "seeg", "dbs") and channel["ch_name"] not in source.info["bads"]
        place = np.nan_to_num(channel["loc"][:3]) if kind in ("eeg", "csd") else np.zeros(3)
        channels.append({"type": "EEG" if usable else "MISC", "place": place.tolist()})
    return channels


def _trial_events(epochs: Any) -> list[Json]:
    """Each trial has one event, whose type is its condition and whose other fields are its metadata."""
    conditions = {code: name for name, code in epochs.event_id.items()}
    fields = [{"type": conditions[code]} for code in epochs.events[:, 2]]
    if epochs.metadata is not None:
        for name, column in epochs.metadata.items():
            for own, value, known in zip(fields, column, column.notna(), strict=True):
                if known:
                    own.setdefault(str(name).lower(), str(value))
    return [{"trial": trial, "time": 0, "fields": own} for trial, own in enumerate(fields)]


def _annotations(raw: Any) -> list[Json]:
    return [
        {
            "time": 1000 * float(annotation["onset"] - raw.first_time),
            "duration": 1000 * float(annotation["duration"]),
            "fields": {"type": str(annotation["description"])},
        }
        for annotation in raw.annotations
    ]

"""Writes types.parquet, which has a column of each type that pandas adds to Parquet's own."""

from decimal import Decimal

import pandas as pd

days = pd.DatetimeIndex(["2024-01-05", "1969-12-31", "2024-01-06"])
pd.DataFrame(
    {
        "size": pd.Categorical(["small", "large", "medium"], ["tiny", "small", "medium", "large"], ordered=True),
        "wait": pd.to_timedelta(["90s", "2D", "1.5s"]),
        "count": pd.array([5, 7, None], dtype="Int32"),
        "month": days.to_period("M"),
        "week": days.to_period("W"),
        "quarter": days.to_period("Q"),
        "flag": [True, False, True],
        "price": [Decimal("1.235"), Decimal("-0.100"), None],
        "tags": [["a"], [], ["b", "c"]],
    },
    index=[8, 3, 4],
).to_parquet("types.parquet")

"""The keys of the `sql` backend."""

import datetime
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote, unquote

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, model_validator

from kbqa.interfaces import ComponentOptions
from kbqa.redaction import split_login


class SqlOptions(ComponentOptions):
    path: Path | None = Field(None, description="A database file, or a file or folder of tables.")
    url: str | None = Field(None, description="In its place, as postgresql://USER@HOST/DATABASE.")
    password: SecretStr | None = Field(None, description="For the URL. Or set PGPASSWORD.")
    timeout: PositiveFloat = Field(30, description="Seconds that one query may take.")
    max_rows: PositiveInt = Field(100_000, description="A longer result is refused.")
    links: dict[str, str] | None = Field(
        None, description="From each table.column to the one that it refers to. Detected."
    )
    name_columns: tuple[str, ...] | None = Field(
        None, description="Each table.column that names its rows. Detected."
    )
    lists: dict[str, str] | None = Field(
        None, description="Each table.column whose cells are lists, with its separator. Detected."
    )
    encoding: str | None = Field(None, description="Of CSV files, such as cp1250. Detected.")
    decimal: Literal[".", ","] | None = Field(None, description="Where 1,286 could be either.")
    day_first: bool | None = Field(None, description="Where 3/2/2011 could be either.")
    fill_down: dict[str, bool] = Field(
        {}, description="Of files: whether a blank in this table.column means the value above."
    )
    skip_misfits: bool = Field(
        False, description="Compute with a column though some of its numbers cannot be read."
    )
    today: datetime.date | None = Field(None, description="Pins the day that NOW stands for.")

    @model_validator(mode="before")
    @classmethod
    def _take_out_the_password(cls, given: Any) -> Any:
        """The URL can then be stored, with its user."""
        url = given.get("url") if isinstance(given, dict) else None
        address, login = split_login(url) if isinstance(url, str) else ("", "")
        if not login:
            return given
        user, _, password = login.partition(":")
        address += f"{'&' if '?' in address else '?'}user={quote(unquote(user), safe='')}"
        return given | {"url": address} | ({"password": unquote(password)} if password else {})

    # The fingerprint covers the source, however it was found.
    inference_only = frozenset({"path", "url", "timeout"})

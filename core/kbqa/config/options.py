"""Blocks of settings: frozen, with no unknown keys, and with paths found beside their file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import InitErrorDetails, PydanticCustomError

from kbqa.errors import suggest


class SpecText(str):
    """A string that remembers the folder of the spec it was written in."""

    folder: Path

    @classmethod
    def written_in(cls, text: str, folder: Path) -> Self:
        result = cls(text)
        result.folder = folder
        return result


def locate(written: object, path: Path) -> Path:
    """A relative path is looked for beside its spec first, then in the working folder."""
    path = path.expanduser()
    if isinstance(written, SpecText):
        beside = written.folder / path
        if beside.exists() or not path.exists():
            return beside.resolve()
    return path.resolve()


def _path_if_local(value: object) -> object:
    if not isinstance(value, str):
        return value
    path = locate(value, Path(value))
    file_suffixes = (".txt", ".gz", ".zip", ".bin", ".vec")
    local = value.startswith((".", "/", "~")) or value.endswith(file_suffixes)
    return path if local or value.count("/") > 1 or path.exists() else str(value)


NameOrPath = Annotated[Path | str, BeforeValidator(_path_if_local)]


def invalid(title: str, problems: Mapping[str, str]) -> ValidationError:
    details = [
        InitErrorDetails(
            type=PydanticCustomError("spec", "{message}", {"message": message}),
            loc=(key,),
            input=None,
        )
        for key, message in problems.items()
    ]
    return ValidationError.from_exception_data(title, details)


class Settings(BaseModel):
    """A block of a spec: frozen, with no unknown keys, and with absolute paths."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, given: object) -> object:
        if isinstance(given, dict):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            unknown = [str(key) for key in given if key not in known]
            if unknown:
                problems = {key: f"no such key. {suggest(key, known)}" for key in unknown}
                raise invalid(cls.__name__, problems)
        return given

    @field_validator("*", mode="wrap")
    @classmethod
    def _locate_paths(cls, given: object, validate: ValidatorFunctionWrapHandler) -> object:
        value = validate(given)
        return locate(given, value) if isinstance(value, Path) else value


class ComponentOptions(Settings):
    """Base of every component's `Options`.

    The content of a `Path` option is part of the cache key. Changing an option that
    `inference_only` names does not train the component again.
    """

    inference_only: ClassVar[frozenset[str]] = frozenset()

"""Component options, and `Part`: a component chosen in a spec."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Final, Generic, Self, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic_core import InitErrorDetails, PydanticCustomError, core_schema

from kbqa.errors import InputError, suggest

if TYPE_CHECKING:
    from kbqa.interfaces.component import Component

C = TypeVar("C", bound="Component", covariant=True)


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


def _invalid(title: str, problems: Mapping[str, str]) -> ValidationError:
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
                raise _invalid(cls.__name__, problems)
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


class Part(Generic[C]):
    """A component class with validated options. As a field, `Part[Encoder]` nests an encoder."""

    # Not a dataclass: pydantic would validate one field by field.
    def __init__(self, name: str, component: type[C], options: ComponentOptions) -> None:
        self.name: Final = name
        self.component: Final = component
        self.options: Final = options

    def __repr__(self) -> str:
        return f"Part({self.as_block()})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.name, self.component))

    def as_block(self) -> dict[str, Any]:
        return {"use": self.name, **self.options.model_dump(mode="json", by_alias=True)}

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[Any], handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        kind = get_args(source)[0].kind

        def validate(given: object, info: ValidationInfo) -> "Part[Any]":
            return given if isinstance(given, Part) else _choose(kind, given, info)

        return core_schema.with_info_plain_validator_function(
            validate,
            serialization=core_schema.plain_serializer_function_ser_schema(cls.as_block),
            metadata={"kind": kind},
        )

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {"component-kind": schema["metadata"]["kind"]}


def _choose(kind: str, given: object, info: ValidationInfo) -> Part[Any]:
    from kbqa.registry import Registry

    block = {"use": given} if isinstance(given, str) else given
    if not isinstance(block, dict) or not isinstance(block.get("use"), str):
        raise ValueError(f"write a block that names the {kind}, such as {{use: NAME}}.")
    context = info.context or {"registry": Registry()}
    try:
        name, component = context["registry"].choose(kind, block["use"])
    except InputError as error:
        raise _invalid(kind, {"use": str(error)}) from None
    given_options = {key: value for key, value in block.items() if key != "use"}
    return Part(name, component, component.Options.model_validate(given_options, context=context))


def use(name: str, description: str | None = None) -> Any:
    """The default of a `Part` field: `encoder: Part[Encoder] = use("glove")`."""
    return Field({"use": name}, validate_default=True, description=description)


def settings_in(value: object, place: tuple[str, ...] = ()) -> Iterator[tuple[str, object]]:
    """Every value under a block with its dotted place; a part follows what it nests."""
    inner: Any = ()
    if isinstance(value, Part):
        inner = value.options
    elif isinstance(value, BaseModel):
        inner = value
    elif isinstance(value, Mapping):
        inner = value.items()
    elif isinstance(value, list | tuple):
        inner = enumerate(value)
    for key, item in inner:
        yield from settings_in(item, (*place, str(key)))
    yield ".".join(place), value


def parts_in(value: object, *place: str) -> Iterator[tuple[str, Part[Any]]]:
    return ((name, item) for name, item in settings_in(value, place) if isinstance(item, Part))

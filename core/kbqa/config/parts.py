"""`Part`: a component chosen in a spec. Validation is given the registry in its context."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final, Generic, TypeVar, get_args

from pydantic import BaseModel, Field, GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationInfo
from pydantic_core import core_schema

from kbqa.config.options import ComponentOptions, invalid
from kbqa.config.secrets import WITH_SECRETS, dumped, remember_secrets
from kbqa.errors import InputError

C = TypeVar("C", covariant=True)

_default_registry: list[Callable[[], object]] = []


class Part(Generic[C]):
    """A component class with validated options. As a field, `Part[Encoder]` nests an encoder."""

    # Not a dataclass: pydantic would validate one field by field.
    def __init__(self, name: str, component: type[C], options: ComponentOptions) -> None:
        self.name: Final = name
        self.component: Final = component
        self.options: Final = options
        remember_secrets(options)

    def __repr__(self) -> str:
        return f"Part({self.as_block()})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Part) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.name, self.component))

    def as_block(self, *, secrets: bool = False) -> dict[str, Any]:
        return {"use": self.name, **dumped(self.options, secrets=secrets)}

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type[Any], handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        kind = get_args(source)[0].kind

        def validate(given: object, info: ValidationInfo) -> "Part[Any]":
            return given if isinstance(given, Part) else _choose(kind, given, info)

        def serialise(part: "Part[Any]", info: core_schema.SerializationInfo) -> dict[str, Any]:
            return part.as_block(secrets=info.context == WITH_SECRETS)

        return core_schema.with_info_plain_validator_function(
            validate,
            serialization=core_schema.plain_serializer_function_ser_schema(
                serialise, info_arg=True
            ),
            metadata={"kind": kind},
        )

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: core_schema.CoreSchema, handler: GetJsonSchemaHandler
    ) -> dict[str, Any]:
        return {"component-kind": schema["metadata"]["kind"]}


def fall_back_on(registry: Callable[[], object]) -> None:
    """Give the registry for options that a program builds by hand, with no spec around them."""
    _default_registry[:] = [registry]


def _choose(kind: str, given: object, info: ValidationInfo) -> Part[Any]:
    block = {"use": given} if isinstance(given, str) else given
    if not isinstance(block, dict) or not isinstance(block.get("use"), str):
        raise ValueError(f"write a block that names the {kind}, such as {{use: NAME}}.")
    context = info.context or {"registry": _default_registry[0]()}
    try:
        name, component = context["registry"].choose(kind, block["use"])
    except InputError as error:
        raise invalid(kind, {"use": str(error)}) from None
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

"""How a component declares the objects that it shares with others."""

from collections.abc import Callable
from functools import cached_property
from inspect import getmembers_static
from typing import Any, TypeVar

T = TypeVar("T")


class Uses(cached_property[T]):
    """A class attribute for an object, such as an index, that several components need.

    `labels = Uses(Labels, "pretrained")` makes `self.labels` be
    `Labels(self.env, self.options.pretrained)`. It is built once for all the components that
    declare it with equal values of those options. `Component.prepare` opens it, unless
    `when(component)` is false; then its first use does.

    A shared object that keeps its `env` may declare in the same way what it uses itself.
    """

    def __init__(
        self, create: Callable[..., T], *options: str, when: Callable[[Any], object] | None = None
    ) -> None:
        super().__init__(self._shared_with)
        self._create, self._options, self.when = create, options, when
        self.__doc__ = create.__doc__

    def _shared_with(self, user: Any) -> T:
        values = [getattr(user.options, name) for name in self._options]
        found: T = user.env.shared((self._create, *values), lambda: self._create(user.env, *values))
        return found


def open_declared(user: object) -> None:
    """Open what the user's class declares, and what that declares in turn."""
    for name, member in getmembers_static(type(user)):
        if isinstance(member, Uses) and (member.when is None or member.when(user)):
            open_declared(getattr(user, name))

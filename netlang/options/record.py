"""A command's options are a record, in which each field is declared with `option`."""

from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

from netlang.errors import error, one_of
from netlang.options.hosts import Host, spelt
from netlang.options.kinds import Kind


class Option(NamedTuple):
    kind: Kind
    help: str
    default: Any
    repeats: bool
    hosts: tuple[Host, ...]


def option(
    kind: Kind,
    help: str,
    default: Any = None,
    *,
    repeats: bool = False,
    hosts: tuple[Host, ...] = ("shell", "python", "block"),
) -> Any:
    """One that `repeats` may be given several times on a command line, and its values add up."""
    return Option(kind, help, default, repeats, hosts)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Options:
    """Checked values. To type checkers it is a dataclass; a real one takes too long to define."""

    declared: ClassVar[dict[str, Option]] = {}

    def __init_subclass__(cls) -> None:
        cls.declared = {
            name: getattr(cls, name)
            for ancestor in cls.__mro__
            for name, found in vars(ancestor).items()
            if isinstance(found, Option)
        }

    def __init__(self, **given: Any) -> None:
        """None stands for an option's default."""
        for name in given:
            if name not in self.declared:
                hint = one_of(name, list(self.declared), "options")
                raise error(f"there is no option {spelt(name)}", hint=hint)
        for name, declared in self.declared.items():
            value = given.get(name)
            vars(self)[name] = (
                declared.default if value is None else declared.kind.checked(name, value)
            )
        self.refuse_conflicts()

    def refuse_conflicts(self) -> None:
        """Refuses options that do not go together."""

    @classmethod
    def offered_in(cls, host: Host) -> dict[str, Option]:
        return {name: option for name, option in cls.declared.items() if host in option.hosts}

    @classmethod
    def among(cls, given: dict[str, Any]) -> Self:
        """From values of which some are meant for other records."""
        return cls(**{name: value for name, value in given.items() if name in cls.declared})

    def replace(self, **changes: Any) -> Self:
        return type(self)(**vars(self) | changes)

    def changed(self) -> list[str]:
        """The names of the options that are not at their defaults."""
        return [
            name
            for name, value in vars(self).items()
            if not _is_default(value, self.declared[name].default)
        ]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"options cannot be changed; use replace({name}=…)")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.changed())
        return f"{type(self).__name__}({fields})"


def _is_default(value: object, default: object) -> bool:
    return type(value) is type(default) and value == default  # == on an array gives an array

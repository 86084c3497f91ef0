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
        self._fill(self._checked(given))

    @classmethod
    def _checked(cls, given: dict[str, Any]) -> dict[str, Any]:
        for name in given:
            if name not in cls.declared:
                hint = one_of(name, list(cls.declared), "options")
                raise error(f"there is no option {spelt(name)}", hint=hint)
        return {
            name: None if value is None else cls.declared[name].kind.checked(name, value)
            for name, value in given.items()
        }

    def _fill(self, checked: dict[str, Any]) -> None:
        for name, declared in self.declared.items():
            vars(self)[name] = declared.default if checked.get(name) is None else checked[name]
        self.refuse_conflicts()

    def refuse_conflicts(self) -> None:
        """Refuses options that do not go together."""

    @classmethod
    def offered_in(cls, host: Host) -> dict[str, Option]:
        return {name: option for name, option in cls.declared.items() if host in option.hosts}

    @classmethod
    def among(cls, checked: dict[str, Any]) -> Self:
        """From values that have been checked already. Some may be meant for other records."""
        record = cls.__new__(cls)
        record._fill(checked)
        return record

    def replace(self, **changes: Any) -> Self:
        return self.among(vars(self) | self._checked(changes))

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

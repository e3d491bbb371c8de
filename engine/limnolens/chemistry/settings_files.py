"""Reads the small TOML files that users edit: standards, column mappings and index tables."""

import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from limnolens.errors import InputError

DATA = files("limnolens.chemistry") / "data"

_Model = TypeVar("_Model", bound=BaseModel)


def read_settings(file: Traversable, model: type[_Model], **defaults: object) -> _Model:
    try:
        return model.model_validate(defaults | tomllib.loads(file.read_text("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{file.name}: this is not TOML in UTF-8: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        place, cause = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise InputError(f"{file.name}: {place}: {cause}") from error

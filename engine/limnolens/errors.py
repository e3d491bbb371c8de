"""The errors a caller is expected to show: one line that names the input, the cause and the fix."""


class InputError(ValueError):
    """The input cannot be used."""


class LimitError(InputError):
    """The input is past one of the sizes in `limnolens.limits`."""

# Imported here, and not in a test module, so that the browser closes when this package ends.
from tests.browser.conftest import browser, new_context  # noqa: F401

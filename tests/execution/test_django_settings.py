import pytest

from builder._execution.checkout import Checkout
from builder._execution.ecosystems.python.settings import django_variables


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("shop/conf.py", "shop.conf"),
        ("src/shop/conf/__init__.py", "shop.conf"),
        ("examples/one/shop/conf.py", None),
    ],
)
def test_settings_count_only_if_they_can_be_imported(tmp_path, path, expected):
    checkout = Checkout(tmp_path)
    checkout.switch({"Makefile": b"run:\n\tDJANGO_SETTINGS_MODULE=shop.conf serve\n", path: b""})
    assert django_variables(checkout, "").get("DJANGO_SETTINGS_MODULE") == expected

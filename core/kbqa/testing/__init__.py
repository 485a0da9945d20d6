"""Contract checks for plugin authors: `check_component("linker", "fuzzy")` in any test runner."""

from kbqa.testing.contracts import ContractError
from kbqa.testing.harness import check_component, demo_folder

__all__ = ["ContractError", "check_component", "demo_folder"]

from kbqa.testing import check_component


def test_fuzzy_keeps_the_linker_contract():
    check_component("linker", "fuzzy")

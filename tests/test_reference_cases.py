from tests.support.paths import ROOT
from tests.support.reference import all_cases


def test_every_method_of_the_references_is_tested():
    sources = "".join(path.read_text() for path in (ROOT / "tests").rglob("test_*.py"))
    methods = {case.method for case in all_cases()}
    assert methods
    assert {method for method in methods if f'cases("{method}")' not in sources} == set()

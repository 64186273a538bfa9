from tests.mutation.mutants import mutants

FUNCTION = '''
def f(items: list[int], n: int = 3) -> int:
    """Say 1."""
    if n < 1:
        raise ValueError(f"{n - 1}")
    return divmod(len(items), n)
'''


def test_every_kind_of_fault_is_planted_and_wording_is_spared():
    assert set(dict(mutants(FUNCTION))) == {
        "if n < 1: -> pass",
        "if n < 1: -> if True:",
        "if n < 1: -> if False:",
        "n < 1 -> n <= 1",
        "n < 1 -> n > 1",
        "1 -> 2",
        "1 -> 0",
        "raise ValueError(f'{n - 1}') -> pass",
        "return divmod(len(items), n) -> pass",
        "divmod(len(items), n) -> divmod(n, len(items))",
        "len(items) -> len(items) + 1",
        "len(items) -> len(items) - 1",
    }


def test_a_mutant_has_one_fault():
    mutant = dict(mutants(FUNCTION))["n < 1 -> n <= 1"]
    assert "if n <= 1:" in mutant
    assert "return divmod(len(items), n)" in mutant

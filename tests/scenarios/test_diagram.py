import numpy as np
import pytest

from builder._scenarios import diagram


def nodes_by_definition(table):
    """The distinct functions that are left after some first holes, and depend on the next."""
    return sum(
        len(
            {
                rest.tobytes()
                for rest in table.reshape(-1, *table.shape[n:])
                if (rest != rest[0]).any()
            }
        )
        for n in range(table.ndim)
    )


@pytest.mark.parametrize("seed", range(40))
def test_difficulty_is_the_size_of_the_reduced_diagram(seed):
    source = np.random.default_rng(seed)
    shape = source.integers(2, 9, source.integers(1, 6))
    table = source.random(shape) < source.choice([0.02, 0.5, 0.98])
    assert diagram.difficulty(table) == nodes_by_definition(table)


def test_known_diagrams():
    holes = np.indices((3, 3, 3, 3))
    assert diagram.widths(holes.sum(0) < 0) == [0, 0, 0, 0]
    assert diagram.widths((holes[0] == 1) & (holes[2] == 2)) == [1, 0, 1, 0]
    assert diagram.widths(holes.sum(0) % 3 == 0) == [1, 3, 3, 3]


def test_pruning_gives_up_an_idle_hole_first():
    holes = np.indices((3, 4, 3))
    table = holes[0] == holes[2]
    steps = list(diagram.prunings(table))
    assert [size for _, size in steps[:4]] == [4, 4, 4, 4]
    assert diagram.part(table, steps[3][0]).shape == (3, 3)
    assert all(diagram.difficulty(diagram.part(table, kept)) == size for kept, size in steps)


def test_a_chain_of_conditions_takes_no_sums():
    holes = np.indices((3, 3, 3, 3))
    assert diagram.sums((holes > 0).all(0)) == 0
    assert diagram.sums((holes > 0).any(0)) == 3
    assert diagram.sums(holes.sum(0) % 3 == 0) == 2 + 6 + 6


def test_simplifying_gives_up_a_chain_before_what_is_hard_to_count():
    source = np.random.default_rng(0)
    tangled = source.random((3, 3, 3, 3, 3)) < 0.5
    chain = (np.indices((2,) * 6) == 0).all(0)
    table = np.multiply.outer(tangled, chain)
    parts = [(diagram.part(table, kept), size) for kept, size in diagram.simplifications(table)]
    assert all(diagram.difficulty(part) == size for part, size in parts)
    assert any(np.array_equal(part, tangled) for part, _ in parts)

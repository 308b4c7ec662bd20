import numpy as np
from numpy.testing import assert_array_equal

from outlive_workers.figures.dendrogram import dendrogram

# Rows 0 and 2 merge at height 1, and row 1 joins them at 4.
TREE = np.array([[0, 2, 1, 2], [1, 3, 4, 3]], float)


def test_brackets_and_colours_by_hand():
    panel = dendrogram(TREE, "x", labels="abc", groups=np.array([0, -1, 0]), group_names=["pair"])
    rest, pair = panel.marks
    assert panel.x.categories == ["b", "a", "c"]
    assert (pair.name, pair.colour, rest.colour) == ("pair", 0, "muted")
    assert_array_equal([pair.x, pair.y], [[1, 1, 2, 2, np.nan], [0, 1, 1, 0, np.nan]])
    assert_array_equal([rest.x, rest.y], [[0, 0, 1.5, 1.5, np.nan], [0, 4, 4, 1, np.nan]])


def test_the_other_orientation_swaps_the_axes():
    upright, lying = dendrogram(TREE, "x"), dendrogram(TREE, "y")
    assert_array_equal([lying.marks[0].x, lying.marks[0].y], [upright.marks[0].y, upright.marks[0].x])
    assert lying.y.limits == upright.x.limits == (-0.5, 2.5)


def test_one_leaf_has_no_branch():
    assert dendrogram(np.empty((0, 4)), "y", labels=["a"]).marks == []

from explorer.scene.lettering import name_in_lines

NAME = "cell_or_molecular_dysfunction"


def test_a_name_is_broken_between_its_words():
    assert name_in_lines(NAME, 11, 100, 3) == ["cell_or_", "molecular_", "dysfunction"]


def test_a_name_that_is_cut_remembers_the_whole():
    first, last = name_in_lines(NAME, 11, 100, 2)
    assert (first, last[-1], last.whole) == ("cell_or_", "…", NAME)

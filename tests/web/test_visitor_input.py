"""Which of a visitor's keys and clicks reach the work."""

from hypothesis import given
from hypothesis import strategies as st

from reconciler.catalog import keyboard
from reconciler.manifest.exhibition import Visitors
from reconciler.web.visitor_input import WITH_CTRL, Keys, pointing

ALL = Visitors(input=["pointer", "keyboard"], also=["esc", "ctrl", "f4", "f10"], never=["q"])
NAMES = ["ctrl", "alt", "meta", "shift", "esc", "f4", "f10", "tab", "delete", "q", "w", "up", "space", "nonsense"]


@given(st.lists(st.tuples(st.sampled_from(NAMES), st.booleans()), max_size=40))
def test_no_keys_ever_meet_in_the_guest_that_would_leave_the_work(given):
    keys, held = Keys(), set()
    for name, is_down in given:
        for passed, goes_down in keys.change(name, is_down, ALL):
            held = held | {passed} if goes_down else held - {passed}
            assert passed in keyboard.CODES and not held & {"alt", "meta", "q"}
            assert "ctrl" not in held or held <= {"ctrl", *WITH_CTRL}
        assert "shift" not in held
    assert held == {name for name, _ in keys.let_go_of_all()}


def test_capitals_pass_and_the_keys_that_end_works_only_on_request():
    keys, usual = Keys(), Visitors(input="keyboard")
    typed = [each for name in ("esc", "f1", "ctrl", "shift", "a") for each in keys.change(name, True, usual)]
    assert typed == [("shift", True), ("a", True), ("shift", False)]
    assert list(Keys().change("a", True, Visitors(input="pointer"))) == []


def test_only_the_left_button_passes_and_only_inside_the_area():
    rules = Visitors(input="pointer", area=[0, 20, 100, 100])
    assert [pointing(0b11111, 50, y, rules) for y in (50, 5)] == [(1, 50, 50), (0, 50, 20)]
    assert pointing(0b11111, 7, 9, Visitors(input="pointer", also=["wheel", "right-click"])) == (0b11101, 7, 9)


def test_ctrl_and_a_button_are_never_down_together():
    keys = Keys()
    assert list(keys.change("ctrl", True, ALL)) == [("ctrl", True)] and not list(keys.beside_the_buttons(0))
    assert list(keys.beside_the_buttons(1)) == [("ctrl", False)] and not list(keys.change("ctrl", True, ALL))
    assert not list(keys.beside_the_buttons(0)) and list(keys.change("ctrl", True, ALL)) == [("ctrl", True)]


def test_a_letter_that_ends_the_work_is_barred_where_the_guests_keyboard_has_it():
    rules = Visitors(input="keyboard", never=["q", "z", "space"])
    barred = {layout: set(keyboard.HARMLESS) - rules.for_a_guest_with(layout).allowed for layout in keyboard.LAYOUTS}
    assert barred == {"us": {"q", "z", "space"}, "de": {"q", "y", "space"}, "fr": {"a", "w", "space"}}
